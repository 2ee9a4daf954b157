import asyncio
from collections.abc import Sequence
from typing import Literal, TypeVar

from termdeck.commands.approving import calling_agent
from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.text import one_line
from termdeck.deck import lifecycle, tiling
from termdeck.deck.hangup import what_lives_on
from termdeck.deck.session import Session
from termdeck.deck.sessions import NAME_LIMIT
from termdeck.deck.sizing import UNSEEN_AREA
from termdeck.deck.snapshots import Snapshots
from termdeck.deck.tab_names import TabNames
from termdeck.deck.tabs import Tab
from termdeck.deck.tiling import Arrangement, Direction, Split
from termdeck.watch.synchronized import SynchronizedInput

T = TypeVar("T")
_STEPS = {"next": 1, "previous": -1}


def _pane(context: Context, session: str | None = None) -> tuple[str, Tab]:
    deck = context.deck
    pane = deck.sessions.with_pane(session).id if session else deck.tabs.focused(context.viewpoint)
    tab = deck.tabs.holding(pane)
    if pane is None or tab is None:
        raise TermdeckError("there is no pane; start a session first")
    return pane, tab


def _tab(context: Context, number: int | None) -> Tab:
    return _pane(context)[1] if number is None else context.deck.tabs.numbered(number)


def _meant(context: Context, number: int | None) -> list[str]:
    """A tab's panes. Unless it is given by its number, not those of projects that are hidden."""
    tab = _tab(context, number)
    return context.deck.tabs.panes_shown(context.viewpoint, tab) if number is None else tab.panes


def _beside(items: Sequence[T], item: T, which: str) -> T:
    return items[(items.index(item) + _STEPS[which]) % len(items)]


async def focus(context: Context, session: str) -> None:
    context.deck.tabs.focus(context.viewpoint, context.deck.sessions.with_pane(session).id)


async def pane_focus(
    context: Context, which: Direction | Literal["next", "previous", "last"]
) -> None:
    tabs, viewpoint = context.deck.tabs, context.viewpoint
    pane, tab = _pane(context)
    panes = tabs.panes_shown(viewpoint, tab)
    if which == "next" or which == "previous":
        candidates = [_beside(panes, pane, which)]
    elif which == "last":
        candidates = [other for other in panes if other != pane]
    else:
        rects = tiling.tile(tabs.tree(viewpoint, tab), viewpoint.area or UNSEEN_AREA)
        candidates = tiling.neighbours(rects, pane, which)
        if not candidates and context.deck.settings.keymap.wrap:
            candidates = tiling.opposite(rects, pane, which)
    tabs.focus(viewpoint, tabs.latest(viewpoint, candidates))


async def pane_zoom(context: Context, session: str | None) -> None:
    pane, viewpoint = _pane(context, session)[0], context.viewpoint
    viewpoint.zoomed = None if viewpoint.zoomed == pane else pane
    context.deck.tabs.focus(viewpoint, pane)


async def pane_resize(
    context: Context, direction: Direction, cells: int | None, session: str | None
) -> None:
    pane, tab = _pane(context, session)
    area = context.viewpoint.area or UNSEEN_AREA
    tree = tab.root if session else context.deck.tabs.tree(context.viewpoint, tab)
    resized = tiling.resize(tree, area, pane, direction, 2 if cells is None else cells)
    tab.root = tiling.with_ratios(tab.root, resized)
    context.viewpoint.zoomed = None
    context.deck.tabs.changed()


async def pane_swap(context: Context, other: str, session: str | None) -> None:
    pane, tab = _pane(context, session)
    panes = tab.panes if session else _meant(context, None)
    partner = _beside(panes, pane, other) if other in _STEPS else _pane(context, other)[0]
    context.deck.tabs.swap(pane, partner)


async def pane_move(context: Context, tab: int | None, session: str | None) -> None:
    tabs, viewpoint = context.deck.tabs, context.viewpoint
    pane, source = _pane(context, session)
    target = None if tab is None else tabs.numbered(tab)
    if target is source or (target is None and source.root == pane):
        return
    if target is None:
        tabs.relocate(pane, None)
    else:
        rects = tiling.tile(target.root, viewpoint.area or UNSEEN_AREA)
        tabs.relocate(pane, tiling.roomiest_split(rects) or (target.panes[-1], "down"))
    context.deck.part(TabNames).settle()


async def pane_clear(context: Context, session: str | None) -> None:
    deck = context.deck
    found = deck.sessions.everywhere[_pane(context, session)[0]]
    if found.machine:
        await _there(context, "pane clear", found)
        return
    await found.restored.wait()
    found.terminal.clear_history()
    deck.sessions.screen_changed(found)
    # Or the next server would replay the lines from the log.
    await deck.part(Snapshots).save(found, again=True)


async def tab_list(context: Context) -> list[dict[str, object]]:
    tabs = context.deck.tabs
    current = tabs.current(context.viewpoint)
    return [
        {
            "number": number,
            "name": tab.name,
            "label": context.deck.part(TabNames).of(tab).text,
            "project": tabs.home(tab) or None,
            "sessions": tab.panes,
            "current": tab is current,
        }
        for number, tab in enumerate(tabs, 1)
    ]


async def tab_focus(context: Context, which: str) -> None:
    tabs, viewpoint = context.deck.tabs, context.viewpoint
    current = _pane(context)[1]
    if which in _STEPS:
        targets = [_beside(tabs.within(viewpoint), current, which)]
    elif which == "last":
        targets = [tab for tab in tabs.within(viewpoint) if tab is not current]
    elif which.isdecimal():
        targets = [tabs.numbered(int(which[:9]))]
    else:
        raise UsageError("give a tab's number, `next`, `previous` or `last`")
    candidates = [pane for tab in targets for pane in tabs.panes_shown(viewpoint, tab)]
    tabs.focus(viewpoint, tabs.latest(viewpoint, candidates))


async def tab_move(context: Context, to: str, tab: int | None) -> None:
    tabs, moved = context.deck.tabs, _tab(context, tab)
    if to in ("left", "right"):
        shown = tabs.within(context.viewpoint) if tab is None else list(tabs)
        place = shown.index(moved) + (-1 if to == "left" else 1)
        if 0 <= place < len(shown):
            tabs.move(moved, tabs.number(shown[place]))
    elif to.isdecimal():
        tabs.move(moved, int(to[:9]))
    else:
        raise UsageError("give the tab's new number, `left` or `right`")


async def tab_rename(context: Context, name: str, tab: int | None) -> None:
    _tab(context, tab).name = one_line(name, NAME_LIMIT)
    context.deck.tabs.changed()


async def tab_even(context: Context, how: Arrangement | None, tab: int | None) -> None:
    found = _tab(context, tab)
    ways: tuple[Arrangement, ...] = (how,) if how else ("grid", "columns", "rows")
    panes = _meant(context, tab)
    roots = list(dict.fromkeys(tiling.arrange(panes, way) for way in ways))
    before = tiling.only(found.root, panes)
    root = _beside(roots, before, "next") if before and before in roots else roots[0]
    hidden = tiling.only(found.root, {*found.panes} - {*panes})
    found.root = Split("right", root, hidden, len(panes) / len(found.panes)) if hidden else root
    context.viewpoint.zoomed = None
    context.deck.tabs.changed()


async def tab_rotate(context: Context, tab: int | None) -> None:
    found, panes = _tab(context, tab), _meant(context, tab)
    found.root = tiling.substitute(found.root, dict(zip(panes, panes[1:] + panes[:1], strict=True)))
    context.deck.tabs.changed()


async def tab_sync(context: Context, how: str | None, tab: int | None) -> str:
    synchronized, found = context.deck.part(SynchronizedInput), _tab(context, tab)
    on = how == "on" if how else found not in synchronized.tabs
    if on and (caller := calling_agent(context)):
        raise TermdeckError(f"{caller} is an agent's pane; only the user shares their keys")
    synchronized.switch(found, on)
    return "on" if on else "off"


async def tab_close(context: Context, tab: int | None) -> None:
    deck = context.deck
    sessions = [deck.sessions.everywhere[pane] for pane in _meant(context, tab)]
    if why := next(filter(None, (one.offline for one in sessions)), ""):
        raise TermdeckError(f"{why}; nothing was closed")
    closing = (
        _there(context, "close", one) if one.machine else lifecycle.close(deck, one)
        for one in sessions
    )
    await asyncio.shield(asyncio.gather(*closing))
    if left := await what_lives_on(deck, [one.record for one in sessions if not one.machine]):
        context.notice(left)


async def _there(context: Context, command: str, mirror: Session) -> None:
    from termdeck.commands.forwarding import run_on
    from termdeck.commands.registry import Registry

    await run_on(mirror.machine, Registry()[command], context, {"session": mirror.id_there})
