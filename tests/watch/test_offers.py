"""Requests that come through a hook, whatever the screen shows."""

from contextlib import closing

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.signals import load_signals
from tests.harness.agents import ask, await_request, install_fake, signals_of, start_agent
from tests.harness.hooks import Hook
from tests.harness.waiting import until


@pytest.fixture
def agent(termdeck):
    install_fake(termdeck)
    return start_agent(termdeck, "fake")


def waiting(termdeck, agent):
    return {one["text"]: one for one in signals_of(termdeck, agent, pending=True)}


def test_each_held_hook_is_listed_until_it_is_answered_or_ended(termdeck, agent):
    hooks = {name: Hook(agent, "Bash", {"command": name}) for name in ("make", "rm a", "ls")}
    until(lambda: len(waiting(termdeck, agent)) == 3)
    hooks["ls"].process.kill()
    assert hooks["ls"].decision() is None
    until(lambda: set(waiting(termdeck, agent)) == {"make", "rm a"})

    termdeck.run("deny", waiting(termdeck, agent)["rm a"]["id"], "--reason", "Keep it")
    assert hooks["rm a"].decision() == {"behavior": "deny", "message": "Keep it"}
    assert termdeck.session(agent)["state"] == "blocked"
    termdeck.call("approve", request=agent)
    assert hooks["make"].decision()["behavior"] == "allow"
    termdeck.await_state(agent, "idle")


@pytest.mark.slow
def test_a_hook_is_believed_over_its_dialog_and_let_go_when_a_key_answers(termdeck, agent):
    ask(termdeck, agent, "RUN: touch shown")
    hook = Hook(agent, "Bash", {"command": "touch whole"}, subagent=False)
    until(lambda: list(waiting(termdeck, agent)) == ["touch whole"])
    termdeck.call("send", session=agent, text="1")
    assert hook.decision() is None
    termdeck.await_state(agent, "idle")
    assert signals_of(termdeck, agent)[-1]["decided_by"] == "pane"


@pytest.mark.slow
def test_a_dialog_whose_hook_was_ignored_can_still_be_answered(termdeck, agent):
    ask(termdeck, agent, "RUN: touch made")
    hook = Hook(agent, "Bash", {"command": "touch made"}, subagent=False)
    until(lambda: waiting(termdeck, agent).get("touch made", {}).get("source") == "hook")
    with pytest.raises(TermdeckError, match="has not taken the answer"):
        termdeck.call("approve", request=agent)
    assert hook.decision()["behavior"] == "allow"
    termdeck.call("approve", request=await_request(termdeck, agent)["id"])
    until((termdeck.folder / "made").exists)


def test_a_write_is_asked_again_when_its_file_changes(termdeck, agent):
    file = termdeck.folder / "notes"
    hook = Hook(agent, "Write", {"file_path": str(file), "content": "theirs\n"})
    first = await_request(termdeck, agent)
    file.write_text("mine\n")
    until(lambda: "-mine" in await_request(termdeck, agent)["diff"])
    with pytest.raises(TermdeckError, match="nothing was sent"):
        termdeck.call("approve", request=first["id"])
    assert hook.process.poll() is None
    termdeck.call("approve", request=agent)
    assert hook.decision()["behavior"] == "allow"


REPORT_AND_MENU = r"""
import os, tty
tty.setraw(0)
at, labels = 0, LABELS
os.write(1, b"\x1b]7501;state=blocked:kind=question\x07")
while True:
    rows = [f"{'❯' if n == at else ' '} {label}" for n, label in enumerate(labels)]
    os.write(1, ("\x1b[H\x1b[2JWhen to release?\r\n\r\n" + "\r\n".join(rows)).encode())
    key = os.read(0, 16)
    if key == b"\r":
        os.write(1, f"\x1b]7501;state=idle\x07\x1b[H\x1b[2Jchose {labels[at]}".encode())
        os.read(0, 1)
    at = 1 if key.endswith(b"B") else 0
"""


@pytest.mark.parametrize("labels", [["1. Tonight", "2. Monday"], ["Tonight", "Monday"]])
def test_a_menu_that_no_rule_knows_offers_its_options_and_nothing_else(termdeck, labels):
    session = termdeck.python(REPORT_AND_MENU.replace("LABELS", repr(labels)))
    termdeck.call("wait", session=session, state=["blocked"])
    (request,) = signals_of(termdeck, session, pending=True)
    assert (request["text"], request["choices"]) == ("When to release?", ["Tonight", "Monday"])
    assert (request["takes"], request["complete"]) == ([], False)
    termdeck.call("answer", request=session, text="2")
    termdeck.see(session, f"chose {labels[1]}")


def test_a_reported_wait_is_blocked_at_once_and_offers_no_answer_it_cannot_give(termdeck):
    session = termdeck.python("print('\\033]7501;state=blocked\\007Sign in first'); input()")
    termdeck.await_state(session, "blocked")
    assert "answer in its pane" in termdeck.run("deny", session, status=1).stderr
    request = await_request(termdeck, session)
    assert (request["takes"], request["detail"]) == ([], "Sign in first")


def test_a_hooks_request_still_waits_when_the_server_has_stopped(termdeck):
    install_fake(termdeck)
    agent = start_agent(termdeck, "fake")
    hook = Hook(agent, "Bash", {"command": "make"})
    asked = await_request(termdeck, agent)
    termdeck.run("server", "stop")
    with closing(open_database(termdeck.paths.database, MIGRATIONS)) as database:
        stored = [(signal.id, signal.pending) for signal, _ in load_signals(database, 10)]
    with hook.process:
        hook.process.kill()
    assert stored == [(asked["id"], True)]
