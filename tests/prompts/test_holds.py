"""The queue holds after a turn that went wrong."""

import pytest

from termdeck.core.errors import TermdeckError
from tests.harness.agents import await_request, install_fake, start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import QUICK, ask, install_lifelike, prompts_of

PUSH = "SAY: pushed"


@pytest.fixture
def agent(termdeck):
    install_lifelike(termdeck)
    return start_agent(termdeck, "fake", name="api")


def queue_behind(termdeck, session, first):
    termdeck.await_state(session, "idle", "error")
    assert "submitted" in termdeck.call("prompt", session=session, text=first)
    assert "queued" in termdeck.call("prompt", session=session, text=PUSH)


def await_hold(termdeck, reason):
    def holds():
        return [(one["text"], one["problem"]) for one in termdeck.call("queue list") if one["held"]]

    until(lambda: holds() == [(PUSH, reason)], lambda: termdeck.call("queue list"))


@pytest.mark.slow
def test_an_interrupt_holds_what_was_queued_and_not_what_comes_after(termdeck, agent):
    queue_behind(termdeck, agent, "HOLD: never")
    termdeck.call("send", session=agent, key=["esc"])
    # It is given at once, before the end of the turn can have been seen.
    assert ask(termdeck, agent, "SAY: instead") == "instead"
    await_hold(termdeck, "a turn was interrupted")

    termdeck.kill_server()
    said = termdeck.call("prompt", session=agent, text="SAY: more")
    assert "1 earlier prompt stays held (a turn was interrupted)" in said
    assert "`termdeck queue resume api`" in said
    termdeck.see(agent, "fake: more")
    assert "a turn was interrupted" in termdeck.run("queue", "list").stdout
    assert PUSH not in prompts_of(termdeck, agent)

    assert termdeck.run("queue", "resume", "api").stdout == "1 prompt goes on to api\n"
    termdeck.see(agent, "fake: pushed")
    assert "no prompt is held" in termdeck.call("queue resume", session=agent)


def test_an_interrupt_is_known_by_its_key_where_nothing_reports_it(termdeck):
    install_fake(termdeck, QUICK)
    agent = start_agent(termdeck, "fake", "--quiet")
    queue_behind(termdeck, agent, "HOLD: never")
    termdeck.call("send", session=agent, key=["esc"])
    await_hold(termdeck, "a turn was interrupted")


@pytest.mark.slow
def test_a_key_that_interrupts_nothing_holds_nothing(termdeck, agent):
    queue_behind(termdeck, agent, "HOLD: go")
    termdeck.call("send", session=agent, key=["ctrl+c"])
    (termdeck.folder / "go").touch()
    termdeck.see(agent, "fake: pushed")


@pytest.mark.slow
def test_a_turn_that_fails_while_no_server_runs_holds_and_ends_a_wait(termdeck, agent):
    assert "submitted" in termdeck.call("prompt", session=agent, text="HOLD: go\nFAIL: no credit")
    waiting = {"session": agent, "text": PUSH, "once": "push"}
    termdeck.call("prompt", **waiting)
    termdeck.kill_server()
    (termdeck.folder / "go").touch()
    with pytest.raises(TermdeckError, match=r"is held for api: a turn failed; .*queue resume"):
        termdeck.call("prompt", wait=True, timeout=30, **waiting)


@pytest.mark.slow
@pytest.mark.parametrize("directive", ["RUN", "TRY"])
def test_a_denial_holds_whether_or_not_the_turn_goes_on(termdeck, agent, directive):
    queue_behind(termdeck, agent, f"{directive}: make test")
    termdeck.call("deny", request=await_request(termdeck, agent)["id"])
    termdeck.await_state(agent, "idle")
    await_hold(termdeck, "`make test` was denied")


@pytest.mark.parametrize(
    ("directive", "reason"),
    [("RUN", "a turn was interrupted"), ("TRY", "`make test` was denied")],
)
def test_a_denial_in_the_pane_holds(termdeck, agent, directive, reason):
    queue_behind(termdeck, agent, f"{directive}: make test")
    await_request(termdeck, agent)
    termdeck.call("send", session=agent, text="3")
    await_hold(termdeck, reason)


def test_an_approval_in_the_pane_holds_nothing_after_an_earlier_denial(termdeck, agent):
    termdeck.call("prompt", session=agent, text="TRY: false")
    await_request(termdeck, agent)
    termdeck.call("send", session=agent, text="3")
    termdeck.await_state(agent, "idle")
    queue_behind(termdeck, agent, "TRY: true")
    await_request(termdeck, agent)
    termdeck.call("send", session=agent, text="1")
    termdeck.see(agent, "fake: pushed")


@pytest.mark.slow
def test_a_policys_denial_holds_only_if_it_ends_the_turn(termdeck):
    install_lifelike(termdeck, '[[policy.rules]]\ndecision = "deny"\ncommand = ["rm *"]\n')
    agent = start_agent(termdeck, "fake")
    queue_behind(termdeck, agent, "HOLD: go\nTRY: rm a")
    (termdeck.folder / "go").touch()
    termdeck.see(agent, "fake: pushed")

    queue_behind(termdeck, agent, "HOLD: again\nRUN: rm b")
    (termdeck.folder / "again").touch()
    await_hold(termdeck, "`rm b` was denied")


def test_a_restart_that_cuts_a_turn_short_holds(termdeck, agent):
    queue_behind(termdeck, agent, "HOLD: never")
    termdeck.call("resume", session=agent)
    await_hold(termdeck, "the agent ended during a turn")


@pytest.mark.slow
def test_the_deck_says_why_and_a_key_lets_the_queue_go_on(termdeck, agent):
    termdeck.call("focus", session=agent)
    deck = termdeck.attach()
    queue_behind(termdeck, agent, "HOLD: go\nFAIL: no credit")
    (termdeck.folder / "go").touch()
    deck.see("1 held: a turn failed")
    deck.prefix("C")
    deck.see("fake: pushed")
    deck.lose("1 held")

    queue_behind(termdeck, agent, "HOLD: never")
    deck.press("esc")
    await_hold(termdeck, "a turn was interrupted")
    deck.prefix("Q")
    deck.see("held: a turn was interrupted")
    deck.press("c")
    until(lambda: prompts_of(termdeck, agent).count(PUSH) == 2)


def test_waiting_for_idle_waits_for_the_prompts_that_are_due_but_not_for_held_ones(termdeck):
    install_lifelike(termdeck)
    session = termdeck.new(agent="fake", permission="ask")
    termdeck.call("prompt", session=session, text="RUN: touch a")
    assert termdeck.call("wait", session=session, state=["blocked", "idle"]) == "blocked"
    termdeck.call("prompt", session=session, text=PUSH)
    termdeck.call("deny", request=session)
    assert termdeck.call("wait", session=session, state=["idle"], timeout=40) == "idle"
    assert [one["held"] for one in termdeck.call("queue list")] == [True]
