"""Policy and notifications through the whole product."""

import asyncio

import pytest

from termdeck.config.settings import load_settings
from termdeck.deck.deck import Deck
from termdeck.inbox.notifications import Notifications, UserNotice
from termdeck.inbox.policy.enforcer import PolicyEnforcer
from termdeck.inbox.signals import Signals
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from tests.harness.agents import await_request, install_fake, signals_of, start_agent, submit
from tests.harness.waiting import until
from tests.inbox.receivers import webhook

RULES = """
[[policy.rules]]
decision = "deny"
command = "rm *"

[[policy.rules]]
decision = "allow"
agent = "fake"
command = "touch *"
"""


@pytest.mark.slow
def test_rules_answer_what_they_match_and_the_user_hears_once_of_the_rest(termdeck):
    with webhook() as hook:
        config = f'[notifications]\nurls = "json://127.0.0.1:{hook.port}/hunter"\n{RULES}'
        install_fake(termdeck, config)
        agent = start_agent(termdeck, "fake", name="api")
        submit(termdeck, agent, "RUN: touch a\nRUN: touch b; mkdir c\nRUN: rm a")
        until(lambda: hook.received, termdeck.log)
        assert await_request(termdeck, agent)["text"] == "touch b; mkdir c"
        assert sorted(path.name for path in termdeck.folder.iterdir()) == ["a"]

        termdeck.kill_server()
        termdeck.await_state(agent, "blocked")
        install_fake(termdeck, config + '[[policy.rules]]\ndecision = "allow"\ncommand = "mkdir c"')
        termdeck.call("server reload")
        until(lambda: len(hook.received) > 1, lambda: signals_of(termdeck, agent))
        submit(termdeck, agent, "SAY: COMPLETED")
        until(lambda: len(hook.received) > 2)
        assert termdeck.call("notify test") == "sent to URL 1 (json)"

    assert sorted(path.name for path in termdeck.folder.iterdir()) == ["a", "b", "c"]
    assert [(one["decision"], one["decided_by"]) for one in signals_of(termdeck, agent)[:3]] == [
        ("approved", "policy 2"),
        ("approved", "policy 2, 3"),
        ("denied", "policy 1"),
    ]
    assert [(post["title"], post["message"]) for post in hook.received] == [
        ("api needs approval", "touch b; mkdir c"),
        ("api has finished", "Interrupted."),
        ("api has finished", signals_of(termdeck, agent)[3]["text"]),
        ("termdeck", "This is a test notification."),
    ]
    assert "hunter" not in termdeck.log()


@pytest.mark.slow
def test_the_pane_being_looked_at_notifies_nobody(termdeck):
    with webhook() as hook:
        install_fake(termdeck, f'[notifications]\nurls = "json://127.0.0.1:{hook.port}"')
        hidden = start_agent(termdeck, "fake", name="hidden")
        watched = start_agent(termdeck, "fake", name="watched", tab=True)
        termdeck.attach().see("watched")
        for session in (watched, hidden):
            submit(termdeck, session, "ASK")
            await_request(termdeck, session)
        until(lambda: hook.received)
    assert [post["title"] for post in hook.received] == ["hidden has a question"]


def test_policy_check_needs_no_server(termdeck):
    termdeck.configure(RULES)
    verdict = termdeck.json("policy", "check", "touch a > b", "--agent", "fake")
    assert verdict == {"decision": "ask", "reason": "it holds a redirect", "rules": []}
    assert "decision: deny" in termdeck.run("policy", "check", "ls && rm a").stdout
    assert not termdeck.paths.server_socket.exists()


@pytest.mark.slow
def test_a_notice_that_is_refused_is_sent_again(termdeck, paths, mocker):
    mocker.patch("termdeck.inbox.notifications._RETRY_SECONDS", [0])

    async def story():
        deck = Deck(paths, open_database(paths.database, MIGRATIONS), load_settings(paths))
        deck.start(Signals, PolicyEnforcer, Notifications)
        deck.part(Notifications).post(UserNotice.of("", "", "api needs approval", "touch a"))
        while sending := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(sending)
        await deck.store.close()

    with webhook() as hook:
        hook.statuses = [503]
        termdeck.configure(f'[notifications]\nurls = "json://127.0.0.1:{hook.port}"')
        asyncio.run(story())
    assert [post["message"] for post in hook.received] == ["touch a", "touch a"]
