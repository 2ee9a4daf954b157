"""The rows of a terminal that are shown, and the cursor among them. Output does not move them."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from termdeck.terminal.emulator import Terminal
from termdeck.terminal.reflow import written_length
from termdeck.ui import terminal_text
from termdeck.ui.terminal_text import Position


class _Place(NamedTuple):
    """Where the cursor is, in terms that outlast a change of width, unlike a line's number."""

    columns: int
    text: str
    depth: float
    """From 0 at the oldest line to 1 at the newest."""
    y: int


class Viewport:
    def __init__(
        self,
        terminal: Terminal,
        size: tuple[int, int],
        spawn: Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]],
    ) -> None:
        self._terminal, self._spawn = terminal, spawn
        self.width, self.height = max(size[0], terminal.screen.columns), size[1]
        self.left = 0
        """The first cell that is shown, where another client has made the terminal wider."""
        self._place: _Place | None = None
        self._returning: asyncio.Task[None] | None = None
        cursor = terminal.screen.cursor
        self.top = terminal.top_line
        self.at: Position = (self.top + cursor.y, min(cursor.x, self.width - 1))
        self.column = self.at[1]
        """Going up and down returns to this column wherever a row is long enough."""
        self._hold(*self.at)

    @property
    def rows(self) -> range:
        return range(self.top, self.top + self.height)

    @property
    def is_scrolled(self) -> bool:
        """Of a terminal that is taller than the pane, the rows down to its cursor are the end."""
        terminal = self._terminal
        return self.top < terminal.top_line + max(0, terminal.screen.cursor.y + 1 - self.height)

    def go(self, line: int, x: int) -> None:
        """Put the cursor there, and scroll no more than it takes to show it."""
        self._hold(line, x)
        self.column = self.at[1]

    def jump(self, line: int, x: int) -> None:
        """Like `go`, but a place that was out of sight comes to the middle."""
        if line not in self.rows:
            self.top = line - self.height // 2
        self.go(line, x)

    def show(self, line: int, y: int) -> None:
        """Put the cursor on this row, and the row `y` rows from the top if it can be."""
        self.top = line - y
        self._hold(line, self.at[1])

    def to_row(self, line: int, beyond: int) -> None:
        """Keep to `column`, but go at most `beyond` cells past the row's last character."""
        self._hold(line, 0)
        row = self._terminal.line(self.at[0])
        length = len(row.cells) if row.wrapped else written_length(row.cells) + beyond
        self._hold(self.at[0], min(self.column, length - 1))

    def scroll(self, lines: int, carried: int, beyond: int) -> None:
        """The cursor goes `carried` rows along, and further if it would be out of sight."""
        self.top = min(max(self._terminal.first_line, self.top + lines), self._lowest_top())
        line = min(max(self.top, self.at[0] + carried), self.rows[-1])
        if line != self.at[0]:
            self.to_row(line, beyond)

    def fit(self, width: int, height: int) -> bool:
        """Call for each frame. True if the lines have reflowed, which voids every position."""
        terminal, place = self._terminal, self._place
        first, columns = terminal.first_line, terminal.screen.columns
        self.width, self.height = max(width, columns), height
        span = max(1, terminal_text.last_line(terminal) - first)
        reflowed = place is not None and place.columns != columns
        if place and reflowed:
            self.close()
            self._place = place._replace(columns=columns)
            self.show(first + round(place.depth * span), place.y)
            self._returning = self._spawn(self._return_to(place))
        self._hold(*self.at)
        if not self.left <= self.at[1] < self.left + width - 1:
            self.left = max(0, self.at[1] - width // 2)
        self.left = min(self.left, self.width - width)
        if self._returning is None or self._returning.done():
            line = self.at[0]
            text = terminal_text.line_text(terminal, terminal_text.whole_line(terminal, line))
            self._place = _Place(columns, text, (line - first) / span, line - self.top)
        return reflowed

    def close(self) -> None:
        if self._returning:
            self._returning.cancel()

    async def _return_to(self, place: _Place) -> None:
        line = await terminal_text.nearest_line(self._terminal, place.text, self.at[0])
        if line is not None:
            self.show(line, place.y)

    def _lowest_top(self) -> int:
        terminal = self._terminal
        return max(terminal.top_line, terminal_text.last_line(terminal) - self.height + 1)

    def _hold(self, line: int, x: int) -> None:
        terminal = self._terminal
        first = terminal.first_line
        line = min(max(first, line), terminal_text.last_line(terminal))
        cells = terminal.line(line).cells
        x = min(max(0, x), max(self.width - 1, len(cells)))
        self.at = (line, x - 1 if x < len(cells) and not cells[x] else x)
        self.top = max(first, min(max(self.top, line - self.height + 1), line, self._lowest_top()))
