"""Prompts, forks and reboots with the real Claude Code, Codex and OpenCode."""

import signal

import pytest

from tests.deck.restore.rebooting import await_stored, reboot, stored_bytes
from tests.harness.agents import (
    REAL_AGENTS,
    RESTARTED_AGENTS,
    await_request,
    prepare_real,
    start_agent,
)
from tests.harness.waiting import until
from tests.prompts.conversing import ask, prompts_of

pytestmark = pytest.mark.agents
each_agent = pytest.mark.parametrize("agent", REAL_AGENTS)


def conversation(termdeck, session):
    return until(lambda: termdeck.session(session)["conversation"])


@each_agent
def test_prompts_wait_for_dialogs_and_drafts(termdeck, agent):
    session = start_agent(termdeck, agent)
    long = "\n".join(f"line {number} of a long prompt" for number in range(60))
    assert ask(termdeck, session, f"{long}\nSAY: first reply") == "first reply"

    assert "submitted" in termdeck.call("prompt", session=session, text="RUN: touch proof")
    await_request(termdeck, session)
    assert "queued" in termdeck.call("prompt", session=session, text="SAY: second reply")
    termdeck.kill_server()
    termdeck.await_state(session, "blocked")
    termdeck.call("deny", request=session)
    assert termdeck.call("queue resume", session=session).startswith("1 prompt goes on")
    until(lambda: not termdeck.call("queue list"), lambda: termdeck.call("queue list"))
    assert not (termdeck.folder / "proof").exists()

    termdeck.await_state(session, "idle")
    termdeck.call("send", session=session, text="half a thought")
    assert ask(termdeck, session, "SAY: third reply") == "third reply"
    termdeck.see(session, "half a thought")
    prompts = prompts_of(termdeck, session)
    assert long in prompts[0]
    assert prompts[1:] == ["RUN: touch proof", "SAY: second reply", "SAY: third reply"]
    assert termdeck.call("usage")["total"]["tokens"] > 0


@pytest.mark.parametrize("agent", RESTARTED_AGENTS)
def test_a_fork_goes_its_own_way_and_both_resume_after_a_reboot(termdeck, agent):
    session = start_agent(termdeck, agent)
    ask(termdeck, session, "SAY: shared past")
    copy = termdeck.call("fork", session=session)
    termdeck.call("wait", session=copy, state=["idle"], timeout=90)
    assert "Ask anything" not in termdeck.screen(copy)  # OpenCode's screen for a new conversation.
    termdeck.see(copy, "shared past")
    assert ask(termdeck, copy, "SAY: only the copy") == "only the copy"
    before = [conversation(termdeck, one) for one in (session, copy)]
    assert before[0] != before[1]
    silent = start_agent(termdeck, agent)
    termdeck.call("send", session=session, text="half a thought")
    await_stored(termdeck, session, "half a thought")

    reboot(termdeck)

    termdeck.see(session, "half a thought")
    assert ask(termdeck, copy, "SAY: back again") == "back again"
    termdeck.await_state(silent, "idle")
    assert [conversation(termdeck, one) for one in (session, copy)] == before
    assert prompts_of(termdeck, session) == ["SAY: shared past"]
    assert prompts_of(termdeck, copy) == [
        "SAY: shared past",
        "SAY: only the copy",
        "SAY: back again",
    ]
    assert b"dummy-key-for-the-mock-model" not in stored_bytes(termdeck)


@pytest.mark.parametrize("agent", RESTARTED_AGENTS)
def test_a_shutdown_that_ends_the_agents_first_is_no_quit(termdeck, agent):
    stopped, left = start_agent(termdeck, agent), start_agent(termdeck, agent)
    prepare_real(termdeck)
    shell = termdeck.new()
    termdeck.call("send", session=shell, text=agent + " --no-daemon" * (agent == "codex") + "\r")
    until(lambda: termdeck.session(shell)["agent"] == agent)
    for text in ("SAY: forgotten", "/clear"):
        ask(termdeck, stopped, text)
    for session in (shell, stopped):
        ask(termdeck, session, f"SAY: the words of {session}")
    before = [conversation(termdeck, one) for one in (shell, stopped)]
    termdeck.call("prompt", session=left, text="/exit")
    termdeck.await_state(left, "exited")

    reboot(termdeck, "programs", signal.SIGTERM)

    for session in (shell, stopped):
        until(lambda: termdeck.session(session)["agent"] == agent, lambda: termdeck.screen(session))  # noqa: B023
        ask(termdeck, session, "SAY: more")
        assert prompts_of(termdeck, session) == [f"SAY: the words of {session}", "SAY: more"]
    assert [conversation(termdeck, one) for one in (shell, stopped)] == before
    assert termdeck.session(left)["state"] == "exited"
