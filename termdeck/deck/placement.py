"""Give a session a pane."""

from termdeck.core.dataclass import dataclass
from termdeck.deck import tiling
from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session
from termdeck.deck.sizing import UNSEEN_AREA, Sizing
from termdeck.deck.tab_names import TabNames
from termdeck.deck.tabs import Tab, Viewpoint
from termdeck.deck.tiling import Side


@dataclass(frozen=True)
class Placement:
    """With neither `split` nor `tab`: in a tab of its project that has room, else a new tab."""

    split: Side | None = None
    tab: bool = False
    beside: str | None = None
    """The pane to start from; the focused one by default."""
    focus: bool = True
    prompt: str = ""
    """The session's first prompt, which a new tab is called after."""


@dataclass(frozen=True)
class Placed:
    session: Session
    viewpoint: Viewpoint
    placement: Placement


def place(deck: Deck, session: Session, viewpoint: Viewpoint, placement: Placement) -> None:
    tabs = deck.tabs
    anchor = placement.beside if tabs.holding(placement.beside) else tabs.focused(viewpoint)
    if not session.machine:
        deck.part(Projects).notice(session.record)
    if placement.tab or anchor is None:
        tabs.add(session.id)
    elif placement.split and not viewpoint.afar:
        tabs.add(session.id, (anchor, placement.split))
    else:
        area = (deck.part(Sizing).desk or viewpoint).area or UNSEEN_AREA
        own = _own_tabs(deck, session, viewpoint, anchor, anchor == placement.beside)
        splits = (tiling.roomiest_split(tiling.tile(tab.root, area)) for tab in own)
        tabs.add(session.id, next(filter(None, splits), None))
    deck.part(TabNames).settle(placement.prompt)
    if placement.focus:
        tabs.focus(viewpoint, session.id)
    deck.events.emit(Placed(session, viewpoint, placement))


def _own_tabs(
    deck: Deck, session: Session, viewpoint: Viewpoint, anchor: str, chosen: bool
) -> list[Tab]:
    """Of its project's tabs, the one that was used last and the last in the bar."""
    tabs, record = deck.tabs, session.record
    belongs_beside = chosen and (record.worker or tabs.project_of(anchor) == record.project)
    if belongs_beside or not record.project:
        return [*filter(None, [tabs.holding(anchor)])]
    own = [tab for tab in tabs if tabs.home(tab) == record.project]
    if not record.worker:
        own = [tab for tab in own if not _is_for_workers(deck, tab)]
    latest = tabs.latest(viewpoint, [pane for tab in own for pane in tab.panes])
    return [*filter(None, [tabs.holding(latest)]), *own[-1:]]


def _is_for_workers(deck: Deck, tab: Tab) -> bool:
    """Such a tab, as a run's or a landing's, is meant to close when that work ends."""
    return all(deck.sessions.everywhere[pane].record.worker for pane in tab.panes)


def size_for_pane(deck: Deck, session: Session, viewpoint: Viewpoint) -> None:
    """Size it as the client will, so that its program draws only once."""
    tab, sizer = deck.tabs.holding(session.id), deck.part(Sizing).desk or viewpoint
    if tab and sizer.area:
        rects = tiling.tile(tab.root, sizer.area) | deck.tabs.shown(sizer, sizer.area)
        inside = rects[session.id].inside()
        deck.sessions.resize(session, max(1, inside.width), max(1, inside.height))
