import pytest

from tests.harness.agents import install_fake, prepare_real
from tests.harness.waiting import until


def failed_run(termdeck):
    options = ("--agent-command", "exit 3", "--check", "true", "--attempts", 1)
    termdeck.run("plan", "run", "--goal", "Tidy the shop", *options, status=1)
    return termdeck.json("plan", "status")["id"]


@pytest.mark.slow
def test_a_lead_is_told_of_its_run_and_comes_back_with_its_conversation(termdeck):
    install_fake(termdeck)
    run = failed_run(termdeck)
    lead = termdeck.run("plan", "lead", "--agent", "fake").stdout.strip()
    until(lambda: f"plan retry|skip|approve {run}" in termdeck.screen(lead, scrollback=True))
    assert "s1.1 [failed] Tidy the shop" in termdeck.screen(lead, scrollback=True)
    termdeck.await_state(lead, "idle")
    conversation = termdeck.session(lead)["conversation"]
    termdeck.call("close", session=lead)
    assert termdeck.call("plan lead", run=run) == lead
    termdeck.await_state(lead, "idle")
    assert termdeck.session(lead)["conversation"] == conversation


@pytest.mark.agents
def test_a_real_agent_leads(termdeck):
    prepare_real(termdeck)
    failed_run(termdeck)
    termdeck.see(termdeck.run("plan", "lead", "--agent", "claude").stdout.strip(), "Done.")
