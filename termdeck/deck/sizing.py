"""Which client sizes a pane. Looking never makes a pane smaller; working in it does.

One client is the desk, and sizes all that it shows. Another becomes the desk when it is at least as
large, or when someone types in a pane there. A small screen, such as a phone's, does not: it sizes
only the pane that it types in, until the desk is used again.

Another machine sizes a pane that no client here shows, or that it has typed in last.
"""

from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, RemoteClosed
from termdeck.deck.tabs import Viewpoint
from termdeck.deck.tiling import Rect

UNSEEN_AREA = Rect(0, 0, 160, 48)
"""Stands for the screen while no client is attached."""

_LEAST_DESK = (70, 20)


class Sizing:
    def __init__(self, deck: Deck) -> None:
        self._deck, self._tabs = deck, deck.tabs
        self.desk: Viewpoint | None = None
        self._sized_by: dict[str, Viewpoint] = {}
        self._sized_afar: dict[str, object] = {}
        for kind in (Closed, RemoteClosed):
            deck.events.listen(kind, lambda closed: self._sized_by.pop(closed.session.id, None))

    def look(self, viewpoint: Viewpoint) -> None:
        """Call this when the client's screen has a new size."""
        viewpoint.one_at_a_time = viewpoint is not self.desk and _is_small(viewpoint)

    def used(self, viewpoint: Viewpoint) -> None:
        """Its client has attached, or has been given a key or a click."""
        if viewpoint is self.desk:
            return
        if self.desk:
            fits = _covers(viewpoint.screen, self.desk.screen)
        else:
            fits = not (_is_small(viewpoint) and self._tabs.had_desk)
        if fits:
            self._seat(viewpoint)

    def typed_in(self, viewpoint: Viewpoint, session: Session) -> None:
        if self._sized_afar.pop(session.id, None):
            self._tabs.changed()
        if viewpoint is self.desk:
            return
        if not _is_small(viewpoint):
            self._seat(viewpoint)
        elif self._sized_by.get(session.id) is not viewpoint:
            self._sized_by[session.id] = viewpoint
            self._tabs.changed()

    def left(self, viewpoint: Viewpoint) -> None:
        if viewpoint is self.desk:
            self.desk = None
            for other in self._tabs.attached:
                if other.sizes_panes:
                    self.used(other)

    def fit(self, viewpoint: Viewpoint, session: Session, inside: Rect) -> None:
        """Size the session for a client that shows it in `inside`, if that client may."""
        attached, record = self._tabs.attached, session.record
        owner = self._sized_by.get(session.id)
        if viewpoint is self.desk:
            used_since = attached[attached.index(viewpoint) + 1 :]
            may = not (owner in used_since and self._shows(owner, session))
        elif owner is viewpoint:
            may = True
        else:
            grows = inside.width >= record.columns and inside.height >= record.lines
            others = (one for one in attached if one is not viewpoint and one.sizes_panes)
            may = grows and not any(self._shows(one, session) for one in others)
        if may and inside.width > 0 and inside.height > 0 and session.id not in self._sized_afar:
            self._sized_by[session.id] = viewpoint
            self._deck.sessions.resize(session, inside.width, inside.height)

    def fit_afar(
        self, viewer: object, session: Session, size: tuple[int, int], typed: bool
    ) -> None:
        if typed:
            self._sized_afar[session.id] = viewer
        shown_here = any(
            one.sizes_panes and self._shows(one, session) for one in self._tabs.attached
        )
        if self._sized_afar.get(session.id, None if shown_here else viewer) is viewer:
            self._deck.sessions.resize(session, *size)

    def left_afar(self, viewer: object, session: Session) -> None:
        if self._sized_afar.get(session.id) is viewer:
            del self._sized_afar[session.id]
            self._tabs.changed()

    def _seat(self, viewpoint: Viewpoint) -> None:
        if self.desk and _is_small(self.desk):
            self._sized_by.clear()  # It was the desk only for want of a larger screen.
        self.desk = viewpoint
        for one in self._tabs.attached:
            self.look(one)
        self._tabs.had_desk |= not _is_small(viewpoint)
        self._tabs.changed()

    def _shows(self, viewpoint: Viewpoint | None, session: Session) -> bool:
        if viewpoint is None or viewpoint.area is None:
            return False
        return session.id in self._tabs.shown(viewpoint, viewpoint.area)


def _covers(size: tuple[int, int], other: tuple[int, int]) -> bool:
    return size[0] >= other[0] and size[1] >= other[1]


def _is_small(viewpoint: Viewpoint) -> bool:
    return not _covers(viewpoint.screen, _LEAST_DESK)
