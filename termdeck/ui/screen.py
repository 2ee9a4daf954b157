"""urwid's screen for one client. It never blocks, and writes only what has changed."""

from collections.abc import Callable, Sequence
from typing import cast

from termdeck.deck.layout import Rect
from termdeck.terminal.painter import Painter
from termdeck.terminal.rows import Row
from termdeck.ui.canvas import Stretch, fitted
from termdeck.ui.toolkit import urwid

_BEGIN, _END = b"\x1b[?2026h\x1b[?25l", b"\x1b[?2026l"
_SHOW, _HIDE = b"\x1b[?25h", b"\x1b[?25l"


class ClientScreen(urwid.BaseScreen):
    def __init__(
        self, write: Callable[[bytes], None], size: tuple[int, int], painter: Painter
    ) -> None:
        super().__init__()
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
        self.cursor: tuple[int, int] | None = (-1, -1)
        self._cursor_visible = False
        self._shape_shown = -1

    def get_cols_rows(self) -> tuple[int, int]:
        return self.size

    def hook_event_loop(self, event_loop: object, callback: object) -> None:
        """urwid's input path delays Esc and cooks keys, so `Attached` reads the terminal itself."""

    def draw_screen(self, size: tuple[int, int], canvas: urwid.Canvas) -> None:
        for y, runs in enumerate(canvas.content()):
            before, now, x = self._shown[y], {}, 0
            for attribute, _, _ in runs:
                now[x] = stretch = cast(Stretch, attribute)
                if before.get(x) != stretch:
                    self._paint(x, y, *stretch)
                x += stretch.width
            self._shown[y] = dict(now)
        self.flush(canvas.cursor)

    def draw_rows(self, area: Rect, rows: Sequence[Row]) -> None:
        """The short path: repaint a pane that the last frame showed, uncovered, in `area`."""
        x, top, width, height = area
        for y, row in enumerate(fitted(rows, height), top):
            shown = self._shown[y]
            before = shown[x][0]
            if before is not row:
                shown[x] = (row, 0, width)
                if before != row:
                    self._paint(x, y, row, 0, width)

    def flush(self, cursor: tuple[int, int] | None) -> None:
        out, self._out = self._out, []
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

    def _paint(self, x: int, y: int, row: Row, start: int, width: int) -> None:
        self._out += (b"\x1b[%d;%dH" % (y + 1, x + 1), self.painter.paint(row, x, width, start))
