"""A pane's scrollback: move, search, select and copy. It stays put while output arrives."""

import asyncio
import re
from functools import partial
from typing import NamedTuple

from termdeck.deck.session import Session
from termdeck.terminal.events import Key, Mouse, Paste
from termdeck.terminal.rows import Row, highlighted, make_row
from termdeck.ui import terminal_text
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, chord
from termdeck.ui.screen_part import Handler
from termdeck.ui.terminal_text import Position
from termdeck.ui.view import View
from termdeck.ui.views.dialog import Ask
from termdeck.ui.widgets.scrolling import WHEEL_LINES, wheel_step

_FAR = 1 << 30
_TEXT_KEYS_BY_MOUSE = ("search", "back")


class _Place(NamedTuple):
    """Where the cursor is, in terms that outlast a change of width, unlike a line's number."""

    columns: int
    text: str
    depth: float
    """From 0 at the oldest line to 1 at the newest."""
    y: int


class Scrollback(View):
    modes = ("scrollback",)

    def __init__(
        self, client: Client, session: Session, size: tuple[int, int], by_mouse: bool = False
    ) -> None:
        super().__init__(client)
        self._terminal = terminal = session.terminal
        self._width, self._height = size
        self.by_mouse = by_mouse
        """Opened with the mouse, it closes at the bottom, or when the user types."""
        self._place: _Place | None = None
        self._returning: asyncio.Task[None] | None = None
        cursor = terminal.screen.cursor
        self._at: Position = (terminal.top_line + cursor.y, min(cursor.x, self._width - 1))
        self._top = terminal.top_line
        self._anchor: Position | None = None
        self._whole_lines = False
        self._pattern: re.Pattern[str] | None = None
        self._go(*self._at)

    # --- Drawing ---

    def rows_of(self, width: int, height: int) -> list[Row]:
        self._width, self._height = width, height
        self._keep_place()
        numbers = range(self._top, self._top + height)
        rows = {number: self._terminal.line(number) for number in numbers}
        marked = [self._selection()] if self._anchor else []
        if self._pattern and not marked:
            around = range(self._top - 1, self._top + height + 1)
            lines = dict.fromkeys(
                terminal_text.whole_line(self._terminal, number) for number in around
            )
            marked = [
                m
                for one in lines
                for m in terminal_text.matches_in(self._terminal, one, self._pattern)
            ]
        for first, last in marked:
            for number in range(max(first[0], numbers.start), min(last[0] + 1, numbers.stop)):
                start = first[1] if number == first[0] else 0
                end = min(width, last[1] + 1 if number == last[0] else width)
                rows[number] = highlighted(rows[number], start, end)
        rows[self._top] = self._with_position(rows[self._top], width)
        self.cursor = (self._at[1], self._at[0] - self._top)
        return list(rows.values())

    def _with_position(self, row: Row, width: int) -> Row:
        terminal = self._terminal
        above = f" {terminal.top_line - self._top}/{terminal.top_line - terminal.first_line} "
        label, keep = self.client.styles.row([("match", above)]), max(0, width - len(above))
        cells = [*row.cells[: keep + 1], *" " * (keep + 1)]
        if not cells[keep]:
            cells[keep - 1] = " "
        styles = [*row.styles, *[""] * keep][:keep]
        return make_row([*cells[:keep], *label.cells], [*styles, *label.styles], False)

    # --- Moving ---

    def _keep_place(self) -> None:
        terminal, place = self._terminal, self._place
        first, columns = terminal.first_line, terminal.screen.columns
        span = max(1, terminal_text.last_line(terminal) - first)
        if place and place.columns != columns:
            self.closed()
            self._place, self._anchor = place._replace(columns=columns), None
            self._show(first + round(place.depth * span), place.y)
            self._returning = self.client.spawn(self._return_to(place))
        self._go(*self._at)
        if self._returning is None or self._returning.done():
            line = self._at[0]
            text = terminal_text.line_text(terminal, terminal_text.whole_line(terminal, line))
            self._place = _Place(columns, text, (line - first) / span, line - self._top)

    async def _return_to(self, place: _Place) -> None:
        if (
            line := await terminal_text.nearest_line(self._terminal, place.text, self._at[0])
        ) is not None:
            self._show(line, place.y)

    def closed(self) -> None:
        if self._returning:
            self._returning.cancel()

    def _show(self, line: int, y: int) -> None:
        self._top = line - y
        self._go(line, self._at[1])

    def _lowest_top(self) -> int:
        return max(
            self._terminal.top_line, terminal_text.last_line(self._terminal) - self._height + 1
        )

    def _go(self, line: int, x: int) -> None:
        first, last = self._terminal.first_line, terminal_text.last_line(self._terminal)
        line = min(max(first, line), last)
        self._at = (line, min(max(0, x), self._width - 1))
        self._top = max(
            first, min(max(self._top, line - self._height + 1), line, self._lowest_top())
        )

    def _step(self, lines: int, cells: int) -> None:
        line, x = self._at
        row = self._terminal.line(line).cells
        onto_right_half = cells and 0 <= x + cells < len(row) and not row[x + cells]
        self._go(line + lines, x + cells * (2 if onto_right_half else 1))

    def _scroll(self, lines: int) -> None:
        self._top = min(max(self._terminal.first_line, self._top + lines), self._lowest_top())
        self._go(
            min(max(self._top, self._at[0] + lines), self._top + self._height - 1), self._at[1]
        )

    def _to_word(self, pattern: str, step: int) -> None:
        line, x = self._at
        while abs(line - self._at[0]) < self._height:
            text = "".join(cell[:1] or "_" for cell in self._terminal.line(line).cells)
            stops = [m.start() for m in re.finditer(pattern, text) if (m.start() - x) * step > 0]
            if stops:
                self._go(line, stops[0 if step > 0 else -1])
                return
            line, x = line + step, -step * _FAR

    def handler(self, action: str) -> Handler | None:
        page, (line, _) = max(1, self._height - 1), self._at
        moves: dict[str, Handler] = {
            "up": partial(self._step, -1, 0),
            "down": partial(self._step, 1, 0),
            "left": partial(self._step, 0, -1),
            "right": partial(self._step, 0, 1),
            "page-up": partial(self._scroll, -page),
            "page-down": partial(self._scroll, page),
            "half-up": partial(self._scroll, -page // 2),
            "half-down": partial(self._scroll, page // 2),
            "top": partial(self._go, -_FAR, 0),
            "bottom": partial(self._go, line + _FAR, 0),
            "line-start": partial(self._go, line, 0),
            "line-end": self._to_line_end,
            "next-word": partial(self._to_word, r"(?<!\S)\S", 1),
            "previous-word": partial(self._to_word, r"(?<!\S)\S", -1),
            "word-end": partial(self._to_word, r"\S(?!\S)", 1),
            "select": partial(self._select, False),
            "select-lines": partial(self._select, True),
        }
        if self._pattern:
            moves |= {
                "next-match": partial(self._find, True),
                "previous-match": partial(self._find, False),
            }
        return moves.get(action) or super().handler(action)

    def _to_line_end(self) -> None:
        cells = self._terminal.line(self._at[0]).cells
        self._go(self._at[0], max((x for x, cell in enumerate(cells) if cell.strip()), default=0))

    def press(self, key: Key) -> None:
        action = self.client.keymap.action("scrollback", key.name)
        if not self.by_mouse or action in _TEXT_KEYS_BY_MOUSE:
            super().press(key)
        elif key.text or action is None:
            # Letters go to the program even if bound here, or `git` would lose its g.
            self.close()
            self.client.send_input(key)
        elif action == "copy":
            self.close()  # An Enter could answer a question that is out of sight.
        else:
            super().press(key)

    def pasted(self, paste: Paste) -> None:
        self.close()
        self.client.paste(paste)

    def hints(self) -> list[Hint]:
        hints = super().hints()
        if not self.by_mouse:
            return hints
        bindings = self.client.keymap.modes["scrollback"].bindings
        working = [one.hint for one in bindings if one.action in _TEXT_KEYS_BY_MOUSE]
        keys = chord(self.client.keymap, "scrollback")
        hints = [one for one in hints if one[1] in working]
        return [(keys, "select by key"), *hints] if keys else hints

    def help_hint(self) -> Hint | None:
        return None if self.by_mouse else super().help_hint()

    def mouse(self, event: Mouse) -> None:
        if step := wheel_step(event):
            self._scroll(step * WHEEL_LINES)
            if self.by_mouse and self._top >= self._terminal.top_line and not self._anchor:
                self.close()
        elif event.action == "press":
            self._go(self._top + event.y, event.x)
            self._anchor, self._whole_lines = None, False
        elif event.action == "drag":
            self._anchor = self._anchor or self._at
            self._go(self._top + min(max(-1, event.y), self._height), event.x)
        elif event.action == "release" and self._anchor:
            self.client.spawn(self._copy(stay=self._top < self._terminal.top_line))
        elif event.action == "release" and self.by_mouse and self._top >= self._terminal.top_line:
            self.close()

    # --- Selecting and searching ---

    def _select(self, whole_lines: bool) -> None:
        dropping = self._anchor and self._whole_lines == whole_lines
        self._anchor, self._whole_lines = (
            None if dropping else self._anchor or self._at,
            whole_lines,
        )

    def double_click(self, event: Mouse) -> None:
        """Select a word. Letting go of the button then copies it."""
        if word := terminal_text.word_at(self._terminal, (self._top + event.y, event.x)):
            self._anchor, self._whole_lines = word.first, False
            self._go(*word.last)

    def _selection(self) -> tuple[Position, Position]:
        first, last = sorted((self._anchor or self._at, self._at))
        if self._whole_lines or self._anchor is None:
            above, below = (
                terminal_text.whole_line(self._terminal, end[0]) for end in (first, last)
            )
            return (above.start, 0), (below.stop - 1, _FAR)
        return first, last

    async def _copy(self, stay: bool) -> None:
        self.client.copy(await terminal_text.text_between(self._terminal, *self._selection()))
        self._anchor = None
        if not stay:
            self.close()

    async def selected_text(self) -> str:
        if not self._anchor:
            return ""
        return await terminal_text.text_between(self._terminal, *self._selection())

    def on_copy(self) -> None:
        self.client.spawn(self._copy(stay=False))

    def on_search(self) -> None:
        self.client.open(Ask(self.client, "Search the scrollback", self._search))

    def _search(self, query: str) -> None:
        self.by_mouse = False
        self._pattern = terminal_text.pattern_for(query) if query else self._pattern
        self._find(older=True)

    def _find(self, older: bool) -> None:
        async def find(pattern: re.Pattern[str]) -> None:
            match = await terminal_text.search(self._terminal, pattern, self._at, older)
            if match is None:
                self.client.say("not found in this pane's scrollback", error=True)
                return
            if not self._top < match.first[0] < self._top + self._height:
                self._scroll(match.first[0] - self._height // 2 - self._top)
            self._go(*match.first)

        if self._pattern:
            self.client.spawn(find(self._pattern))

    def on_back(self) -> None:
        if self._anchor:
            self._anchor = None
        else:
            self.close()
