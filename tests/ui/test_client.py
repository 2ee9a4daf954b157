import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

from termdeck.commands.context import Context
from termdeck.commands.registry import Registry
from termdeck.config.settings import load_settings
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.ui.client import Client
from termdeck.ui.view import View
from tests.ui.stand_in import stand_in_client


def with_client(paths, story):
    async def run(database):
        deck = Deck(paths, database, load_settings(paths))
        context = Context(paths, "/", {}, deck, read_only=True)
        story(Client(context, Registry(), {}, stand_in_client().styles, lambda _: None))

    with closing(open_database(paths.database, MIGRATIONS)) as database:
        asyncio.run(run(database))


@pytest.mark.parametrize("in_pane", [False, True])
def test_a_view_that_opens_after_its_client_has_left_stops_listening(paths, in_pane):
    def story(client):
        heard, view = [], View(client)
        view.listen(Changed, heard.append)
        client.end("hang-up")
        if in_pane:
            client.open_in_pane(SimpleNamespace(id="one"), view)
        else:
            client.open(view)
        client.deck.events.emit(Changed())
        assert not (heard or client.views or client.pane_views)

    with_client(paths, story)


def test_a_file_that_cannot_be_used_is_named_with_the_cause(paths):
    def story(client):
        with pytest.raises(OSError) as raised:
            (paths.database / "notes").read_text()
        client.fail(raised.value)
        assert client.message.text == f"cannot use {paths.database}/notes: Not a directory"

    with_client(paths, story)
