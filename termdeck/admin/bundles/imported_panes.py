"""Show imported sessions in the deck, and start neither them nor a server."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from termdeck.admin.bundles.manifest import node_from
from termdeck.core.control import NoServer, Restarting, call_server, reach_server
from termdeck.core.locks import take_lock
from termdeck.core.paths import Paths
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.lifecycle import open_record
from termdeck.deck.tab_names import TabNames
from termdeck.deck.tabs import Tab, Tabs
from termdeck.store.database import Database
from termdeck.store.documents import LAYOUT_DOCUMENT, load_document, save_document
from termdeck.store.sessions import load_sessions

_HANDOVER = "imported-tabs"


def announce(paths: Paths, database: Database, arrived: Sequence[Tab]) -> None:
    """From outside the server's loop. The stored layout is the server's while one runs."""
    if (lock := take_lock(paths.server_lock)) is None:
        save_document(database, _HANDOVER, [asdict(tab) for tab in arrived])
        with suppress(NoServer, Restarting):  # The next server finds the sessions as it starts.
            call_server(reach_server(paths, start=False), "bundle arrived", {})
        return
    try:
        tabs = Tabs(lambda _: None)
        if stored := load_document(database, LAYOUT_DOCUMENT):
            tabs.load(stored)
        _add(tabs, arrived)
        save_document(database, LAYOUT_DOCUMENT, tabs.document())
    finally:
        os.close(lock)


async def take_in(deck: Deck) -> None:
    stored = await deck.store.run(load_document, _HANDOVER) or ()
    for record in await deck.store.run(load_sessions):
        if record.id not in deck.sessions.records:
            deck.sessions.records[record.id] = record
            if not record.closed:
                open_record(deck, record).restored.set()
    unplaced = {session.id for session in deck.sessions if not deck.tabs.holding(session.id)}
    arrived = (Tab(node_from(tab["root"]), tab["name"]) for tab in stored)
    _add(deck.tabs, [tab for tab in arrived if unplaced.issuperset(tab.panes)])
    deck.part(TabNames).settle()
    deck.events.emit(Changed())


def _add(tabs: Tabs, arrived: Sequence[Tab]) -> None:
    for tab in arrived:
        tabs.add(tab.panes[0])
        added = tabs.numbered(len(tabs))
        added.root, added.name = tab.root, tab.name
    tabs.changed()
