"""The user types the agent's name into a small shell, in a folder that it has not seen."""

from tests.agents.conformance.sitting import Sitting
from tests.agents.conformance.suite import Cases, can
from tests.harness.agents import TYPED_COMMANDS, await_request, made, prepare_real
from tests.workspace.checkouts import repository

case = Cases()


@case("trust")
def the_folder_is_trusted_from_the_inbox(it):
    request = await_request(it.termdeck, it.session)
    assert "trust" in f"{request['text']} {request['detail']}".lower()
    assert not request["complete"]  # So no rule answers it.
    it.termdeck.call("approve", request=request["id"])


@case("shell")
def it_is_prompted_answered_and_left(it):
    it.until(lambda: it.call("explain")["input_box"] == "empty")
    assert it.reply_to("SAY: typed") == "typed"
    it.await_prompts("SAY: typed")
    # pi asks only through an extension, which a typed one does not have.
    if can(it.agent, "approvals") and it.agent != "pi":
        command = "echo " + " ".join(f"word{number}" for number in range(12)) + " > long"
        request = it.request_for(f"RUN: {command}")
        assert (request["command"], request["complete"]) == (command, True)
        it.termdeck.call("approve", request=request["id"])
        made(it.termdeck, "long")
    it.await_state("idle")
    it.call("prompt", text="/exit" if it.agent in ("claude", "opencode", "copilot") else "/quit")
    it.until(lambda: (it.field("agent"), it.field("state")) == ("shell", "idle"))


@case.each_agent
def test_typed(termdeck, agent):
    repository(termdeck.folder)
    if agent == "pi":  # It asks about trust only where a project configures it.
        (termdeck.folder / ".pi" / "prompts").mkdir(parents=True)
    prepare_real(termdeck, trust=False)
    it = Sitting(termdeck, agent, termdeck.new(size="50x16"))
    it.call("send", text=TYPED_COMMANDS[agent], enter=True)
    it.until(lambda: it.field("agent") == agent)
    case.run(agent, it)
