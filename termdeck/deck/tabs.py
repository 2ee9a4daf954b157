"""The tabs, which all clients share, and where each client is looking."""

from collections.abc import Callable, Iterator
from dataclasses import field, replace
from typing import Any

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.deck import tiling
from termdeck.deck.tiling import Node, Rect, Side, Split

PANES_PER_TAB = 64


@dataclass(eq=False)
class Tab:
    root: Node
    name: str = ""
    """Empty until the user names it."""
    project: str = ""
    """That of the pane which opened it. Read it through `Tabs.home`."""
    topic: str | None = None
    """What tells it from its project's other tabs; None until `TabNames` has settled that."""
    quotes: str = ""
    """The session whose first prompt gave the topic."""

    @property
    def panes(self) -> list[str]:
        return tiling.panes(self.root)


@dataclass(eq=False)
class Viewpoint:
    """One client's focus. Its tab is the one that holds the pane it used last."""

    recent: list[str] = field(default_factory=list)
    zoomed: str | None = None
    area: Rect | None = None
    """Where the client shows panes; None while there is no client."""
    screen: tuple[int, int] = (0, 0)
    """The columns and lines of the client's terminal."""
    one_at_a_time: bool = False
    """It is a small screen that looks at a larger one's panes, and so shows one at a time."""
    sizes_panes: bool = True
    """False for a read-only client."""
    looking: bool = False
    """Someone can see the focused pane: its client's window is in front, and no view covers it."""
    one_project: bool = False
    """It shows only the project of the pane that has the focus."""
    afar: bool = False
    """It stands for a caller on another machine, who arranges the panes there and not here."""

    def copy(self) -> "Viewpoint":
        return replace(self, recent=list(self.recent), one_at_a_time=False)


class Tabs:
    def __init__(self, changed: Callable[[tuple[str, ...]], None]) -> None:
        self._tabs: list[Tab] = []
        self._changed = changed
        self.viewpoint = Viewpoint()
        """That of the client last typed in. Commands from a shell act on it."""
        self.attached: list[Viewpoint] = []
        """From the client typed in longest ago to the one typed in last."""
        self.project_of: Callable[[str], str] = lambda _pane: ""
        self.had_desk = False
        """A client that is not small has sized the panes."""

    def changed(self, *panes: str) -> None:
        """`panes` have just been added or removed."""
        for tab in self._tabs:
            tab.project = self.home(tab)
        self._changed(panes)

    def __iter__(self) -> Iterator[Tab]:
        return iter(self._tabs)

    def __len__(self) -> int:
        return len(self._tabs)

    def numbered(self, number: int) -> Tab:
        if not 1 <= number <= len(self._tabs):
            raise TermdeckError(f"there is no tab {number}")
        return self._tabs[number - 1]

    def number(self, tab: Tab) -> int:
        return self._tabs.index(tab) + 1

    def holding(self, pane: str | None) -> Tab | None:
        for tab in self._tabs:  # Each key comes here several times, so no list is made.
            if pane == tab.root if isinstance(tab.root, str) else pane in tab.root.panes:
                return tab
        return None

    # --- Projects ---

    def home(self, tab: Tab) -> str:
        """The project that it belongs to. That lasts for as long as it has a pane there."""
        if tab.project and tab.project in map(self.project_of, tab.panes):
            return tab.project
        return next(filter(None, map(self.project_of, tab.panes)), tab.project)

    def project(self, viewpoint: Viewpoint) -> str:
        """The id of the one project that it shows; empty for all."""
        return self.project_of(self.focused(viewpoint) or "") if viewpoint.one_project else ""

    def within(self, viewpoint: Viewpoint) -> list[Tab]:
        """The tabs that it shows. They keep their numbers."""
        project = self.project(viewpoint)
        return [tab for tab in self._tabs if self.panes_of(tab, project)]

    def panes_of(self, tab: Tab, project: str) -> list[str]:
        """With no `project`, all of them."""
        return [pane for pane in tab.panes if not project or self.project_of(pane) == project]

    def panes_shown(self, viewpoint: Viewpoint, tab: Tab) -> list[str]:
        """Those that it would show there. A tab with nothing of its project is shown whole."""
        return self.panes_of(tab, self.project(viewpoint)) or tab.panes

    def tree(self, viewpoint: Viewpoint, tab: Tab) -> Node:
        """How it tiles the tab. `tiling.with_ratios` takes a change of sizes back to the tab."""
        if not viewpoint.one_project:
            return tab.root
        return tiling.only(tab.root, self.panes_shown(viewpoint, tab)) or tab.root

    # --- Focus ---

    def latest(self, viewpoint: Viewpoint, among: list[str]) -> str | None:
        """The pane in `among` that was used last, or else its first."""
        return next((p for p in viewpoint.recent if p in among), among[0] if among else None)

    def focused(self, viewpoint: Viewpoint) -> str | None:
        for pane in viewpoint.recent:
            if self.holding(pane):
                return pane
        return self._tabs[0].panes[0] if self._tabs else None

    def current(self, viewpoint: Viewpoint) -> Tab | None:
        return self.holding(self.focused(viewpoint))

    def focus(self, viewpoint: Viewpoint, pane: str | None) -> None:
        if pane is None:
            return
        # A pane that had the focus only for want of any other counts as used too.
        order = [pane, None if viewpoint.afar else self.focused(viewpoint), *viewpoint.recent]
        viewpoint.recent = [one for one in dict.fromkeys(order) if one]
        if viewpoint.zoomed != pane:
            viewpoint.zoomed = None
        self.changed()

    def shown(self, viewpoint: Viewpoint, area: Rect) -> dict[str, Rect]:
        tab = self.current(viewpoint)
        if tab is None:
            return {}
        focused = self.focused(viewpoint)
        if focused and (viewpoint.one_at_a_time or viewpoint.zoomed == focused):
            return {focused: area}
        return tiling.tile(self.tree(viewpoint, tab), area)

    # --- Changes ---

    def add(self, pane: str, beside: tuple[str, Side] | None = None) -> None:
        """Show `pane` by splitting another, or in a new tab."""
        tab = self.holding(beside[0]) if beside else None
        if beside and tab and len(tab.panes) < PANES_PER_TAB:
            tab.root = tiling.substitute(tab.root, {beside[0]: Split(beside[1], beside[0], pane)})
        else:
            self._tabs.append(Tab(pane))
        self.changed(pane)

    def remove(self, pane: str) -> None:
        tab = self.holding(pane)
        if tab is None:
            return
        rest = tiling.remove(tab.root, pane)
        for viewpoint in {self.viewpoint, *self.attached}:
            if self.focused(viewpoint) == pane:
                self.focus(viewpoint, self._successor(viewpoint, tab, pane))
            viewpoint.recent = [one for one in viewpoint.recent if one != pane]
        if rest is None:
            self._tabs.remove(tab)
        else:
            tab.root = rest
        self.changed(pane)

    def _successor(self, viewpoint: Viewpoint, tab: Tab, leaving: str) -> str | None:
        """Whoever was in the pane stays in the project that they show, and in the tab."""
        project = self.project(viewpoint)
        kin = [one for other in self for one in self.panes_of(other, project)] if project else []
        for panes in (self.panes_of(tab, project), kin, tab.panes):
            if others := [one for one in panes if one != leaving]:
                return self.latest(viewpoint, others)
        return None

    def relocate(self, pane: str, beside: tuple[str, Side] | None) -> None:
        """Take a pane to another tab, or a new one. Whoever is in it goes along."""
        inside = [one for one in {self.viewpoint, *self.attached} if self.focused(one) == pane]
        self.remove(pane)
        self.add(pane, beside)
        for viewpoint in inside:
            self.focus(viewpoint, pane)

    def move(self, tab: Tab, number: int) -> None:
        self.numbered(number)
        self._tabs.remove(tab)
        self._tabs.insert(number - 1, tab)
        self.changed()

    def swap(self, one: str, other: str) -> None:
        for tab in self._tabs:
            tab.root = tiling.substitute(tab.root, {one: other, other: one})
        self.changed()

    # --- Storage ---

    def document(self) -> dict[str, object]:
        return {
            "tabs": [vars(tab) | {"root": _stored(tab.root)} for tab in self._tabs],
            "recent": list(self.viewpoint.recent),
            "zoomed": self.viewpoint.zoomed,
            "one_project": self.viewpoint.one_project,
            "had_desk": self.had_desk,
        }

    def load(self, document: dict[str, Any]) -> None:
        self._tabs = [Tab(**tab | {"root": _node(tab["root"])}) for tab in document["tabs"]]
        self.had_desk = document.get("had_desk", False)
        self.viewpoint = Viewpoint(document["recent"], document["zoomed"])
        self.viewpoint.one_project = document.get("one_project", False)


def _stored(node: Node) -> object:
    if isinstance(node, str):
        return node
    first, second = _stored(node.first), _stored(node.second)
    return {"side": node.side, "first": first, "second": second, "ratio": node.ratio}


def _node(stored: Any) -> Node:
    if isinstance(stored, str):
        return stored
    return Split(stored["side"], _node(stored["first"]), _node(stored["second"]), stored["ratio"])
