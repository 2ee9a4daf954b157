"""The tabs, which all clients share, and where each client is looking."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from termdeck.core.errors import TermdeckError
from termdeck.deck import layout
from termdeck.deck.layout import Node, Rect, Side, Split

PANES_PER_TAB = 64


@dataclass(eq=False)
class Tab:
    root: Node
    name: str = ""
    """Empty until the user names it."""

    @property
    def panes(self) -> list[str]:
        return layout.panes(self.root)


@dataclass(eq=False)
class Viewpoint:
    """One client's focus. Its tab is the one that holds the pane it used last."""

    recent: list[str] = field(default_factory=list)
    zoomed: str | None = None
    area: Rect | None = None
    """Where the client shows panes; None while there is no client."""
    sizes_panes: bool = True
    """False for a read-only client."""
    looking: bool = False
    """Someone can see the focused pane: its client's window is in front, and no view covers it."""
    one_project: bool = False
    """It shows only the project of the pane that has the focus."""

    def copy(self) -> "Viewpoint":
        return replace(self, recent=list(self.recent))


class Tabs:
    def __init__(self, changed: Callable[[], None]) -> None:
        self._tabs: list[Tab] = []
        self.changed = changed
        self.viewpoint = Viewpoint()
        """That of the client last typed in. Commands from a shell act on it."""
        self.attached: list[Viewpoint] = []
        """From the client typed in longest ago to the one typed in last."""
        self.project_of: Callable[[str], str] = lambda _pane: ""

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
        return next((tab for tab in self._tabs if pane in tab.panes), None)

    def project(self, viewpoint: Viewpoint) -> str:
        """The id of the one project that it shows; empty for all."""
        return self.project_of(self.focused(viewpoint) or "") if viewpoint.one_project else ""

    def within(self, viewpoint: Viewpoint) -> list[Tab]:
        """The tabs that it shows. They keep their numbers."""
        project = self.project(viewpoint)
        return [t for t in self._tabs if not project or project in map(self.project_of, t.panes)]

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
        order = [pane, self.focused(viewpoint), *viewpoint.recent]
        viewpoint.recent = [one for one in dict.fromkeys(order) if one]
        if viewpoint.zoomed != pane:
            viewpoint.zoomed = None
        self.changed()

    def shown(self, viewpoint: Viewpoint, area: Rect) -> dict[str, Rect]:
        tab = self.current(viewpoint)
        if tab is None:
            return {}
        if viewpoint.zoomed and viewpoint.zoomed == self.focused(viewpoint):
            return {viewpoint.zoomed: area}
        return layout.tile(tab.root, area)

    # --- Changes ---

    def add(self, pane: str, beside: tuple[str, Side] | None = None) -> None:
        """Show `pane` by splitting another, or in a new tab."""
        tab = self.holding(beside[0]) if beside else None
        if beside and tab and len(tab.panes) < PANES_PER_TAB:
            tab.root = layout.substitute(tab.root, {beside[0]: Split(beside[1], beside[0], pane)})
        else:
            self._tabs.append(Tab(pane))
        self.changed()

    def remove(self, pane: str) -> None:
        tab = self.holding(pane)
        if tab is None:
            return
        rest = layout.remove(tab.root, pane)
        for viewpoint in {self.viewpoint, *self.attached}:
            # Whoever was in the pane stays in its tab.
            if rest and self.focused(viewpoint) == pane:
                self.focus(viewpoint, self.latest(viewpoint, layout.panes(rest)))
            viewpoint.recent = [one for one in viewpoint.recent if one != pane]
        if rest is None:
            self._tabs.remove(tab)
        else:
            tab.root = rest
        self.changed()

    def swap(self, one: str, other: str) -> None:
        for tab in self._tabs:
            tab.root = layout.substitute(tab.root, {one: other, other: one})
        self.changed()

    # --- Storage ---

    def document(self) -> dict[str, object]:
        return {
            "tabs": [asdict(tab) for tab in self._tabs],
            "recent": list(self.viewpoint.recent),
            "zoomed": self.viewpoint.zoomed,
            "one_project": self.viewpoint.one_project,
        }

    def load(self, document: dict[str, Any]) -> None:
        self._tabs = [Tab(_node(tab["root"]), tab["name"]) for tab in document["tabs"]]
        self.viewpoint = Viewpoint(document["recent"], document["zoomed"])
        self.viewpoint.one_project = document.get("one_project", False)


def _node(stored: Any) -> Node:
    if isinstance(stored, str):
        return stored
    return Split(stored["side"], _node(stored["first"]), _node(stored["second"]), stored["ratio"])
