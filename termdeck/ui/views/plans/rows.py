"""A list whose selection stays on the same thing while the rows move about."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from termdeck.terminal.events import Mouse
from termdeck.ui.text.spans import Line, fit, layered
from termdeck.ui.view import Handler


@dataclass(frozen=True)
class ListRow:
    draw: Callable[[int], Line]
    """Takes the width, and is called only for a row in sight."""
    key: str = ""
    """Empty for a heading, which cannot be selected."""
    actions: Callable[[], Mapping[str, Handler]] = field(default=dict)


def heading(*line: tuple[str, str]) -> ListRow:
    return ListRow(lambda _: list(line))


class RowList:
    def __init__(self, rows: Callable[[], Sequence[ListRow]], chosen: str = "") -> None:
        self._source, self.chosen = rows, chosen
        self._top, self._height = 0, 1
        self.refresh()

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def row(self) -> ListRow | None:
        return self._by_key.get(self.chosen) or next(iter(self._by_key.values()), None)

    def refresh(self) -> None:
        self._rows: Sequence[ListRow] = self._source()
        self._by_key: dict[str, ListRow] = {row.key: row for row in self._rows if row.key}
        if row := self.row:
            self.chosen = row.key

    def lines(self, width: int, height: int) -> list[Line]:
        self._height = max(1, height)
        at = next((n for n, row in enumerate(self._rows) if row.key and row.key == self.chosen), 0)
        with_headings = at
        while with_headings and not self._rows[with_headings - 1].key:
            with_headings -= 1
        top = min(self._top, with_headings, len(self._rows) - self._height)
        self._top = max(0, top, at - self._height + 1)
        lines = []
        for row in self._rows[self._top : self._top + max(0, height)]:
            line = fit(row.draw(max(1, width - 2)), width - 1)
            chosen = bool(row.key) and row.key == self.chosen
            lines.append(
                layered([("accent", "▌"), *line], "selected") if chosen else [("text", " "), *line]
            )
        return lines

    def handler(self, action: str) -> Handler | None:
        every = len(self._rows)
        steps = {"up": -1, "down": 1, "page-up": -self._height, "page-down": self._height}
        steps |= {"top": -every, "bottom": every}
        if action in steps:
            return partial(self._move, steps[action])
        row = self.row
        return row.actions().get(action) if row else None

    def choose(self, key: str) -> None:
        self.chosen = key

    def mouse(self, event: Mouse, first_line: int) -> None:
        """A click selects a row; a click on the selected one opens it."""
        y = event.y - first_line
        if event.action == "scroll" and event.button in (4, 5):
            self._move(1 if event.button == 5 else -1)
        elif event.action == "press" and 0 <= y < min(self._height, len(self._rows) - self._top):
            key = self._rows[self._top + y].key
            if key == self.chosen and (enter := self.handler("open")):
                enter()
            self.chosen = key or self.chosen

    def _move(self, step: int) -> None:
        if row := self.row:
            keys = list(self._by_key)
            self.chosen = keys[max(0, min(keys.index(row.key) + step, len(keys) - 1))]
