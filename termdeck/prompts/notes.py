"""One stored value for each session, read and written without waiting."""

import asyncio
from typing import Any, Generic, TypeVar

from termdeck.core.erasure import Erasure
from termdeck.deck.deck import Deck
from termdeck.deck.session_events import Forgotten
from termdeck.store.session_notes import load_notes, save_note

T = TypeVar("T")


class Notes(Generic[T]):
    """Make it as the server starts: it is then loaded before the sessions are."""

    def __init__(self, deck: Deck, kind: str) -> None:
        self._store, self._kind = deck.store, kind
        self._values: dict[str, T] = {}
        deck.events.listen(Forgotten, lambda gone: self._values.pop(gone.session_id, None))
        deck.events.listen(Erasure, self._erase)
        deck.events.spawn(self._load(deck.store.run(load_notes, kind)))

    async def _load(self, loading: asyncio.Future[dict[str, Any]]) -> None:
        self._values = await loading | self._values

    def _erase(self, erasure: Erasure) -> None:
        if erasure.takes_drafts:
            self.set(erasure.session, None)

    def get(self, session_id: str) -> T | None:
        return self._values.get(session_id)

    def set(self, session_id: str, value: T | None) -> None:
        """`value` is anything that JSON can hold. An empty one removes the note."""
        if (value or None) == self._values.get(session_id):
            return
        if value:
            self._values[session_id] = value
        else:
            del self._values[session_id]
        self._store.later(save_note, self._kind, session_id, value)
