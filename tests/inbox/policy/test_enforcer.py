import asyncio
import threading
from contextlib import closing

import pytest

from termdeck.config.policy import rules
from termdeck.config.settings import load_settings
from termdeck.core.session import SessionRecord
from termdeck.core.signal import SignalKind
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.lifecycle import open_record
from termdeck.deck.projects import Projects
from termdeck.inbox.policy.enforcer import PolicyEnforcer
from termdeck.inbox.signals import Signals, new_signal
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from tests.harness.waiting import PATIENCE


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [("ask", "allow", "approved"), ("allow", "ask", ""), ("allow", "deny", "denied")],
)
def test_rules_that_change_while_a_request_is_judged_decide_it(
    termdeck, paths, mocker, before, after, outcome
):
    judging, reloaded, judge = threading.Event(), threading.Event(), rules.judge

    def held(*arguments):
        judging.set()
        assert reloaded.wait(PATIENCE)
        return judge(*arguments)

    def settings(decision):
        termdeck.configure(f'[[policy.rules]]\ndecision = "{decision}"\ncommand = "touch *"')
        return load_settings(paths)

    async def story(database):
        deck = Deck(paths, database, settings(before))
        deck.start(Projects, Signals, PolicyEnforcer)
        enforcer, signals = deck.part(PolicyEnforcer), deck.part(Signals)
        await signals.loaded
        session = open_record(deck, SessionRecord("s", "s", "shell", "/", 0, 80, 24))
        signal = new_signal(session.id, SignalKind.APPROVAL, "touch a")
        signal.command, signal.complete = "touch a", True
        signals.add(signal, mocker.AsyncMock())
        assert await asyncio.to_thread(judging.wait, PATIENCE)
        deck.settings = settings(after)
        deck.events.emit(Reloaded())
        reloaded.set()
        await enforcer.ruled(signal)
        await deck.cleanup.aclose()
        await deck.store.close()
        return signal.decision

    mocker.patch.object(rules, "judge", held)
    with closing(open_database(paths.database, MIGRATIONS)) as database:
        assert asyncio.run(story(database)) == outcome
