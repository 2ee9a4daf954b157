"""Whatever arrives on the control socket gets a clean answer, and other callers go on."""

import asyncio
import json
import socket
import subprocess
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck import __version__
from termdeck.commands.registry import Registry
from termdeck.core import wire
from termdeck.core.control import messages, reach_server, request
from termdeck.core.errors import TermdeckError
from termdeck.server.encoding import encoded
from tests.harness.fuzzing import FUZZ_SEED, examples
from tests.harness.waiting import PATIENCE
from tests.server.odd_arguments import JSON, extreme, ill_typed, is_clean

pytestmark = pytest.mark.fuzz

COMMANDS = Registry().commands.values()
# With arguments of the right type these would stop the server, start an agent, or reach outside.
REACHING_OUT = (
    *("service ", "server stop", "server restart", "server http", "doctor", "notify "),
    *("git clone", "git fetch", "git pull", "git push", "plan run", "plan draft", "plan lead"),
)


@given(st.lists(st.tuples(st.integers(0, 255), st.binary())), st.integers(1, 40))
def test_frames_come_out_as_they_went_in_however_they_are_cut(frames, size):
    data, reader = b"".join(wire.frame(*one) for one in frames), wire.FrameReader()
    pieces = (data[start : start + size] for start in range(0, len(data), size))
    assert [frame for piece in pieces for frame in reader.feed(piece)] == frames


@given(JSON, st.integers(0, 120))
def test_an_answer_made_in_pieces_is_the_usual_json(value, copies):
    whole = {"result": [value] * copies, "other": {1: value}}
    assert asyncio.run(encoded(whole)) == json.dumps(whole).encode()


def test_other_work_goes_on_while_a_large_answer_is_made():
    async def turns_during(value):
        making, turns = asyncio.create_task(encoded(value)), 0
        while not making.done():
            turns += 1
            await asyncio.sleep(0)
        assert making.result() == json.dumps(value).encode()
        return turns

    for large in ({"entries": [{"at": 0.1, "text": "é"}] * 40_000}, [{"patch": "é😀\n" * 2**20}]):
        assert asyncio.run(turns_during(large)) > 2


def answers_to(termdeck, data, hang_up=False):
    with reach_server(termdeck.paths, start=False) as connection:
        connection.settimeout(PATIENCE)
        connection.sendall(data)
        if hang_up:
            connection.shutdown(socket.SHUT_WR)
        with suppress(ConnectionResetError):
            return list(messages(connection))
    return []


def odd_requests(termdeck):
    usual = {"version": __version__, "cwd": str(termdeck.folder), "env": {}, "arguments": {}}

    @given(st.sampled_from([*usual, "command", "attach"]), JSON)
    def one_field_is_anything(name, value):
        (answer,) = answers_to(termdeck, wire.message(**usual | {"command": "ls", name: value}))
        assert isinstance(answer.get("result"), list) or is_clean(answer["error"])

    @given(st.binary() | st.builds(wire.frame, st.integers(0, 3), st.binary()))
    def any_bytes(data):
        assert all(is_clean(one["error"]) for one in answers_to(termdeck, data, hang_up=True))

    one_field_is_anything()
    any_bytes()
    attaching = wire.message(**usual, attach={"size": [40, 10], "read_only": True})
    for wrong in (wire.frame(wire.MESSAGE, b"{"), wire.message(size=[0, "wide"])):
        with reach_server(termdeck.paths, start=False) as connection:
            connection.sendall(attaching + wrong)
            frames = wire.FrameReader().feed(connection.makefile("rb").read())
        messages = (json.loads(data) for kind, data in frames if kind == wire.MESSAGE)
        assert is_clean(next(one["error"] for one in messages if "error" in one))


def ill_typed_commands(termdeck, random):
    for command in COMMANDS:
        for param in random.sample(command.params, min(len(command.params), examples(1))):
            asked = request(command=command.name, arguments={param.name: ill_typed(random, param)})
            (answer,) = answers_to(termdeck, asked)
            assert (answer["exit_code"], is_clean(answer["error"])) == (2, True), command.name


def extreme_commands(termdeck, random):
    known = dict.fromkeys(("session", "transcript", "request", "other"), "target")
    known |= {"path": "note", "paths": "note", "file": "note", "checkpoint": "first"}
    harmless = [one for one in COMMANDS if one.params and not one.name.startswith(REACHING_OUT)]
    faults = {}
    for command in random.choices(harmless, k=examples(40)):
        if not any(one["name"] == "target" and one["pid"] for one in termdeck.call("ls")):
            with suppress(TermdeckError):
                termdeck.call("close", session="target")
            termdeck.new("cat", name="target", tab=True)
        params = [one for one in command.params if one.name not in ("docker", "follow")]
        arguments = extreme(random, params, known)
        if "timeout" in (one.name for one in params):
            arguments["timeout"] = random.choice((-1, 0, 0.001))
        answer = answers_to(termdeck, request(command=command.name, arguments=arguments))[-1]
        if not ("result" in answer or is_clean(answer["error"])):
            faults[command.name, answer["error"][:40]] = ascii(arguments)[:300]
    assert not faults, "\n".join(map(str, faults.items()))


def test_no_request_harms_the_server_or_another_caller(termdeck, monkeypatch):
    monkeypatch.chdir(termdeck.folder)
    (termdeck.folder / "note").write_text("one\n")
    subprocess.run(["git", "init", "-q"], check=True)
    termdeck.call("checkpoint create", name="first")
    server = termdeck.call("server status")["pid"]
    with reach_server(termdeck.paths, start=False) as follower:
        follower.sendall(request(command="events", arguments={"follow": True}))
        odd_requests(termdeck)
        ill_typed_commands(termdeck, Random(FUZZ_SEED))
        extreme_commands(termdeck, Random(FUZZ_SEED))
        last = termdeck.new("cat", tab=True)
        assert any(last in answer["item"] for answer in messages(follower))
    termdeck.call("send", session=last, text="still here")
    termdeck.see(last, "still here")
    assert termdeck.call("server status")["pid"] == server
