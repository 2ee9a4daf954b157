"""Carry each open session's real command line from one server to the next, through the keeper."""

from termdeck.core.secrets import masked_words
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.recovery import Recovered
from termdeck.deck.session_events import Closed, Started, StartFailed
from termdeck.deck.withheld import held_words, hold_words, is_masked


class CommandLines:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        deck.events.listen(Recovered, self._recovered)
        deck.events.listen(Started, lambda started: self._hold(started.session.record))
        deck.events.listen(StartFailed, lambda failed: self._hold(failed.session.record))
        deck.events.listen(Closed, lambda closed: self._hold(closed.session.record))

    def _recovered(self, _: Recovered) -> None:
        for session in self._deck.sessions:
            if is_masked(session.record.command) and not session.record.worker:
                self._deck.events.spawn(self._recall(session.record))
            else:
                self._hold(session.record)

    def _hold(self, record: SessionRecord) -> None:
        """Give the keeper the command. Take a closed session's back, or the keeper cannot exit."""
        if not record.worker and masked_words(record.command) != record.command:
            words = [] if record.closed else record.command
            self._deck.events.spawn(hold_words(self._deck, record.id, words))

    async def _recall(self, record: SessionRecord) -> None:
        record.command = await held_words(self._deck, record.id) or record.command
