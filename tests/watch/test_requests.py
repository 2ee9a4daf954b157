"""Approvals and questions, end to end, with the scripted agent."""

import pytest

from termdeck.core.errors import TermdeckError
from tests.harness.agents import await_request, install_fake, signals_of, start_agent, submit
from tests.harness.waiting import until

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("arguments", [(), ("--quiet",)], ids=["reports", "screen"])
def test_approve_deny_always_and_answer(termdeck, arguments):
    install_fake(termdeck)
    agent = start_agent(termdeck, "fake", *arguments)

    submit(termdeck, agent, "RUN: touch once\nRUN: touch denied")
    first = await_request(termdeck, agent)
    assert (first["command"], first["complete"]) == ("touch once", True)
    assert first["always"] == "Always allow touch"
    assert termdeck.session(agent)["state"] == "blocked"
    termdeck.call("approve", request=agent)
    second = await_request(termdeck, agent)
    assert second["text"] == "touch denied"
    with pytest.raises(TermdeckError, match=r"approved already.*nothing was sent"):
        termdeck.call("approve", request=first["id"])
    termdeck.call("deny", request=second["id"])
    termdeck.await_state(agent, "idle")
    assert termdeck.session(agent)["unseen"]

    submit(termdeck, agent, "RUN: touch always\nRUN: touch unasked\nASK")
    termdeck.call("approve", request=await_request(termdeck, agent)["id"], always=True)
    assert await_request(termdeck, agent)["choices"] == ["SQLite", "Postgres"]
    assert "is a question" in termdeck.run("approve", agent, status=2).stderr
    termdeck.call("answer", request=agent, text="2")
    termdeck.see(agent, "You chose Postgres.")
    submit(termdeck, agent, "ASK")
    termdeck.call("answer", request=await_request(termdeck, agent)["id"], text="Mongo\rplease")
    termdeck.see(agent, "You chose Mongo please.")

    assert {path.name for path in termdeck.folder.iterdir()} == {"once", "always", "unasked"}
    decisions = [(one["decision"], one["decided_by"]) for one in signals_of(termdeck, agent)]
    expected = ["approved", "denied", "approved-always", "answered", "answered"]
    assert decisions == [(decision, "user") for decision in expected]
    termdeck.kill_server()
    answers = [one["answer"] for one in signals_of(termdeck, agent)]
    assert answers == ["", "", "", "Postgres", "Mongo\rplease"]


def test_a_request_outlives_the_server_and_a_tiny_pane(termdeck):
    install_fake(termdeck)
    agent = start_agent(termdeck, "fake", size="20x5")
    command = "echo " + "a long command " * 8 + "> proof"
    submit(termdeck, agent, f"RUN: {command}\nRUN: touch other")
    request = await_request(termdeck, agent)
    assert (request["command"], request["complete"]) == (command, True)

    termdeck.kill_server()
    termdeck.call("approve", request=request["id"])
    until((termdeck.folder / "proof").exists)

    other = await_request(termdeck, agent)
    until(lambda: len(termdeck.call("capture", session=agent)["rows"]) == 5)
    termdeck.call("send", session=agent, text="3")
    termdeck.await_state(agent, "idle")
    with pytest.raises(TermdeckError, match="nothing was sent"):
        termdeck.call("approve", request=other["id"])
    found = [(one["id"], one["decided_by"]) for one in signals_of(termdeck, agent)]
    assert found == [(request["id"], "user"), (other["id"], "pane")]


@pytest.mark.parametrize("ending", ["answered", "read again"])
def test_a_wrapped_command_is_not_complete_until_the_agent_has_redrawn_it(termdeck, ending):
    install_fake(termdeck)
    agent = start_agent(termdeck, "fake", size="40x20")
    (slow := termdeck.folder / "slow-to-resize").touch()
    command = f"touch {'a' * 25} {'b' * 25}"
    submit(termdeck, agent, f"RUN: {command}")
    request = await_request(termdeck, agent)
    assert "\n" in request["command"] and not request["complete"]

    slow.unlink()
    if ending == "read again":
        request = until(lambda: (one := await_request(termdeck, agent))["complete"] and one)
        assert request["command"] == command
    termdeck.call("approve", request=request["id"])
    until((termdeck.folder / ("b" * 25)).exists)
