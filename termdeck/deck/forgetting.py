"""Forget the sessions that were closed longest ago. Their transcripts and checkpoints stay."""

import asyncio
import shutil

from termdeck.config.sections.restore import RestoreSettings
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.session_events import Forgotten
from termdeck.store.sessions import forget_sessions, sessions_with_unsent_text


async def forget_oldest(deck: Deck, just_closed: str) -> None:
    """One that holds text which the user wrote and never sent is kept, since it has no copy."""
    if not _excess(deck, just_closed):
        return
    unsent = await deck.store.run(sessions_with_unsent_text)
    ids = [record.id for record in _excess(deck, just_closed) if record.id not in unsent]
    for id in ids:
        del deck.sessions.records[id]
        deck.events.emit(Forgotten(id))
    # The records go last, so that a crash leaves no folder that nothing knows of.
    for id in ids:
        await asyncio.to_thread(shutil.rmtree, deck.paths.session_folder(id), ignore_errors=True)
    deck.store.later(forget_sessions, ids)


def _excess(deck: Deck, just_closed: str) -> list[SessionRecord]:
    records = deck.sessions.records.values()
    closed = [record for record in records if record.closed and record.id != just_closed]
    closed.sort(key=lambda record: record.ended_at or record.created_at, reverse=True)
    return closed[deck.settings[RestoreSettings].closed_sessions - 1 :]
