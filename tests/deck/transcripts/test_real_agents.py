import pytest

from tests.harness.agents import REAL_AGENTS, start_agent
from tests.harness.waiting import until

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_a_conversation_that_has_no_session_goes_on(termdeck, paths, agent):
    first = start_agent(termdeck, agent, prompt="SAY: Remember **this**.")
    conversation = until(lambda: termdeck.session(first)["conversation"])
    until(
        lambda: "● Remember this." in termdeck.run("transcript", "show", first, status=None).stdout
    )
    termdeck.run("server", "stop", "--kill")
    for file in paths.data.glob(f"{paths.database.name}*"):
        file.unlink()

    for command in ("fork", "resume"):
        session = termdeck.call(f"transcript {command}", transcript=conversation)
        termdeck.see(session, "Remember this.")
    assert termdeck.session(session)["conversation"] == conversation
