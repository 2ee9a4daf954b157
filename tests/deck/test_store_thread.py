import asyncio
from contextlib import closing

import pytest

from termdeck.core.errors import TermdeckError
from termdeck.deck.events import Events, Message
from termdeck.deck.store_thread import StoreThread
from termdeck.store.database import open_database
from termdeck.store.documents import load_document, save_document
from termdeck.store.migrations import MIGRATIONS


@pytest.fixture
def with_store(paths):
    async def tell(story, database):
        events = Events(paths.server_log)
        store = StoreThread(database, events)
        try:
            await story(store, events)
        finally:
            await store.close()

    with closing(open_database(paths.database, MIGRATIONS)) as database:
        yield lambda story: asyncio.run(tell(story, database))


def test_a_document_is_made_once_and_is_stored_before_a_flush_ends(with_store):
    async def story(store, _events):
        made = []
        for number in range(3):
            store.keep("one", lambda number=number: made.append(number) or number)
        assert await store.flush()
        with store.connections.lend() as database:
            assert (load_document(database, "one"), made) == (2, [2])

    with_store(story)


def test_a_write_that_fails_takes_no_other_with_it(with_store):
    def refuse(_database):
        raise TermdeckError("no")

    async def story(store, events):
        told = []
        events.listen(Message, told.append)
        store.later(save_document, "one", 1)
        store.later(refuse)
        store.later(save_document, "one", 2)
        assert await store.run(load_document, "one") == 2
        assert told == [Message("no", error=True)]

    with_store(story)
