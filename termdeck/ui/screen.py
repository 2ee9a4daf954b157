"""One client's screen. It never blocks, and writes only what has changed."""

from collections.abc import Callable, Sequence
from itertools import compress, count
from operator import is_not
from typing import cast

from termdeck.deck.tiling import Rect
from termdeck.terminal.painter import Painter, changed_cells
from termdeck.terminal.rows import Row
from termdeck.ui.canvas import Stretch, fitted
from termdeck.ui.toolkit import urwid

_BEGIN, _END = b"\x1b[?2026h\x1b[?25l", b"\x1b[?2026l"
_SHOW, _HIDE = b"\x1b[?25h", b"\x1b[?25l"


class ClientScreen:
    def __init__(
        self, write: Callable[[bytes], None], size: tuple[int, int], painter: Painter
    ) -> None:
        self._write = write
        self.size = size
        self.painter = painter
        self.cursor_shape = 0
        """DECSCUSR's number, for the next flush."""
        self._out: list[bytes] = []
        self.clear()

    def clear(self) -> None:
        """Forget what the terminal shows, so that the next frame paints all of it."""
        self._shown: list[dict[int, tuple[Row, int, int]]] = [{} for _ in range(self.size[1])]
        """For each line, the stretches that the terminal shows, by their first column."""
        self._areas: dict[Rect, list[Row]] = {}
        """Each area's rows as `draw_rows` last had them, so it visits only those that differ."""
        self.cursor: tuple[int, int] | None = (-1, -1)
        self._cursor_visible = False
        self._shape_shown = -1

    def draw_screen(self, canvas: urwid.Canvas) -> None:
        self._areas.clear()
        for y, runs in enumerate(canvas.content()):
            before, x = self._shown[y], 0
            now = self._shown[y] = {}
            for attribute, _, _ in runs:
                row, start, width = now[x] = cast(Stretch, attribute)
                old = before.get(x)
                if old is None or old[1] != start or old[2] != width:
                    self._paint(x, y, row, start, width)
                elif old[0] is not row:
                    self._paint_change(x, y, old[0], row, start, width)
                x += width
        self.flush(canvas.cursor)

    def draw_rows(self, area: Rect, rows: Sequence[Row], start: int = 0) -> None:
        """The short path: repaint what the last frame showed, uncovered, in `area`."""
        x, top, width, height = area
        lines, rows = self._shown, [*fitted(rows, height)]
        before = self._areas.get(area) or [lines[y][x][0] for y in range(top, top + height)]
        self._areas[area] = rows
        # A row that has not changed is the same object, and this finds the others in C.
        for index in compress(count(), map(is_not, before, rows)):
            lines[top + index][x] = (rows[index], start, width)
            self._paint_change(x, top + index, before[index], rows[index], start, width)

    def flush(self, cursor: tuple[int, int] | None) -> bool:
        """Returns whether there was anything to write."""
        out, self._out = self._out, []
        # One stretch is a move and its text. A key's echo is no more than that, and is sent bare.
        # Anything longer is sent as a synchronized frame, so that it does not flicker.
        whole_frame = len(out) > 2
        if whole_frame:
            out.insert(0, _BEGIN)
            self._cursor_visible = False
        if cursor and (out or cursor != self.cursor):
            out.append(b"\x1b[%d;%dH" % (cursor[1] + 1, cursor[0] + 1))
        if self.cursor_shape != self._shape_shown:
            out.append(b"\x1b[%d q" % self.cursor_shape)
        if bool(cursor) != self._cursor_visible:
            out.append(_SHOW if cursor else _HIDE)
        if whole_frame:
            out.append(_END)
        self.cursor, self._cursor_visible = cursor, bool(cursor)
        self._shape_shown = self.cursor_shape
        if out:
            self._write(b"".join(out))
        return bool(out)

    def _paint_change(self, x: int, y: int, old: Row, row: Row, start: int, width: int) -> None:
        if old != row:
            first, last = changed_cells(old, row, start, start + width)
            if first < last:
                self._paint(x + first - start, y, row, first, last - first)

    def _paint(self, x: int, y: int, row: Row, start: int, width: int) -> None:
        self._out += (b"\x1b[%d;%dH" % (y + 1, x + 1), self.painter.paint(row, x, width, start))
