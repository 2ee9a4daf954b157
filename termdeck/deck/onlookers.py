"""Who is looking at each session, and so how often the keeper passes its output on."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.session_events import Started, StateChanged
from termdeck.keeper.link import Kept

_FULL_PACE = 0.0
_ASIDE_SECONDS = 1 / 15
"""This must stay under a tenth of a second, or the watch would take the gaps for pauses."""
_HIDDEN_SECONDS = 1 / 4
"""Only for an agent at work, at whose screen the watch looks less often than this."""


class Onlookers:
    def __init__(self, deck: Deck) -> None:
        self._keeper = deck.keeper
        self._shown: dict[object, dict[Session, float]] = {}
        """By onlooker: the pace that it needs of each session."""
        self._told: WeakKeyDictionary[Session, tuple[Kept, float]] = WeakKeyDictionary()
        deck.events.listen(Started, lambda started: self._tell(started.session))
        deck.events.listen(StateChanged, lambda change: self._tell(change.session))

    def show(
        self, onlooker: object, focused: Session | None = None, aside: Iterable[Session] = ()
    ) -> None:
        """Say all that `onlooker` shows now. With nothing, it is forgotten."""
        shown = dict.fromkeys(aside, _ASIDE_SECONDS)
        if focused:
            shown[focused] = _FULL_PACE
        before = self._shown.pop(onlooker, {})
        if shown:
            self._shown[onlooker] = shown
        if shown != before:
            for session in before | shown:
                self._tell(session)

    def _tell(self, session: Session) -> None:
        if session.relay or not (program := session.program):
            return
        needs = [shown[session] for shown in self._shown.values() if session in shown]
        seconds = min([_own_need(session), *needs])
        told_of, told = self._told.get(session, (None, _FULL_PACE))
        if seconds != (told if told_of is program else _FULL_PACE):
            self._keeper.pace(program.handle, seconds)
        self._told[session] = program, seconds


def _own_need(session: Session) -> float:
    if session.state is State.BLOCKED:  # An answer must meet the dialog that is really there.
        return _FULL_PACE
    at_work = session.is_agent and session.state is State.WORKING
    return _HIDDEN_SECONDS if at_work else _ASIDE_SECONDS
