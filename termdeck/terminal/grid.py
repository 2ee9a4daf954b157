"""pyte's screen with faster storage: the cells, the cursor, and what moves them.

Every method that touches cells is overridden, since pyte keeps a dict entry for each cell, and this
keeps a list for each row. A method that only moves the cursor is pyte's, unless a comment below
says why not. `screen.py` adds modes, the second screen and what a program can ask.

While a wrap is pending, the cursor's `x` equals `columns`.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import pyte
from pyte.screens import Cursor, Margins

from termdeck.terminal import modes
from termdeck.terminal.history import ScrollbackHistory
from termdeck.terminal.rows import BLANK, Line, Row, filled_row
from termdeck.terminal.style import erased
from termdeck.terminal.widths import char_width, joined, joins, short_to_cells, to_cells

_SHORT_TEXT = 240


class Grid(pyte.Screen):
    def __init__(self, columns: int, lines: int, history: ScrollbackHistory) -> None:
        self.columns, self.lines = columns, lines
        self.history = history
        self.grid = [Line() for _ in range(lines)]
        # The cursor as parsed so far. pyte's name, `cursor`, catches up first, which takes time.
        self.at = Cursor(0, 0)
        # The style of the next text; see `style.py`.
        self.pen = ""
        self.top, self.bottom = 0, lines - 1
        self.mode = set(modes.DEFAULT)
        self.tabstops = set(range(8, columns, 8))
        self.alternate = False
        self.translation: str | None = None
        # True while neither insert mode nor a line-drawing set is on, so that text goes into its
        # cells as it is.
        self.writes_in_place = True
        # How many rows at the top jump-scroll has already put in the scrollback. They must not be
        # put there again as they scroll off.
        self.rows_sent_ahead = 0
        # Parses the output that has been put off. Whatever shows the screen calls it first.
        self.catch_up: Callable[[], None] = lambda: None

    def frozen(self) -> list[Row]:
        # Reading `row` first saves a call for each line that has not changed.
        return [line.row or line.freeze() for line in self.grid]

    def holds(self, char: str) -> bool:
        return any(char in row.text for row in self.frozen())

    def blank_row(self) -> Row:
        style = self.pen and erased(self.pen)
        return filled_row(" ", style, self.columns) if style else BLANK

    def _fill(self, rows: range, row: Row) -> None:
        grid = self.grid
        for y in rows:
            if grid[y].row is not row:
                grid[y] = Line(row)

    # Text

    def draw(self, data: str) -> None:
        cells: Sequence[str] = data
        if not self.writes_in_place:
            self._draw_in_special_mode(data)
            return
        if not data.isascii():
            if data[0] >= "\x80" and self.at.x:
                data = self._join_leading(data)
            cells = short_to_cells(data) if len(data) < _SHORT_TEXT else to_cells(data)
            if not cells:
                return
        at = self.at
        x = at.x
        count = len(cells)
        if x + count > self.columns:
            if modes.AUTOWRAP in self.mode:
                self._draw_wrapping(cells, self.pen)
            else:
                self._draw_in_special_mode(data)
            return
        line = self.grid[at.y]
        # Nearly all text ends up here, so the usual cases of `Line.write` are inlined.
        old, end = line.cells, x + count
        gap = x - len(old)
        if gap >= 0:
            if gap:
                old += " " * gap
                line.styles += [""] * gap
            old += cells
            line.styles += [self.pen] * count
        # An empty cell is a wide character's right half, and neither end may fall on one.
        elif old[x] and (gap + count >= 0 or old[end]):
            old[x:end] = cells
            line.styles[x:end] = [self.pen] * count
        else:
            line.write(x, cells, self.pen)
        line.row = None
        at.x = end

    def _cell_before(self) -> tuple[int, str]:
        cells = self.grid[self.at.y].cells
        x = self.at.x - 1
        if x >= len(cells):
            return x, " "
        return (x, cells[x]) if cells[x] else (x - 1, cells[x - 1])

    def _join_leading(self, text: str) -> str:
        """Put what belongs in the cell before the cursor there, and return the rest."""
        at = self.at
        for index, char in enumerate(text):
            if char_width(char) < 0:
                continue
            if not at.x:
                return text[index:]
            x, cell = self._cell_before()
            if not joins(cell, char):
                return text[index:]
            cluster, wide = joined(cell, char)
            line = self.grid[at.y]
            if x >= len(line.cells):
                line.split_at(x + 1)
            if wide and line.cells[x + 1 : x + 2] != [""]:
                at.x = x
                self._draw_wrapping((cluster, ""), line.styles[x])
            else:
                line.cells[x] = cluster
                line.row = None
        return ""

    def _draw_wrapping(self, cells: Sequence[str], style: str) -> None:
        at, columns = self.at, self.columns
        start, total = 0, len(cells)
        while True:
            end = min(total, start + columns - at.x)
            if end < total and not cells[end]:
                end += -1 if columns > 1 else 1
            line = self.grid[at.y]
            if end > start:
                line.write(at.x, cells[start:end], style)
                at.x = min(columns, at.x + end - start)
            if end == total:
                return
            if modes.AUTOWRAP not in self.mode:
                if cells[-1]:
                    line.write(columns - 1, cells[-1:], style)
                    at.x = columns
                return
            if at.x < columns:
                # A wide character did not fit. The row stays short, so reflow adds no space.
                line.split_at(at.x)
                line.cut(at.x)
            line.set_wrapped(True)
            at.x, start = 0, end
            self.index()

    def _draw_in_special_mode(self, text: str) -> None:
        if self.translation:
            text = "".join([self.translation[ord(c)] if "_" <= c <= "~" else c for c in text])
        inserting = modes.INSERT in self.mode
        if text.isascii() and not inserting:
            self._draw_wrapping(text, self.pen)
            return
        at = self.at
        for char in text:
            if char >= "\x80" and not self._join_leading(char):
                continue
            if not (cells := short_to_cells(char)):
                continue
            if inserting:
                if at.x + len(cells) > self.columns and at.x and modes.AUTOWRAP in self.mode:
                    self.grid[at.y].set_wrapped(True)
                    at.x = 0
                    self.index()
                if at.x < self.columns:
                    self.grid[at.y].insert(at.x, len(cells), "", self.columns)
            self._draw_wrapping(cells, self.pen)

    def repeat(self, count: int | None = None) -> None:
        """REP. It repeats for a row's width at most, so that a huge count costs nothing."""
        if self.at.x:
            self.draw(self._cell_before()[1] * min(count or 1, self.columns))

    def alignment_display(self) -> None:
        self._fill(range(self.lines), filled_row("E", "", self.columns))
        self.cursor_position()

    # Scrolling

    def _shift_up(self, top: int, count: int, keep: bool) -> None:
        grid = self.grid
        for _ in range(count):
            line = grid.pop(top)
            grid.insert(self.bottom, Line(self.blank_row()))
            if self.rows_sent_ahead:
                self.rows_sent_ahead -= 1
            elif keep:
                self.history.push(line.row or line.freeze())

    def _shift_down(self, top: int, count: int | None) -> None:
        for _ in range(min(count or 1, self.bottom - top + 1)):
            del self.grid[self.bottom]
            self.grid.insert(top, Line(self.blank_row()))

    def scroll_up(self, count: int | None = None) -> None:
        count = min(count or 1, self.bottom - self.top + 1)
        self._shift_up(self.top, count, not (self.top or self.alternate))

    def scroll_down(self, count: int | None = None) -> None:
        self._shift_down(self.top, count)

    def index(self) -> None:
        at = self.at
        if at.x == self.columns:
            at.x -= 1
        if at.y == self.bottom:
            self._shift_up(self.top, 1, not (self.top or self.alternate))
        elif at.y < self.lines - 1:
            at.y += 1

    def reverse_index(self) -> None:
        self.ensure_hbounds()
        if self.at.y == self.top:
            self.scroll_down()
        elif self.at.y:
            self.at.y -= 1

    def linefeed(self) -> None:
        at = self.at
        if modes.NEWLINE in self.mode:
            at.x = 0
        if at.y == self.bottom:
            self.grid[at.y].set_wrapped(False)
        self.index()

    def next_line(self) -> None:
        self.at.x = 0
        self.linefeed()

    def insert_lines(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        if self.top <= self.at.y <= self.bottom:
            self._shift_down(self.at.y, count)
            self.at.x = 0

    def delete_lines(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        if self.top <= self.at.y <= self.bottom:
            self._shift_up(self.at.y, min(count or 1, self.bottom - self.at.y + 1), False)
            self.at.x = 0

    @property
    def margins(self) -> Margins | None:  # type: ignore[override]
        whole = self.top == 0 and self.bottom == self.lines - 1
        return None if whole else Margins(self.top, self.bottom)

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        top, bottom = top or 1, min(bottom or self.lines, self.lines)
        if top < bottom:
            self.top, self.bottom = top - 1, bottom - 1
            self.cursor_position()

    # Erasing

    def _cells_ahead(self, count: int | None) -> tuple[Line, int, int]:
        """The cursor's line and column, and `count` cut down to the cells that are left."""
        at = self.at
        at.x = min(at.x, self.columns - 1)
        return self.grid[at.y], at.x, min(count or 1, self.columns - at.x)

    def insert_characters(self, count: int | None = None) -> None:
        line, x, count = self._cells_ahead(count)
        line.insert(x, count, erased(self.pen), self.columns)

    def delete_characters(self, count: int | None = None) -> None:
        line, x, count = self._cells_ahead(count)
        line.delete(x, count, erased(self.pen), self.columns)

    def erase_characters(self, count: int | None = None) -> None:
        line, x, count = self._cells_ahead(count)
        line.erase(x, x + count, erased(self.pen))

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        at = self.at
        line = self.grid[at.y]
        style = self.pen and erased(self.pen)
        if how == 1:
            line.erase(0, min(at.x + 1, self.columns), style)
        elif how == 2 or (how == 0 and at.x < self.columns):
            line.erase(0 if how else at.x, self.columns, style)
            if line.wrapped:
                line.set_wrapped(False)

    def erase_in_display(self, how: int = 0, *args: Any, **kwargs: Any) -> None:
        if how == 3 and not self.alternate:
            self.history.clear()
        elif how < 3:
            self.erase_in_line(how)
            y = self.at.y
            rows = (range(y + 1, self.lines), range(y), range(self.lines))[how]
            self._fill(rows, self.blank_row())

    # The cursor. pyte's versions of the next three are right, but slower, and agents send many.

    def carriage_return(self) -> None:
        self.at.x = 0

    def cursor_forward(self, count: int | None = None) -> None:
        x = self.at.x + (count or 1)
        self.at.x = x if x < self.columns else self.columns - 1

    def cursor_to_column(self, column: int | None = None) -> None:
        column = column or 1
        self.at.x = column - 1 if column < self.columns else self.columns - 1

    # pyte's versions of the rest mishandle a pending wrap or the margins, or take no count.

    def cursor_up(self, count: int | None = None) -> None:
        at = self.at
        y, top = at.y - (count or 1), self.top if at.y >= self.top else 0
        at.y = y if y > top else top
        if at.x == self.columns:
            at.x -= 1

    def cursor_down(self, count: int | None = None) -> None:
        at = self.at
        y, bottom = at.y + (count or 1), self.bottom if at.y <= self.bottom else self.lines - 1
        at.y = y if y < bottom else bottom
        if at.x == self.columns:
            at.x -= 1

    def cursor_down_freely(self, count: int | None = None) -> None:
        """VPR, which the bottom margin does not stop."""
        self.at.y += count or 1
        self.ensure_hbounds()
        self.ensure_vbounds()

    def cursor_to_line(self, line: int | None = None) -> None:
        self.cursor_position(line, self.at.x + 1)

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        at = self.at
        line, column = line or 1, column or 1
        at.x = column - 1 if column < self.columns else self.columns - 1
        if modes.ORIGIN in self.mode:
            at.y = min(line - 1 + self.top, self.bottom)
        else:
            at.y = line - 1 if line < self.lines else self.lines - 1

    def tab(self, count: int | None = None) -> None:
        at = self.at
        if at.x < self.columns:
            stops = filter(self.tabstops.__contains__, range(at.x + 1, self.columns))
            at.x = next(islice(stops, min(count or 1, self.columns) - 1, None), self.columns - 1)

    def back_tab(self, count: int | None = None) -> None:
        at = self.at
        if at.x < self.columns:
            stops = sorted([stop for stop in self.tabstops if stop < at.x])
            at.x = stops[-(count or 1)] if (count or 1) <= len(stops) else 0
