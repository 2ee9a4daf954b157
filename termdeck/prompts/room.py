"""Reach an input box that a low pane hides."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.watch.screen import room_to_read
from termdeck.watch.watches import Watches


@asynccontextmanager
async def room_to_type(deck: Deck, session: Session) -> AsyncIterator[None]:
    """A larger screen, if a closer look has found the box on one. The watch goes on meanwhile."""
    watch = deck.part(Watches).by_session.get(session.id)
    if watch is None or watch.subject.verdict.draft is None:
        yield
        return
    room = AsyncExitStack()
    async with watch.subject.lock:
        await room.enter_async_context(room_to_read(watch.subject))
    try:
        yield
    finally:
        async with watch.subject.lock:
            await room.aclose()
