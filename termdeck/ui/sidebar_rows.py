"""Share the sidebar's rows among its panels: requests first, and history last."""

from collections.abc import Container, Iterable, Mapping, Sequence

from termdeck.ui.panel import Item, Panel, Rank

Selection = tuple[Panel, Item]

_FIRST_FEW = 3


class RowShares:
    """An item has one row until it is given all of its own, and then it is in `whole`."""

    def __init__(
        self,
        panels: Mapping[Panel, Sequence[Item]],
        room: int,
        selected: Selection | None,
        folded: Container[Panel],
        opened: Iterable[Panel],
    ) -> None:
        """The user has `folded` some panels, and has `opened` some that had no rows."""
        self.rows = dict.fromkeys(panels, 0)
        self.whole: set[tuple[Panel, str]] = set()
        self.left = max(0, room)
        self._listed = dict.fromkeys(panels, 0)
        """How many of a panel's items have a row."""

        in_use = selected and selected[0]
        shown = {p: items for p, items in panels.items() if p not in folded or p is in_use}
        requests = _ranked(panels, Rank.REQUEST)
        self._list({panel: len(items) for panel, items in requests.items()})
        if selected:
            panel, item = selected
            is_request = item.rank is Rank.REQUEST
            self._list({} if is_request else {panel: self._listed[panel] + 1})
            self._expand(panel, [item])
        # Every request has its row by now, so the panel that the user is in may have most others.
        if selected and selected[1].rank is not Rank.REQUEST:
            self._list_more(selected[0], panels, self.left * 2 // 3)
        for panel, items in requests.items():
            self._expand(panel, items[:1])
        for panel in (one for one in opened if one in shown and one is not in_use):
            self._list_more(panel, panels, self.left // 2)
        for panel, items in requests.items():
            for item in items:
                self._expand(panel, [item])
        present = _ranked(shown, Rank.PRESENT)
        wanted = {p: len(requests.get(p, ())) + len(items) for p, items in present.items()}
        self._list({p: min(count, self._listed[p] + _FIRST_FEW) for p, count in wanted.items()})
        for panel, items in present.items():
            self._expand(panel, [item for item in items if item.current])
        self._list(wanted)
        for panel, items in reversed(present.items()):
            self._expand(panel, items)
        self.is_short = any(
            (panel, item.key) not in self.whole
            for panel, items in (*requests.items(), *present.items())
            for item in items
        )
        """Whether any item that is not history has fewer rows than it wants."""
        self._list({panel: len(items) for panel, items in shown.items()})
        for panel, items in _ranked(shown, Rank.HISTORY).items():
            self._expand(panel, items)

    def height(self, panel: Panel, item: Item) -> int:
        return item.height if (panel, item.key) in self.whole else 1

    def _list(self, wanted: Mapping[Panel, int]) -> None:
        """Deal out rows in turn, until each panel has one for so many items."""
        while self.left and (short := [p for p in wanted if self._listed[p] < wanted[p]]):
            for panel in short[: self.left]:
                self._listed[panel] += 1
                self.rows[panel] += 1
                self.left -= 1

    def _list_more(self, panel: Panel, panels: Mapping[Panel, Sequence[Item]], rows: int) -> None:
        self._list({panel: min(len(panels[panel]), self._listed[panel] + max(_FIRST_FEW, rows))})

    def _expand(self, panel: Panel, items: Iterable[Item]) -> None:
        for item in items if self.rows[panel] else ():
            if (panel, item.key) not in self.whole:
                if item.height - 1 > self.left:
                    return
                self.whole.add((panel, item.key))
                self.rows[panel] += item.height - 1
                self.left -= item.height - 1


def _ranked(panels: Mapping[Panel, Sequence[Item]], rank: Rank) -> dict[Panel, list[Item]]:
    found = {panel: [one for one in items if one.rank is rank] for panel, items in panels.items()}
    return {panel: items for panel, items in found.items() if items}
