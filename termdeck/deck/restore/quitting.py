"""Tell a program that the user told to quit from one that was stopped.

Agents and shells catch the signals of a shutdown and exit as if asked to, so the exit status does
not say. The last key does.
"""

import re
import time

from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, StateChanged, Typed

_QUIT_SECONDS = 10.0
_MOUSE_OR_RELEASE = re.compile(rb"\x1b\[(<|M|[\d:]+;\d+:3u)")
# Enter, Ctrl+C, Ctrl+D or Esc, in each keyboard protocol; or a digit that picks "No, exit".
_MAY_QUIT = re.compile(
    rb"([\r\n\x03\x04\x1b]|\x1b\[(13|27|(99|100);5)[\d;:]*u|\x1b\[27;5;\d+~)$|^[\dq]$"
)


class Quitting:
    def __init__(self, deck: Deck) -> None:
        self._keys: dict[str, tuple[float, bytes, str]] = {}
        deck.events.listen(Typed, self._typed)
        deck.events.listen(StateChanged, self._state_changed)
        deck.events.listen(Closed, lambda closed: self._keys.pop(closed.session.id, None))

    def was_asked(self, session: Session, agent: str) -> bool:
        """`agent` is what has ended: a key that the shell took was not meant for an agent in it."""
        at, keys, taker = self._keys.get(session.id, (0.0, b"", ""))
        recent = time.monotonic() - at < _QUIT_SECONDS
        return recent and taker == agent and bool(_MAY_QUIT.search(keys))

    def _typed(self, typed: Typed) -> None:
        session = typed.session
        if not _MOUSE_OR_RELEASE.match(typed.data):
            self._keys[session.id] = (time.monotonic(), typed.data[-32:], session.profile.name)

    def _state_changed(self, change: StateChanged) -> None:
        # That Enter started an agent or a turn, so it was not the one that quits.
        session = change.session
        started = session.state is State.STARTING or change.before is State.STARTING
        if session.is_agent and session.program and (started or session.state is State.WORKING):
            self._keys.pop(session.id, None)
