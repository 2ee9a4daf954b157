"""Give a session a pane."""

from dataclasses import dataclass

from termdeck.deck import layout
from termdeck.deck.deck import Deck
from termdeck.deck.layout import Rect, Side
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session
from termdeck.deck.tabs import Viewpoint

UNSEEN_AREA = Rect(0, 0, 160, 48)
"""Stands for the screen while no client is attached."""


@dataclass(frozen=True)
class Placement:
    """With neither `split` nor `tab`: where there is most room in the tab, else a new tab."""

    split: Side | None = None
    tab: bool = False
    beside: str | None = None
    """The pane to start from; the focused one by default."""
    focus: bool = True


def place(deck: Deck, session: Session, viewpoint: Viewpoint, placement: Placement) -> None:
    tabs = deck.tabs
    anchor = placement.beside if tabs.holding(placement.beside) else tabs.focused(viewpoint)
    deck.part(Projects).notice(session.record)
    project = session.record.project
    if viewpoint.one_project and not placement.split and tabs.project_of(anchor or "") != project:
        kin = [one.id for one in deck.sessions if project and one.record.project == project]
        anchor = tabs.latest(viewpoint, [pane for pane in kin if tabs.holding(pane)])
    tab = tabs.holding(anchor)
    if placement.tab or tab is None or anchor is None:
        tabs.add(session.id)
    elif placement.split:
        tabs.add(session.id, (anchor, placement.split))
    else:
        rects = layout.tile(tab.root, viewpoint.area or UNSEEN_AREA)
        tabs.add(session.id, layout.roomiest_split(rects))
    if placement.focus:
        tabs.focus(viewpoint, session.id)


def size_for_pane(deck: Deck, session: Session, viewpoint: Viewpoint) -> None:
    """Size it as the client will, so that its program draws only once."""
    tab = deck.tabs.holding(session.id)
    if tab and viewpoint.area:
        inside = layout.tile(tab.root, viewpoint.area)[session.id].inside()
        deck.sessions.resize(session, max(1, inside.width), max(1, inside.height))
