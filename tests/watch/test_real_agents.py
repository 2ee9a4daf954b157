"""The real Claude Code, Codex and OpenCode, against the mock model."""

import http.client
import json
import os
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from termdeck.agents.logs.formats import log_format
from termdeck.agents.opencode.channel import PASSWORD_VARIABLE, PORT_VARIABLE
from tests.harness.agents import (
    REAL_AGENTS,
    RESTARTED_AGENTS,
    ask,
    await_request,
    made,
    prepare_real,
    signals_of,
    start_agent,
    submit,
    type_agent,
)
from tests.harness.waiting import until

pytestmark = pytest.mark.agents
each_agent = pytest.mark.parametrize("agent", REAL_AGENTS)

EXACT_SOURCE = {"claude": "hook", "codex": "screen", "opencode": "event"}
LONG = "echo " + " ".join(f"word{number}" for number in range(12)) + " > long"


def slash(termdeck, session, command):
    """OpenCode takes Enter only once its menu of commands has followed the typing."""
    termdeck.call("send", session=session, text=command)
    # In a low pane, Claude Code's menu pushes the top of its box off the screen.
    until(
        lambda: (
            draft(termdeck, session) == "a draft" or termdeck.screen(session).count(command) > 1
        ),
        lambda: termdeck.screen(session),
    )
    termdeck.call("send", session=session, enter=True)


def draft(termdeck, session):
    return termdeck.call("explain", session=session)["input_box"]


def approve_deny_and_answer(termdeck, agent, session):
    request = ask(termdeck, session, f"RUN: {LONG}")
    assert (request["kind"], request["command"], request["complete"]) == ("approval", LONG, True)
    termdeck.call("approve", request=request["id"])
    made(termdeck, "long")

    termdeck.call("deny", request=ask(termdeck, session, "RUN: touch denied")["id"])

    always = ask(termdeck, session, "RUN: touch always")
    assert always["always"]
    termdeck.call("approve", request=always["id"], always=True)
    made(termdeck, "always")

    for reply, expected in (("2", "Postgres"), ("Mongo", "Mongo")):
        # Codex goes on working while it asks, and drops the question with the turn.
        question = ask(termdeck, session, "ASK SLOW: 12" if agent == "codex" else "ASK")
        assert question["text"] == "Which database should the project use?"
        assert question["choices"] == ["SQLite", "Postgres"]
        termdeck.call("answer", request=question["id"], text=reply)
        termdeck.await_state(session, "idle")
        until(lambda expected=expected: expected in told_to_the_model(), told_to_the_model)
    assert not (termdeck.folder / "denied").exists()
    decisions = [one["decision"] for one in signals_of(termdeck, session)]
    assert decisions == ["approved", "denied", "approved-always", "answered", "answered"]
    assert until(lambda: termdeck.session(session)["conversation"])
    return request


def told_to_the_model():
    """The last message of each of the latest requests."""
    # Earlier tests may have written gigabytes, so only the end is read.
    lines = subprocess.check_output(["tail", "-n", "2", os.environ["MOCK_MODEL_LOG"]]).splitlines()
    bodies = [json.loads(line).get("body", {}) for line in lines]
    return json.dumps([(body.get("messages") or body.get("input") or [])[-1:] for body in bodies])


@pytest.fixture(autouse=True)
def forget_codex_rules():
    """Codex saves an `always` for good, in the home that these tests share."""
    yield
    shutil.rmtree(Path.home() / ".codex" / "rules", ignore_errors=True)


@each_agent
def test_approve_deny_always_and_question_in_a_tiny_pane(termdeck, agent):
    # OpenCode crashes when it starts in fewer than 38 columns.
    session = start_agent(termdeck, agent, size="40x9" if agent == "opencode" else "27x9")
    request = approve_deny_and_answer(termdeck, agent, session)
    assert request["source"] == EXACT_SOURCE[agent]
    assert len(termdeck.call("capture", session=session)["rows"]) == 9


@each_agent
def test_typed_into_a_shell(termdeck, agent):
    shell = type_agent(termdeck, agent, size="140x35")
    approve_deny_and_answer(termdeck, agent, shell)
    assert "the agent" in termdeck.call("explain", session=shell)["inferred"]

    slash(termdeck, shell, "/quit" if agent == "codex" else "/exit")
    until(lambda: termdeck.session(shell)["agent"] == "shell")
    termdeck.await_state(shell, "idle")


@each_agent
def test_over_a_draft_and_after_a_server_kill(termdeck, agent):
    session = start_agent(termdeck, agent)
    wait = "touch held; until [ -e go ]; do sleep 0.1; done"
    held = ask(termdeck, session, f"RUN: {wait}\nRUN: touch first\nRUN: mkdir second")
    termdeck.call("approve", request=held["id"])
    until(lambda: draft(termdeck, session) == "empty", lambda: termdeck.screen(session))
    termdeck.call("send", session=session, text="half a thought")
    termdeck.see(session, "half a thought")
    (termdeck.folder / "go").touch()

    termdeck.call("approve", request=await_request(termdeck, session)["id"])
    made(termdeck, "first")
    request = await_request(termdeck, session)
    assert request["command"] == "mkdir second"
    termdeck.kill_server()
    termdeck.call("approve", request=request["id"])
    made(termdeck, "second")

    termdeck.await_state(session, "idle")
    termdeck.see(session, "half a thought")
    assert [one["decision"] for one in signals_of(termdeck, session)] == ["approved"] * 3


@each_agent
def test_an_edit_an_error_and_a_marker(termdeck, agent):
    session = start_agent(termdeck, agent)
    path = termdeck.folder / "hello.py"
    request = ask(termdeck, session, f"WRITE: {path} print(42)\nSAY: All good.\\n\\nCOMPLETED")
    assert (request["paths"], request["complete"]) == ([str(path)], True)
    assert "+print(42)" in request["diff"]
    termdeck.call("approve", request=request["id"])
    made(termdeck, "hello.py")
    until(lambda: len(signals_of(termdeck, session)) == 2)

    submit(termdeck, session, "Never say\nFAILED\nalone. FAIL: 400")
    termdeck.await_state(session, "error")
    found = signals_of(termdeck, session)
    assert [one["kind"] for one in found] == ["approval", "completed", "failed"]
    assert "400" in found[-1]["text"]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_trust_dialog_in_a_tiny_pane(termdeck, agent):
    prepare_real(termdeck, trust=False)
    subprocess.run(["git", "init", "-q"], cwd=termdeck.folder, check=True)
    session = termdeck.new(agent=agent, size="27x9")
    request = await_request(termdeck, session)
    assert str(termdeck.folder) in request["text"]
    assert not request["complete"]
    termdeck.call("approve", request=session)
    termdeck.await_state(session, "idle")
    assert not termdeck.session(session)["unseen"]


def test_codex_s_blocking_question(termdeck):
    session = start_agent(termdeck, "codex", model="mock-model")
    submit(termdeck, session, "SAY: ready")
    until(lambda: termdeck.session(session)["unseen"])
    termdeck.call("send", session=session, key=["shift+tab"])
    termdeck.see(session, "Plan mode")
    for reply, expected in (("Postgres", "answer: Postgres"), ("Mongo", "Mongo")):
        question = ask(termdeck, session, "ASK")
        assert termdeck.session(session)["state"] == "blocked"
        termdeck.call("answer", request=question["id"], text=reply)
        termdeck.see(session, expected)


@each_agent
def test_the_conversation_is_followed_among_others_in_its_folder(termdeck, agent):
    def conversation(session):
        return termdeck.session(session)["conversation"]

    def say(session, words):
        termdeck.await_state(session, "idle")
        # OpenCode may swallow the first Enter after its start, which `prompt` presses again.
        termdeck.call("prompt", session=session, text=f"SAY: {words}")
        until(lambda: termdeck.session(session)["unseen"], lambda: termdeck.screen(session))
        found = until(lambda: conversation(session))
        until(lambda: last_reply(found) == words, lambda: f"{words} in {found}")
        return found

    def last_reply(found):
        summary = log_format(agent).summary(found, os.environ)
        return summary and summary.last_reply

    sessions = [start_agent(termdeck, agent) for _ in range(2 if agent == "opencode" else 5)]
    first, *others = [say(session, f"I am {session}") for session in sessions]
    session = sessions[0]
    slash(termdeck, session, "/new" if agent == "opencode" else "/clear")
    until(lambda: conversation(session) != first, lambda: termdeck.screen(session))
    assert say(session, "afresh") not in (first, *others)

    if agent == "opencode":
        slash(termdeck, session, "/sessions")
        termdeck.see(session, "Search")
        termdeck.call("send", session=session, key=["up"])
        termdeck.call("send", session=session, enter=True)
        termdeck.see(session, f"I am {session}")
    else:
        submit(termdeck, session, f"/resume {first}")
    until(lambda: conversation(session) == first, lambda: termdeck.screen(session))
    assert [conversation(one) for one in sessions[1:]] == others


@each_agent
def test_a_failed_login_is_named(termdeck, agent):
    session = start_agent(termdeck, agent)
    submit(termdeck, session, "FAIL: 401")
    until(
        lambda: termdeck.call("explain", session=session)["message"].startswith("login failed"),
        lambda: f"{termdeck.call('explain', session=session)}\n{termdeck.screen(session)}",
    )


@pytest.mark.parametrize("agent", RESTARTED_AGENTS)
def test_requests_still_come_exactly_after_a_resume_and_a_fork(termdeck, agent):
    session = start_agent(termdeck, agent, prompt="SAY: remember this")
    until(
        lambda: termdeck.session(session)["unseen"],
        lambda: f"{termdeck.call('explain', session=session)}\n{termdeck.screen(session)}",
    )
    conversation = until(lambda: termdeck.session(session)["conversation"])
    termdeck.call("resume", session=session)
    termdeck.call("fork", session=session)
    sessions = [one["id"] for one in termdeck.call("ls")]
    for one in sessions:
        termdeck.see(one, "remember this")
        assert ask(termdeck, one, f"RUN: touch {one}")["source"] == EXACT_SOURCE[agent]
        termdeck.call("approve", request=one)
        made(termdeck, one)
    original, copy = (termdeck.session(one)["conversation"] for one in sessions)
    assert original == conversation
    assert copy not in (None, conversation)


def test_opencode_s_port_needs_a_password_that_is_on_no_disk(termdeck):
    session = start_agent(termdeck, "opencode")
    env = psutil.Process(termdeck.session(session)["pid"]).environ()
    connection = http.client.HTTPConnection("127.0.0.1", int(env[PORT_VARIABLE]), timeout=30)
    connection.request("GET", "/permission")
    assert connection.getresponse().status == 401
    connection.close()
    files = [path for path in termdeck.paths.data.parents[1].rglob("*") if path.is_file()]
    assert not any(env[PASSWORD_VARIABLE].encode() in path.read_bytes() for path in files)
