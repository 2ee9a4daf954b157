"""When the server indexes what. While nothing is printed, there is no timer."""

import asyncio
from collections.abc import Mapping

from termdeck.config.sections.terminal import TerminalSettings
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, Ended, Printed
from termdeck.deck.turn_events import TurnEnded
from termdeck.turns.transcripts.library import Library

_LIST_SECONDS = 0.3
_SETTLE_SECONDS = 0.5
"""An agent may write a turn's last record just after its screen says that the turn is over."""
_CALM_SECONDS = 1.0
_FLOOD_BYTES = 256 << 10
"""Printed within `_CALM_SECONDS`."""
_DUE_BYTES = 4 << 20


class Schedule:
    def __init__(self, deck: Deck) -> None:
        self._deck, self._library = deck, deck.part(Library)
        self._indexed_to: dict[str, int] = {}
        self._waiting: set[str] = set()
        deck.events.listen(Printed, self._printed)
        deck.events.listen(Ended, self._ended)
        deck.events.listen(Closed, self._closed)
        deck.events.listen(
            TurnEnded, lambda ended: deck.events.spawn(self._after_turn(ended.session))
        )

    async def greet(self, env: Mapping[str, str]) -> None:
        """A client has attached. Its first frames come before any of this."""
        await asyncio.sleep(_LIST_SECONDS)
        self._library.changed()
        while await self._flooding():
            pass
        await self._library.scan(self._library.origins(env).scope(running_output=False))

    async def _after_turn(self, session: Session) -> None:
        await asyncio.sleep(_SETTLE_SECONDS)
        if source := self._library.origins().source(session.record):
            await self._library.refresh(source)

    def _ended(self, event: Ended) -> None:
        """A plan runs many short programs in one session, and has only its log to compress."""
        if event.session.is_agent or not event.session.record.worker:
            self._queue(event.session)

    def _closed(self, event: Closed) -> None:
        if event.session.record.worker:
            self._queue(event.session)

    def _printed(self, event: Printed) -> None:
        backlog = self._backlog(event.session)
        if backlog >= _FLOOD_BYTES and backlog >= self._due_bytes():
            self._queue(event.session)

    def _queue(self, session: Session) -> None:
        if session.id not in self._waiting:
            self._waiting.add(session.id)
            self._deck.events.spawn(self._index_when_calm(session))

    async def _index_when_calm(self, session: Session) -> None:
        from termdeck.transcripts.compression import uncompressed
        from termdeck.transcripts.sources import Scope

        try:
            while self._must_wait(session, await self._flooding()):
                pass
        finally:
            self._waiting.discard(session.id)
        self._indexed_to[session.id] = session.offset
        source = self._library.origins().source(session.record)
        if await asyncio.to_thread(uncompressed, self._deck.paths.session_folder(session.id)):
            # Every scan ends by compressing, and a long one gives way to everything else.
            await self._library.follower.scan(Scope((source,) if source else (), homes=()))
        elif source:
            await self._library.refresh(source)

    def _must_wait(self, session: Session, flooding: list[Session]) -> bool:
        """Another session's flood may never end, so it counts only while this log has room."""
        has_room = 2 * self._backlog(session) < self._log_limit()
        return session in flooding or (bool(flooding) and has_room)

    async def _flooding(self) -> list[Session]:
        before = {session: session.offset for session in self._deck.sessions}
        await asyncio.sleep(_CALM_SECONDS if before else 0)
        return [one for one, offset in before.items() if one.offset - offset > _FLOOD_BYTES]

    def _backlog(self, session: Session) -> int:
        return session.offset - self._indexed_to.get(session.id, 0)

    def _due_bytes(self) -> int:
        """About one segment of the log."""
        return min(_DUE_BYTES, self._log_limit() // 4)

    def _log_limit(self) -> int:
        return self._deck.settings[TerminalSettings].log_megabytes << 20
