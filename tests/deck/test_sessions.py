import asyncio
from contextlib import closing

from termdeck.config.settings import load_settings
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.session_events import Printed
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from tests.harness.waiting import PATIENCE


def test_a_burst_of_output_is_told_at_its_start_and_after_its_end(paths):
    async def story(deck):
        record = SessionRecord("id", "name", "shell", "/", 0, 80, 24)
        session = deck.sessions.open[record.id] = Session(record, deck.profiles["shell"], 0)
        told = []
        deck.events.listen(Printed, lambda printed: told.append(printed.session.offset))
        for offset in range(100):
            session.offset = offset
            deck.sessions.screen_changed(session)
        assert told == [0]
        await asyncio.wait_for(deck.events.until(lambda: told[1:], Printed), PATIENCE)
        assert told == [0, 99]

    with closing(open_database(paths.database, MIGRATIONS)) as database:
        asyncio.run(story(Deck(paths, database, load_settings(paths))))
