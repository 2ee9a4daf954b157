"""Jump-scroll: lines that would scroll straight off the screen are never parsed.

Line-by-line output waits in a backlog. All but its last screenful goes to the scrollback as it
came, and the rest is parsed when someone looks, or when output of another kind arrives.
"""

from termdeck.terminal import modes
from termdeck.terminal.blocks import HistoryBlock
from termdeck.terminal.history import ScrollbackHistory
from termdeck.terminal.parser import run
from termdeck.terminal.plain_output import is_plain, line_shape, only_moves_down, pen_after
from termdeck.terminal.reflow import Shape, height_of, joined_shape, line_spans
from termdeck.terminal.rows import Line, Row
from termdeck.terminal.screen import Screen

_LEAST_BYTES = 512
_BLOCK_BYTES = 16_384
_LONGEST_BACKLOG = 131_072


class _Collector(ScrollbackHistory):
    """Keeps every row as it is, and packs none into blocks."""

    def push(self, row: Row) -> None:
        self.recent.append(row)


class RawLines(HistoryBlock):
    """Whole lines as a program wrote them, and the style in force before them."""

    def __init__(self, data: bytes, columns: int, weight: int, pen: str) -> None:
        super().__init__(data, columns, weight)
        self.pen = pen

    def _parse(self, data: bytes) -> list[Row]:
        screen = Screen(self.columns, 1, _Collector(0, self.columns))
        screen.pen = self.pen
        screen.grid[0] = Line(screen.blank_row())
        run(screen, data)
        return screen.history.recent

    def _lines(self) -> list[bytes]:
        return self.data.split(b"\r\n")[:-1]

    def written_rows(self) -> list[Row]:
        return self._parse(self.data)

    def written_height(self) -> int:
        columns = self.columns
        # Only a tab takes more cells than bytes, so most lines need no closer look.
        if b"\t" in self.data:
            # A tab, which is byte 9, takes at most seven cells more than its one byte.
            long = [line for line in self._lines() if len(line) + 7 * line.count(9) > columns]
        else:
            long = [line for line in self._lines() if len(line) > columns]
        data = b"\r\n".join([*long, b""])
        if is_plain(data, len(long)):
            rows = sum([height_of(line_shape(line), columns) for line in long])
        else:
            rows = len(self._parse(data))
        return self.weight - len(long) + rows

    def line_shapes(self) -> list[Shape]:
        if is_plain(self.data, self.weight):
            return [line_shape(line, trimmed=True) for line in self._lines()]
        rows = self.written_rows()
        return [joined_shape([row.cells for row in rows[a:b]]) for a, b in line_spans(rows)]


class JumpScroll:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self.backlog = b""

    def catch_up(self) -> None:
        if self.backlog:
            backlog, self.backlog = self.backlog, b""
            run(self._screen, backlog)

    def suits(self, data: bytes) -> bool:
        """Whether `data` is plain lines, and enough of them to be worth putting off."""
        if (len(data) < _LEAST_BYTES and not self.backlog) or not only_moves_down(data):
            return False
        # Every line must start at the left edge. A read may end between CR and LF.
        split_pairs = 1 if data.startswith(b"\n") and self.backlog.endswith(b"\r") else 0
        return data.count(b"\n") == data.count(b"\r\n") + split_pairs

    def take(self, data: bytes) -> bool:
        """Add lines that suit to the backlog, unless the screen is in a special mode."""
        screen = self._screen
        if not screen.writes_in_place or screen.margins or modes.AUTOWRAP not in screen.mode:
            return False
        if b"\t" in data and screen.tabstops != set(range(8, screen.columns, 8)):
            return False
        self.backlog += data
        if len(self.backlog) >= _BLOCK_BYTES:
            self._jump()
            if len(self.backlog) > _LONGEST_BACKLOG:
                self.catch_up()
        return True

    def _jump(self) -> None:
        """Move all but the backlog's last screenful to the scrollback, without parsing it."""
        screen, data = self._screen, self.backlog
        # Parse down to the bottom row and through one scroll, so that the cursor is on a new row.
        start = 0
        if not screen.rows_sent_ahead:
            for _ in range(screen.lines - screen.at.y):
                start = data.find(b"\n", start) + 1
                if not start:
                    return
        end = len(data)
        for _ in range(screen.lines):
            end = data.rfind(b"\n", start, end)
            if end < 0:
                return
        end += 1
        # Reading the screen's `cursor` would parse the backlog, so it must be empty meanwhile.
        self.backlog = b""
        run(screen, data[:start])
        if not screen.alternate:
            for line in screen.grid[screen.rows_sent_ahead : -1]:
                screen.history.push(line.freeze())
        screen.rows_sent_ahead = screen.lines - 1
        while start < end:
            # Small blocks, so that scrolling into one parses little.
            stop = data.find(b"\n", start + _BLOCK_BYTES, end) + 1 or end
            lines = data[start:stop]
            if not screen.alternate:
                screen.history.add(RawLines(lines, screen.columns, lines.count(b"\n"), screen.pen))
            screen.pen = pen_after(screen.pen, lines)
            start = stop
        screen.grid[-1] = Line(screen.blank_row())
        self.backlog = data[end:]
