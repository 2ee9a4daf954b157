"""Tell a program when it gains or loses the focus. It has the focus while any client gives it."""

from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.tabs import Viewpoint
from termdeck.terminal.events import Focus
from termdeck.terminal.keyboard import encode_input


class FocusReports:
    def __init__(self, deck: Deck) -> None:
        self._sessions = deck.sessions
        self._focused: dict[Viewpoint, Session] = {}

    def move(self, viewpoint: Viewpoint, session: Session | None) -> None:
        if self._focused.get(viewpoint) is session:
            return
        left = self._focused.pop(viewpoint, None)
        for one, gained in ((left, False), (session, True)):
            if one is None or one in self._focused.values():
                continue
            if one.relay:  # Until it has been drawn, only its machine knows whether it wants this.
                one.relay.focus(gained)
            else:
                self._sessions.tell(one, encode_input(Focus(gained), one.terminal.screen))
        if session:
            self._focused[viewpoint] = session
