"""Each session's whole environment, secrets included, for as long as memory lasts."""

from collections.abc import Mapping
from contextlib import suppress

from termdeck.core.errors import TermdeckError
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.session import Closed, Session, Started


class Environments:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.remembered: dict[str, Mapping[str, str]] = {}
        deck.events.listen(Started, self._started)
        deck.events.listen(Closed, lambda closed: self.remembered.pop(closed.session.id, None))

    def of(self, record: SessionRecord, fallback: Mapping[str, str]) -> dict[str, str]:
        """What the session had wins. `fallback` gives what could not be kept."""
        return {**fallback, **self.remembered.get(record.id, {}), **record.env}

    def _started(self, started: Started) -> None:
        if started.kept:
            self._deck.events.spawn(self._recall(started.session))

    async def _recall(self, session: Session) -> None:
        with suppress(TermdeckError):
            if program := session.program:
                self.remembered[session.id] = await self._deck.keeper.environment(program.handle)
