"""Forget the sessions that were closed longest ago. Their transcripts and checkpoints stay."""

import asyncio
import shutil
from collections.abc import Sequence

from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.session import Forgotten
from termdeck.store.sessions import forget_sessions


def forget_oldest(deck: Deck, closed: Sequence[SessionRecord], count: int) -> None:
    oldest = sorted(closed, key=lambda record: record.ended_at or record.created_at)[:count]
    for record in oldest:
        del deck.sessions.records[record.id]
        deck.events.emit(Forgotten(record.id))
    deck.events.spawn(_erase(deck, [record.id for record in oldest]))


async def _erase(deck: Deck, ids: Sequence[str]) -> None:
    """The records go last, so that a crash leaves no folder that nothing knows of."""
    for id in ids:
        await asyncio.to_thread(shutil.rmtree, deck.paths.session_folder(id), ignore_errors=True)
    deck.store.later(forget_sessions, ids)
