import pytest

from tests.harness.agents import REAL_AGENTS, await_request, signals_of, start_agent
from tests.prompts.conversing import ask

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_a_rule_allows_its_command_and_not_a_longer_one(termdeck, agent):
    termdeck.configure('[[policy.rules]]\ndecision = "allow"\ncommand = "touch *"')
    session = start_agent(termdeck, agent)
    ask(termdeck, session, "RUN: touch allowed")
    assert [one["decided_by"] for one in signals_of(termdeck, session)] == ["policy 1"]

    termdeck.call("prompt", session=session, text="RUN: touch sly; mkdir asked")
    termdeck.call("deny", request=await_request(termdeck, session)["id"])
    assert signals_of(termdeck, session)[-1]["decided_by"] == "user"
    assert [path.name for path in termdeck.folder.glob("[!.]*")] == ["allowed"]
