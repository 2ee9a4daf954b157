"""The real agents' labels, tasks, activity and limits."""

import time

import pytest

from tests.harness.agents import REAL_AGENTS, await_request, prepare_real, start_agent, type_agent
from tests.harness.waiting import until

pytestmark = pytest.mark.agents

TITLE = "Demo task"
"""What the mock model calls every conversation."""


def await_fields(termdeck, session, **wanted):
    def found():
        return {name: termdeck.session(session)[name] for name in wanted}

    until(lambda: found() == wanted, found)


def await_limit(termdeck, session):
    asked_at = time.time()
    termdeck.call("prompt", session=session, text="USAGE_LIMIT: 7200")
    await_fields(termdeck, session, attention="limited", task="USAGE_LIMIT: 7200")
    return asked_at


def await_reset(termdeck, session, asked_at):
    resets_at = until(lambda: termdeck.session(session)["resets_at"])
    assert resets_at - asked_at == pytest.approx(7200, abs=120)


@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_an_agent_says_who_it_is_until_it_hits_a_limit(termdeck, agent):
    session = start_agent(termdeck, agent)
    assert termdeck.session(session)["label"] == agent
    prompt = "Mend the feed RUN: touch go && until test -e done; do sleep 0.1; done SAY: **Mended**"
    termdeck.call("prompt", session=session, text=prompt)
    termdeck.call("approve", request=await_request(termdeck, session)["id"])
    await_fields(termdeck, session, task=prompt, label=TITLE)
    until(lambda: "touch go" in (termdeck.session(session)["activity"] or ""))
    (termdeck.folder / "done").touch()
    await_fields(termdeck, session, activity="Mended", attention="finished")

    asked_at = await_limit(termdeck, session)
    if agent == "claude":  # With an API key, it does not say when a limit ends.
        assert termdeck.session(session)["resets_at"] is None
    else:
        await_reset(termdeck, session, asked_at)


def test_a_claude_subscriber_is_told_when_the_limit_ends(termdeck):
    prepare_real(termdeck)
    login = {"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": "dummy-token-for-the-mock-model"}
    session = termdeck.run("new", "--agent", "claude", env=login).stdout.strip()
    termdeck.await_state(session, "idle")
    await_reset(termdeck, session, await_limit(termdeck, session))


def test_a_typed_agents_title_is_not_its_folder(termdeck):
    session = type_agent(termdeck, "codex")
    await_fields(termdeck, session, title=termdeck.folder.name, label="codex")
    termdeck.call("prompt", session=session, text="SAY: hello")
    await_fields(termdeck, session, label=TITLE, task="SAY: hello")
