"""How long a turn lasts, and what is signalled of one that only retries."""

import pytest

from termdeck.agents.verdict import announced_wait
from tests.harness.agents import signals_of, start_agent, submit
from tests.harness.waiting import until
from tests.prompts.conversing import ask, install_lifelike, prompts_of


@pytest.fixture
def agent(termdeck):
    install_lifelike(termdeck)
    return start_agent(termdeck, "fake")


def await_subagent(termdeck, session):
    until(lambda: termdeck.call("explain", session=session)["reason"] == "a subagent works on")
    assert termdeck.session(session)["state"] == "working"


@pytest.mark.slow
def test_a_turn_lasts_until_its_subagent_has_ended(termdeck, agent):
    first = {"session": agent, "text": "SUBAGENT: go\nSAY: launched", "once": "first"}
    termdeck.call("prompt", **first)
    await_subagent(termdeck, agent)
    assert "the agent is working" in termdeck.call("prompt", session=agent, text="SAY: next")
    termdeck.kill_server()
    await_subagent(termdeck, agent)
    assert len(prompts_of(termdeck, agent)) == 1

    (termdeck.folder / "go").touch()
    assert termdeck.call("prompt", wait=True, **first) == "launched"
    termdeck.see(agent, "fake: next")
    until(lambda: termdeck.json("checkpoint", "list"))
    termdeck.await_state(agent, "idle")
    assert (termdeck.folder / "late.txt").exists()
    termdeck.run("checkpoint", "undo", input="y\n")
    assert not (termdeck.folder / "late.txt").exists()


def test_a_prompt_typed_in_the_pane_does_not_end_the_wait_for_a_subagent(termdeck, agent):
    submit(termdeck, agent, "SUBAGENT: go")
    await_subagent(termdeck, agent)
    submit(termdeck, agent, "SAY: meanwhile")
    termdeck.see(agent, "fake: meanwhile")
    await_subagent(termdeck, agent)
    assert not termdeck.session(agent)["unseen"]


@pytest.mark.slow
def test_a_subagent_that_died_with_its_agent_is_not_waited_for(termdeck, agent):
    submit(termdeck, agent, "SUBAGENT: never\nSLOW: 2.5")
    await_subagent(termdeck, agent)
    termdeck.call("resume", session=agent)
    assert ask(termdeck, agent, "SAY: back") == "back"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shown", "signalled"),
    [
        ("You have hit your limit", "usage limit: You have hit your limit"),
        ("Overloaded, retrying in 2m", "Overloaded, retrying in 2m"),
    ],
)
def test_a_long_retry_is_signalled_at_once_and_once(termdeck, agent, shown, signalled):
    assert ask(termdeck, agent, "RETRY: 429, retrying in 1s\nSLOW: 1.5") == "Done."
    assert not signals_of(termdeck, agent)

    submit(termdeck, agent, f"RETRY: {shown}\nHOLD: go")
    until(lambda: signals_of(termdeck, agent))
    termdeck.kill_server()
    until(lambda: termdeck.call("explain", session=agent)["stalled"])
    (termdeck.folder / "go").touch()
    termdeck.await_state(agent, "idle")
    found = [(one["kind"], one["text"]) for one in signals_of(termdeck, agent)]
    assert found == [("stalled", signalled)]


@pytest.mark.parametrize(
    ("message", "seconds"),
    [
        ("The usage limit has been reached [retrying in 1h 59m attempt #1]", 7140),
        ("500 Scripted failure 500 · retrying in 9s · attempt 5/10", 9),
        ("Rate limited. Try again in 250ms.", 0.25),
        ("Reconnecting... 2/5 (6s • esc to interrupt)", 0),
    ],
)
def test_the_wait_that_a_message_announces(message, seconds):
    assert announced_wait(message) == seconds
