"""The one kind of canvas that the deck draws: rows of cells, as the emulator keeps them."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, cast

from termdeck.deck.tiling import Rect
from termdeck.terminal.rows import BLANK, Row, make_row
from termdeck.ui.screen_part import ScreenPart
from termdeck.ui.toolkit import urwid


class Stretch(NamedTuple):
    """Part of a row. It is passed as the attribute of an empty text, which urwid leaves alone."""

    row: Row
    start: int
    width: int


class RowsCanvas(urwid.Canvas):
    cacheable = False

    def __init__(self, rows: Sequence[Row], size: tuple[int, int]) -> None:
        super().__init__()
        self._columns, self._lines = size
        self._rows = fitted(rows, self._lines)

    def cols(self) -> int:
        return self._columns

    def rows(self) -> int:
        return self._lines

    def content(
        self,
        trim_left: int = 0,
        trim_top: int = 0,
        cols: int = 0,
        rows: int = 0,
        attr: Mapping[Hashable, Hashable] | None = None,
    ) -> Iterator[list[tuple[Hashable, Literal["0", "U"] | None, bytes]]]:
        width = cols or self._columns - trim_left
        for row in self._rows[trim_top : trim_top + rows if rows else None]:
            yield [(Stretch(row, trim_left, width), None, b"")]


def composed(
    placed: Sequence[tuple[ScreenPart, Rect]],
    size: tuple[int, int],
    keyboard: ScreenPart | None,
    dimmed: Callable[[Sequence[str]], Row],
) -> urwid.Canvas:
    """`placed` goes from the bottom up."""
    canvas = urwid.CompositeCanvas(RowsCanvas((), size))
    for view, (x, y, columns, lines) in placed:
        if view.dims_behind:
            canvas = urwid.CompositeCanvas(RowsCanvas([*map(dimmed, cells_of(canvas))], size))
        drawn = view.render((columns, lines), focus=view is keyboard)
        canvas.overlay(urwid.CompositeCanvas(drawn), x, y)
    return canvas


def cells_of(canvas: urwid.Canvas) -> Iterator[Sequence[str]]:
    """The cells of each line of a composed canvas."""
    return (row.cells for row in rows_of(canvas))


def rows_of(canvas: urwid.Canvas) -> Iterator[Row]:
    for runs in canvas.content():
        cells: list[str] = []
        styles: list[str] = []
        for attribute, _, _ in runs:
            row, start, width = cast(Stretch, attribute)
            part = [*row.cells[start : start + width]]
            # An edge may cut a wide character in two, and half of one is drawn as a blank.
            if part and not part[0]:
                part[0] = " "
            if row.cells[start + width : start + width + 1] == ("",):
                part[-1] = " "
            cells += part + [" "] * (width - len(part))
            styles += (*row.styles[start : start + width], *[""] * (width - len(part)))
        yield make_row(cells, styles, False)


def fitted(rows: Sequence[Row], lines: int) -> Sequence[Row]:
    return rows if len(rows) == lines else [*rows[:lines], *[BLANK] * (lines - len(rows))]
