"""Pick up where the last server, or the last keeper, left off."""

import asyncio

from termdeck.deck.deck import LAYOUT_DOCUMENT, Deck
from termdeck.deck.ending import close_finished_shell
from termdeck.deck.events import Message
from termdeck.deck.programs import KeeperLost, Programs
from termdeck.deck.replay import open_session, replay
from termdeck.deck.session import Ended, Session, Started
from termdeck.store.documents import load_document
from termdeck.store.sessions import load_sessions

_PATIENCE_SECONDS = 1.0
"""How long the first client waits for the screens; a long replay goes on behind it."""


async def recover(deck: Deck, keeper_starting: int | None) -> None:
    for record in await deck.store.run(load_sessions):
        deck.sessions.records[record.id] = record
        if not record.closed:
            open_session(deck, record)
    if document := await deck.store.run(load_document, LAYOUT_DOCUMENT):
        deck.tabs.load(document)
    _match_panes_to_sessions(deck)
    deck.events.listen(Ended, lambda ended: close_finished_shell(deck, ended))
    deck.events.listen(KeeperLost, lambda _: deck.events.spawn(_replace_keeper(deck)))
    await deck.keeper.connect(deck.part(Programs), keeper_starting)
    if replays := [deck.events.spawn(_bring_back(deck, session)) for session in deck.sessions]:
        await asyncio.wait(replays, timeout=_PATIENCE_SECONDS)


def _match_panes_to_sessions(deck: Deck) -> None:
    """The last server may have died between storing a session and storing the layout."""
    panes = {pane for tab in deck.tabs for pane in tab.panes}
    for pane in panes - deck.sessions.open.keys():
        deck.tabs.remove(pane)
    for session in deck.sessions:
        if session.id not in panes:
            deck.tabs.add(session.id)


async def _bring_back(deck: Deck, session: Session) -> None:
    await replay(deck, session)
    if session.program and session.program.exit_code is None:
        session.notice = "kept running"
        deck.events.emit(Started(session, kept=True))
    elif session.program is None and not session.record.ended_at:
        deck.part(Programs).mark_lost(session)


async def _replace_keeper(deck: Deck) -> None:
    deck.events.emit(Message(f"the keeper died; see {deck.paths.keeper_log}", error=True))
    await deck.keeper.connect(deck.part(Programs))
