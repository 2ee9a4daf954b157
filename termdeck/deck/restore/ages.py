"""Keep how long each session has been in its state, across a restart of the server."""

from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.notes import Notes
from termdeck.deck.session import Started, StateChanged


class Ages:
    def __init__(self, deck: Deck) -> None:
        self._since: Notes[dict[str, float]] = Notes(deck, "state-since")
        """By session: its state, and when it entered that."""
        self._kept: set[str] = set()
        """Those whose state this server has yet to find out."""
        deck.events.listen(Started, self._started)
        deck.events.listen(StateChanged, self._state_changed, first=True)

    def _started(self, started: Started) -> None:
        if started.kept:
            self._kept.add(started.session.id)

    def _state_changed(self, change: StateChanged) -> None:
        session = change.session
        if session.state is State.STARTING:
            return
        if session.id in self._kept:
            self._kept.remove(session.id)
            stored = self._since.get(session.id) or {}
            session.state_since = stored.get(session.state, session.state_since)
        running = session.state is not State.EXITED  # Otherwise its record has the time.
        self._since.set(session.id, {session.state: session.state_since} if running else None)
