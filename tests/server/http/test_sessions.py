import json
import subprocess
import sys
import uuid

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.terminal.emulator import Terminal
from tests.harness.agents import await_request, install_fake, start_agent, submit
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.server.http.driving import drive_through_the_api


@pytest.mark.slow
def test_an_agent_is_driven_through_the_api_alone(termdeck, connect):
    install_fake(termdeck)
    api = connect()
    drive_through_the_api(api, "fake", termdeck.folder)
    (listed,) = (one for one in api.get("/v1/transcripts?agent=fake") if one["session"])
    entries = api.get(f"/v1/transcripts/{listed['id']}")["entries"]
    assert entries[0]["text"] == "RUN: touch made"

    session = api.start(agent="fake", prompt="RUN: touch pinned\nASK", permission="ask")
    assert api.get(f"{session}/wait?state=blocked") == {"result": "blocked"}
    api.get(f"{session}/wait?state=idle&timeout=0.01", 504)

    def pending(kind):
        signals = api.get("/v1/signals?pending")
        return next((f"/v1/signals/{one['id']}" for one in signals if one["kind"] == kind), None)

    approval = until(lambda: pending("approval"))
    api.post(f"{approval}/approve", 202)
    until((termdeck.folder / "pinned").exists)
    question = until(lambda: pending("question"))
    api.post(f"{approval}/approve", 409)
    api.post(f"{question}/answer", 202, text="2")
    assert api.get(f"{session}/wait?state=idle") == {"result": "idle"}
    api.post(f"{session}/close", 202)
    assert [len(api.get(f"/v1/sessions{query}")) for query in ("", "?all")] == [1, 2]


def test_a_ralphterm_client_with_its_own_command(termdeck, api):
    script = 'read task; stty size; read more; echo "é $task $more"; echo COMPLETED; read x; exit 3'
    session = api.start(agent="claude", prompt="fix", command="sh", args=["-c", script])
    described = api.get(session)
    assert str(uuid.UUID(described["id"])) == described["id"]
    assert (described["status"], described["signal"]) == ("running", None)
    paths = api.get("/v1/openapi.json")["paths"]
    content = paths["/v1/sessions/{session}"]["get"]["responses"]["200"]["content"]
    assert described.keys() >= {*content["application/json"]["schema"]["required"]}

    until(lambda: "40 120" in api.get(f"{session}/screen")["rows"])
    events = api.socket(f"{session}/events")
    assert api.post(f"{session}/resize", 202, cols=50, rows=9) == ""
    api.post(f"{session}/input", 202, text="it")
    api.post(f"{session}/input", 202, text="", enter=True)
    assert events.await_message("signal")["signal"] == "COMPLETED"
    assert api.get(session)["signal"] == "COMPLETED"
    assert len(api.get(f"{session}/screen")["rows"]) == 9
    api.post(f"{session}/input", 202, enter=True)
    assert events.await_message("exit") == {"type": "exit", "exit_code": 3}
    assert "é fix it" in "".join(one.get("text", "") for one in events.heard)
    assert "é fix it" in api.get(f"{session}/transcript")
    api.await_fields(session, status="exited", exit_code=3)
    api.post(f"{session}/input", 409, text="late")

    missing = api.start(command="no-such-program")
    assert api.get(missing)["status"] == "failed"
    assert "no-such-program" in api.socket(f"{missing}/events").next()["message"]
    for path in ("sessions/x", "sessions/x/terminal", "transcripts/x", "runs/x", "checkpoints/9"):
        assert api.get(f"/v1/{path}", 404)["error"]
    api.post("/v1/signals/sig-0/approve", 404)


@pytest.mark.slow
def test_checkpoints(termdeck, api):
    note = termdeck.folder / "note"
    note.write_text("one\n")
    api.post("/v1/checkpoints", name="first")
    assert [one["name"] for one in api.get("/v1/checkpoints")] == ["first"]
    assert api.get(f"/v1/checkpoints/first?workspace={termdeck.folder}")["number"] == 1
    note.write_text("two\n")
    assert "+two" in api.get("/v1/checkpoints/first/diff?present")[0]["patch"]
    preview = api.post("/v1/checkpoints/first/preview")
    api.post("/v1/checkpoints/first/revert", 409, token="stale")
    assert (preview["overwritten"], note.read_text()) == (["note"], "two\n")
    api.post("/v1/checkpoints/first/revert", token=preview["token"])
    assert note.read_text() == "one\n"
    before = f"/v1/checkpoints/{api.get('/v1/checkpoints')[0]['number']}"
    api.post(f"{before}/revert", token=api.post(f"{before}/preview-undo")["token"], undo=True)
    assert note.read_text() == "two\n"


def mirror(socket, finished):
    """Play a terminal's socket until `finished(terminal)`. Returns the terminal."""
    terminal = None
    while not (terminal and finished(terminal)):
        if isinstance(message := socket.next(), bytes):
            terminal.feed(message)
        elif message["type"] == "screen":
            terminal = Terminal(message["cols"], message["rows"])
        else:
            assert message["type"] == "resize"
            terminal.resize(message["cols"], message["rows"])
    return terminal


def shows(text):
    return lambda terminal: text in terminal.text_rows()


def test_a_terminal_joined_midway_loses_and_doubles_nothing(termdeck, api):
    source = """if True:
        import itertools, select, sys
        for number in itertools.count():
            print(number)
            if select.select([0], [], [], 0.001)[0]:
                break
        input(); print("over"); print(input().upper()); input()"""
    session = api.start(command=sys.executable, args=["-uSc", source], cols=30, rows=5)
    until(lambda: api.get(f"{session}/screen")["cursor"][1] == 4)
    socket = api.socket(f"{session}/terminal")
    socket.send(b"\r")
    seen = mirror(socket, shows("over"))
    lines = [seen.text(seen.line(n)) for n in range(seen.first_line, seen.top_line + 5)]
    numbers = [int(line) for line in lines if line.isdigit()]
    assert len(numbers) > 3
    assert numbers == list(range(numbers[0], numbers[-1] + 1))

    socket.send(type="resize", cols=20, rows=7)
    assert socket.await_message("resize") == {"type": "resize", "cols": 20, "rows": 7}
    socket.send(type="dance")
    assert socket.await_message("error")["status"] == 400
    socket.send(type="submit", text="héllo")
    seen = mirror(api.socket(f"{session}/terminal"), shows("HÉLLO"))
    assert seen.text_rows()[:-1] == api.get(f"{session}/screen")["rows"][:-1]


@pytest.mark.slow
def test_a_stalled_client_holds_nothing_up(termdeck, api):
    flood = "read go; yes 0123456789012345678901234567890123456789 | head -c 24000000; echo; "
    session = api.start(command="sh", args=["-c", flood + "echo over; read x"])
    terminal, events = (api.socket(f"{session}/{kind}") for kind in ("terminal", "events"))
    api.post(f"{session}/input", 202, enter=True)
    until(lambda: "over" in api.get(f"{session}/screen")["rows"])
    assert mirror(terminal, shows("over")).text_rows() == api.get(f"{session}/screen")["rows"]
    assert [one["type"] for one in terminal.heard].count("screen") > 1
    assert events.await_close() in (1006, 1013)


@pytest.mark.slow
def test_events_on_the_command_line_are_those_of_the_stream(termdeck, api):
    stream = api.socket("/v1/events")
    words = [PROGRAM, "events", "--follow"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as follower:
        try:
            lines = map(json.loads, follower.stdout)
            assert next(lines)["sessions"] == stream.next()["sessions"] == []
            termdeck.new("sh", "-c", "sleep 0.1; exit 4")
            assert stream.await_message("exit")["exit_code"] == 4
            heard = stream.heard[1:]
            assert [next(lines) for _ in heard] == heard
            recent = map(json.loads, termdeck.run("events").stdout.splitlines())
            assert list(recent)[: len(heard)] == heard
            termdeck.call("server restart")
            assert next(one for one in lines if one["type"] == "sessions")["sessions"]
        finally:
            follower.kill()


@pytest.mark.slow
def test_an_agent_approves_only_when_the_config_allows_it(termdeck, monkeypatch):
    monkeypatch.chdir(termdeck.folder)
    install_fake(termdeck)
    asker, other = start_agent(termdeck, "fake"), start_agent(termdeck, "fake")

    def refusal(pane, command="approve", **arguments):
        with monkeypatch.context() as inside:
            inside.setenv("TERMDECK_SESSION", pane)
            try:
                termdeck.call(command, **arguments)
            except TermdeckError as error:
                return str(error)
        return None

    submit(termdeck, asker, "RUN: true")
    await_request(termdeck, asker)
    assert "approvals.from_agents" in refusal(other, request=asker)
    assert refusal(termdeck.new(), request=asker) is None
    (termdeck.folder / "PLAN.md").write_text("- [ ] one\n")
    termdeck.call("plan run", file=str(termdeck.folder / "PLAN.md"), agent_command="sleep 60")
    assert "approvals.from_agents" in refusal(other, "plan approve")

    install_fake(termdeck, "[approvals]\nfrom_agents = true")
    termdeck.call("server reload")
    termdeck.await_state(asker, "idle")
    submit(termdeck, asker, "RUN: true")
    await_request(termdeck, asker)
    assert "its own request" in refusal(asker, request=asker)
    assert refusal(other, request=asker) is None


@pytest.mark.slow
def test_a_limited_agent_is_told_to_go_on_or_hands_over(termdeck, connect):
    install_fake(termdeck)
    api = connect()
    limit = "FAIL: You've hit your usage limit. Try again in 2h"
    session = api.start(agent="fake", prompt=limit, permission="ask", fallback_agent="none")
    until(lambda: api.get(session)["attention"] == "limited")
    assert "will be told to go on" in api.post(f"{session}/go-on")["result"]
    new = api.post(f"{session}/handoff", agent="fake", brief="SAY: I have it.")["result"]
    termdeck.see(new, "fake: I have it.")
    assert api.get(session)["state"] == "exited"
