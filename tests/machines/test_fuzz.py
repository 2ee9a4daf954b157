"""Damaged messages on a link, in either direction, end at most that link.

The `termdeck` fixture fails a test if the server's log has a traceback.
"""

import json
import os
import random
import subprocess
from contextlib import suppress
from dataclasses import asdict, fields
from functools import partial

from termdeck.core import wire
from termdeck.core.machine import GREETING
from termdeck.core.signal import Signal
from termdeck.machines.likeness import Likeness
from termdeck.machines.streams import CONTROL, StreamReader, StreamWriter
from termdeck.terminal.keyboard import key_named
from tests.harness.fuzzing import seeded_cases
from tests.harness.product import PROGRAM
from tests.harness.spoiling import ODD_VALUES, with_odd_values
from tests.harness.waiting import until
from tests.machines.test_other_versions import link_scripted

MEANINGFUL = [
    *("blocked", "working", "error", "exited", "waiting", "limited", "failed", "finished", "lost"),
    *("approval", "question", "claude", "s0", 1e11, 2000, [65535], [9, 1, True], ["several"]),
]
WINDOW = {"name": "5h", "used_percent": 80, "resets_at": 1e11, "told_at": 1e9}
METER = {
    "today": {"tokens": 9, "cost_usd": 1.5, "unpriced_tokens": 3},
    "midnight": 1e11,
    "accounts": [{"name": "claude", "in_use": True, "windows": [WINDOW]}],
}


@seeded_cases(20)
def test_damaged_frames_give_messages_or_end_the_link(seed):
    chance, pipe = random.Random(seed), bytearray()
    writer = StreamWriter(pipe.extend, None)
    for stream in range(8):
        writer.send(stream % 3, with_odd_values({"item": METER}, chance, 0.03))
    for _ in range(chance.randint(1, 4)):
        at = chance.choice([chance.randrange(9), chance.randrange(len(pipe))])
        pipe[at : at + chance.randrange(3)] = chance.choice([chance.randbytes(1), b"[" * 2000, b""])

    def read(size):
        frames, reader, got = wire.FrameReader(), StreamReader(lambda _: 4000), []
        with suppress(wire.WireError):
            for start in range(0, len(pipe), size):
                for frame in frames.feed(bytes(pipe[start : start + size])):
                    got += filter(None, [reader.take(*frame)])
        assert all(type(message) is dict for _, message in got)
        return [json.dumps(one) for one in got]

    by_byte, by_piece = read(1), read(chance.randint(2, 500))
    assert by_byte[: len(by_piece)] == by_piece


def any_fields(kind, chance, spared=()):
    """A value that does not fit its field is ignored, so most of these are."""
    names = (one.name for one in fields(kind) if one.name not in spared)
    return {name: chance.choice(ODD_VALUES + MEANINGFUL) for name in names}


@seeded_cases(1)
def test_any_sessions_and_signals_can_be_listed_and_drawn(seed, termdeck, tmp_path):
    chance, ids = random.Random(seed), [f"s{number}" for number in range(6)]
    agents = {id: {"agent": "claude", "is_agent": True, "pid": 7} for id in ids}
    agents["unexplained"] = {"state": chance.choice(["blocked", "error"]), "attention": "novel"}
    asked = {f"sig-{id}": {"session": id, "kind": "approval", "pending": True} for id in ids}
    news = [{"whole": True, "sessions": agents, "signals": asked}]
    placing = ("session", "created_at", "decided_at", "pending")
    news += (
        {
            "sessions": {id: any_fields(Likeness, chance) for id in ids},
            "signals": {id: any_fields(Signal, chance, placing) for id in asked},
            "meter": {name: with_odd_values(one, chance) for name, one in METER.items()},
        }
        for _ in range(8)
    )
    news.append({"sessions": {"last": {"name": "the-last"}}})
    link_scripted(termdeck, tmp_path, replies={"machine watch": [{"item": one} for one in news]})
    until(lambda: "the-last" in str(termdeck.call("ls")), lambda: termdeck.call("machine list"))
    assert "\x1b" not in termdeck.run("ls").stdout
    console = termdeck.attach(size=(chance.randint(80, 200), 40))
    for key, title in (("O", "Overview"), ("a", "Inbox")):
        console.prefix(key)
        console.see(title)
        console.press(*["down"] * len(ids))
    console.prefix("?")
    console.see("Keys")


@seeded_cases(1)
def test_any_calls_and_input_leave_the_far_server_and_its_program_running(seed, termdeck):
    chance, id = random.Random(seed), termdeck.new("sh", "-c", "stty raw -echo; cat > /dev/null")
    pid = termdeck.session(id)["pid"]
    typed = [{"key": asdict(key_named("ctrl+left"))}, {"paste": "YQ=="}, {"data": "YQ=="}]
    given = {"typed": typed, "told": typed[2], "size": [80, 24], "drawn": 1, "history": True}
    given |= {"seen": True, "focused": True, "shared": False}
    calls = {"machine screen": {"id": id}, "capture": {"session": id, "scrollback": True}, "ls": {}}
    where = {"cwd": None, "home": "", "start": "", "checkout": None, "home_will_do": True}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([PROGRAM, "machine", "serve"], **pipes) as link:
        assert link.stdout.read(len(GREETING)) == GREETING
        writer = StreamWriter(partial(os.write, link.stdin.fileno()), None)
        for stream in range(1, 60):
            command, arguments = chance.choice(list(calls.items()))
            call = {"command": command, "arguments": arguments, "whereabouts": where}
            call["caller"] = {"agent": "", "in_deck": True, "read_only": False}
            for message in ({"call": call}, {"input": given}, {"input": given}):
                if len(json.dumps(spoiled := with_odd_values(message, chance, 0.05))) < 15_000:
                    writer.send(stream, spoiled)
        writer.send(CONTROL, {"ping": 1234.5})
        heard = b""
        while b'"pong":1234.5' not in heard:
            heard += (data := link.stdout.read1())
            assert data, heard[-500:]
        assert termdeck.session(id)["pid"] == pid
