"""State, turns, failures and conversations, end to end, with the scripted agent."""

import pytest

from tests.harness.agents import await_request, install_fake, signals_of, start_agent, submit
from tests.harness.waiting import until


def kinds(termdeck, session):
    return [one["kind"] for one in signals_of(termdeck, session)]


def finish(termdeck, session, prompt):
    submit(termdeck, session, prompt)
    until(lambda: termdeck.session(session)["unseen"], lambda: termdeck.screen(session))


@pytest.mark.slow
def test_an_agent_s_states_and_its_conversation(termdeck):
    install_fake(termdeck, "[watch]\nstall_minutes = 0.01")
    agent, other = (start_agent(termdeck, "fake") for _ in range(2))
    first = termdeck.session(agent)["conversation"]

    finish(termdeck, agent, r"SAY: It read:\nRun this?\n$ rm x\n1. Yes\nesc cancels\nOK? [y/N]")
    explained = termdeck.json("explain", agent)
    assert (explained["state"], explained["source"]) == ("idle", "report")

    submit(termdeck, agent, "/menu")
    termdeck.await_state(agent, "unknown")
    assert not termdeck.session(agent)["unseen"]
    assert "input box is not on screen" in termdeck.run("explain", agent).stdout
    termdeck.call("send", session=agent, text="q")

    finish(termdeck, agent, "FAIL: 401 Invalid API key")
    assert termdeck.session(agent)["state"] == "error"
    until(lambda: kinds(termdeck, agent) == ["failed"])
    assert signals_of(termdeck, agent)[0]["text"].startswith("login failed")
    termdeck.kill_server()
    termdeck.await_state(agent, "error")
    assert termdeck.session(agent)["unseen"]

    submit(termdeck, agent, "HOLD: go\nCOMPLETED\nSAY: Not FAILED, but\\nPLAN_READY")
    until(lambda: "stalled" in kinds(termdeck, agent))
    termdeck.kill_server()
    (termdeck.folder / "go").touch()
    until(lambda: "plan-ready" in kinds(termdeck, agent))
    assert kinds(termdeck, agent) == ["failed", "stalled", "plan-ready"]

    submit(termdeck, agent, "/clear")
    until(lambda: termdeck.session(agent)["conversation"] != first)
    submit(termdeck, agent, f"/resume {first}")
    until(lambda: termdeck.session(agent)["conversation"] == first)
    assert termdeck.session(other)["conversation"] != first


@pytest.mark.slow
def test_a_shell_its_jobs_and_an_agent_typed_into_it(termdeck):
    program = install_fake(termdeck)
    shell = termdeck.new()
    termdeck.await_state(shell, "idle")
    termdeck.call("send", session=shell, text="sleep 100", enter=True)
    termdeck.await_state(shell, "working")
    termdeck.call("send", session=shell, key=["ctrl+c"])
    termdeck.await_state(shell, "idle")

    termdeck.call("send", session=shell, text=f"{program} 'RUN: touch proof'", enter=True)
    request = await_request(termdeck, shell)
    assert request["command"] == "touch proof"
    assert termdeck.session(shell)["agent"] == "fake"
    assert termdeck.session(shell)["conversation"]
    assert "the agent" in termdeck.call("explain", session=shell)["inferred"]
    termdeck.kill_server()
    termdeck.call("approve", request=request["id"])
    until((termdeck.folder / "proof").exists)

    termdeck.await_state(shell, "idle")
    submit(termdeck, shell, "/exit")
    until(lambda: termdeck.session(shell)["agent"] == "shell")
    termdeck.await_state(shell, "idle")


def test_a_turn_too_quick_to_see_still_counts(termdeck):
    install_fake(termdeck)
    agent = start_agent(termdeck, "fake", "--quiet")
    finish(termdeck, agent, "SAY: REVIEW_DONE")
    until(lambda: kinds(termdeck, agent) == ["review-done"])
