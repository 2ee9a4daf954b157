"""A row of cells: a `Line` while a program writes to it, a `Row` for everyone else.

Neither is padded to the screen's width: past its end, cells are blank.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from termdeck.terminal.style import inverted


class Row(NamedTuple):
    text: str
    cells: tuple[str, ...]
    styles: tuple[str, ...]
    wrapped: bool
    prompt: bool = False
    """A shell's prompt begins on it."""


BLANK = Row("", (), (), False)


def make_row(
    cells: Sequence[str], styles: Iterable[str], wrapped: bool, prompt: bool = False
) -> Row:
    return Row("".join(cells), tuple(cells), tuple(styles), wrapped, prompt)


@lru_cache(maxsize=64)
def filled_row(char: str, style: str, columns: int) -> Row:
    return make_row(char * columns, [style] * columns, False)


def style_runs(styles: Sequence[str]) -> list[tuple[str, int]]:
    """Each style with the number of cells it lasts for."""
    # Most rows have one style, which `count` confirms much faster than `groupby` would.
    if styles and styles[0] is styles[-1] and styles.count(styles[0]) == len(styles):
        return [(styles[0], len(styles))]
    return [(style, len(list(run))) for style, run in groupby(styles)]


def highlighted(row: Row, start: int, end: int) -> Row:
    """The row with cells `start` up to `end` in reverse video, whole characters only."""
    start = max(0, start)
    if start >= end:
        return row
    missing = end - len(row.cells)
    cells = row.cells + (" ",) * missing
    styles = list(row.styles + ("",) * missing)
    if not cells[start]:
        start -= 1
    if end < len(cells) and not cells[end]:
        end += 1
    styles[start:end] = map(inverted, styles[start:end])
    return make_row(cells, styles, row.wrapped)


def restyled_row(row: Row, start: int, end: int, style: str) -> Row:
    """The row with cells `start` up to `end` in this style. It is not padded to reach them."""
    end = min(end, len(row.cells))
    if row.cells[end : end + 1] == ("",):
        end += 1
    return row._replace(styles=row.styles[:start] + (style,) * (end - start) + row.styles[end:])


def scrolled(row: Row, left: int) -> Row:
    """The row from cell `left` on. Half of a wide character becomes a blank."""
    line = Line(row)
    line.split_at(left)
    return make_row(line.cells[left:], line.styles[left:], row.wrapped)


def overlaid(row: Row, x: int, over: Row) -> Row:
    """The row with `over` written on it from cell `x` on."""
    line = Line(row)
    line.write(x, over.cells, "")
    line.styles[x : x + len(over.styles)] = over.styles
    return line.freeze()


class Line:
    """A mutable row. `row` caches its frozen copy, so every change must set that to None."""

    __slots__ = ("cells", "prompt", "row", "styles", "wrapped")

    def __init__(self, row: Row = BLANK) -> None:
        self.cells = [*row.cells]
        self.styles = [*row.styles]
        self.wrapped = row.wrapped
        self.prompt = row.prompt
        self.row: Row | None = row

    def freeze(self) -> Row:
        if self.row is None:
            cells = self.cells
            self.row = Row(
                "".join(cells), tuple(cells), tuple(self.styles), self.wrapped, self.prompt
            )
        return self.row

    def set_wrapped(self, wrapped: bool) -> None:
        if self.wrapped != wrapped:
            self.wrapped = wrapped
            self.row = None

    def mark_prompt(self) -> None:
        self.prompt = True
        self.row = None

    def split_at(self, x: int) -> None:
        """Make a cell begin at `x`: pad up to it, or blank a wide character that lies across it."""
        cells = self.cells
        missing = x - len(cells)
        if missing > 0:
            cells += " " * missing
            self.styles += [""] * missing
        elif missing and not cells[x]:
            cells[x - 1] = cells[x] = " "
        self.row = None

    def write(self, x: int, new: Sequence[str], style: str) -> None:
        cells = self.cells
        count = len(new)
        end = x + count
        length = len(cells)
        if x > length or (x < length and not cells[x]):
            self.split_at(x)
        if end < length and not cells[end]:
            self.split_at(end)
        cells[x:end] = new
        self.styles[x:end] = [style] * count
        self.row = None

    def cut(self, x: int) -> None:
        """Drop the cells from `x` on."""
        cells = self.cells
        if x < len(cells):
            if not cells[x]:
                cells[x - 1] = " "
            del cells[x:], self.styles[x:]
            self.row = None

    def erase(self, start: int, end: int, style: str) -> None:
        if not style and end >= len(self.cells):
            self.cut(start)
        elif start < end:
            self.write(start, " " * (end - start), style)

    def insert(self, x: int, count: int, style: str, columns: int) -> None:
        self.split_at(x)
        self.cells[x:x] = " " * count
        self.styles[x:x] = [style] * count
        self.cut(columns)

    def delete(self, x: int, count: int, style: str, columns: int) -> None:
        self.split_at(x)
        self.split_at(x + count)
        del self.cells[x : x + count], self.styles[x : x + count]
        self.erase(columns - count, columns, style)
