"""Read a terminal's lines, which wrap over rows. A position is (row number, cell)."""

import asyncio
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from termdeck.terminal.emulator import Terminal
from termdeck.terminal.rows import Row

Position = tuple[int, int]

FAR = 1 << 30
"""A column, or a row, that is past any real one."""
_WORD = re.compile(r"""[^\s"'`()\[\]{}<>|,;│]*[^\s"'`()\[\]{}<>|,;│.:]""")
_LINES_A_TURN = 150
_LONGEST_LINE = 200
"""A line that wraps over more rows than this is read in pieces."""


class Match(NamedTuple):
    """A stretch of a terminal's text. Both ends are part of it."""

    first: Position
    last: Position

    def cells(self, number: int, block: bool = False) -> range:
        """The cells that it covers on one of its rows. A block has its ends as corners."""
        start = self.first[1] if block or number == self.first[0] else 0
        return range(start, self.last[1] + 1 if block or number == self.last[0] else FAR)

    def cells_on(self, rows: range, block: bool = False) -> dict[int, range]:
        shared = range(max(self.first[0], rows.start), min(self.last[0] + 1, rows.stop))
        return {number: self.cells(number, block) for number in shared}


class PrintedLine(NamedTuple):
    numbers: range
    rows: Sequence[Row]
    text: str
    """Without the blanks at its end."""

    @classmethod
    def of(cls, terminal: Terminal, numbers: range) -> "PrintedLine":
        return cls.joining([terminal.line(number) for number in numbers], numbers.start)

    @classmethod
    def joining(cls, rows: Sequence[Row], first: int) -> "PrintedLine":
        text = "".join(row.text for row in rows).rstrip(" ")
        return cls(range(first, first + len(rows)), rows, text)

    def matches(self, spans: Iterable[Sequence[int]]) -> list[Match]:
        """Where these spans of `text` are. An empty one stands for the character at it."""
        if not (spans := list(spans)):
            return []
        places = [
            (number, x)
            for number, row in zip(self.numbers, self.rows, strict=True)
            for x, cell in enumerate(row.cells)
            for _ in cell
        ] or [(self.numbers[0], 0)]
        last = max(0, len(self.text) - 1)
        return [
            Match(places[min(start, last)], places[min(max(start, end - 1), last)])
            for start, end in spans
        ]


def last_line(terminal: Terminal) -> int:
    return terminal.top_line + terminal.screen.lines - 1


def last_written(terminal: Terminal) -> int:
    """The last row that has text or the cursor. Those below it are not part of the text."""
    written = (y for y, text in enumerate(terminal.text_rows()) if text)
    return terminal.top_line + max(terminal.screen.cursor.y, *written, 0)


def pattern_for(query: str) -> re.Pattern[str]:
    """Plain text, in any case unless it has a capital."""
    return re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0)


def _begins_line(terminal: Terminal, number: int) -> bool:
    if not terminal.line(number - 1).wrapped:
        return True
    above = range(number - _LONGEST_LINE, number)
    return number % _LONGEST_LINE == 0 and all(terminal.line(one).wrapped for one in above)


def whole_line(terminal: Terminal, number: int) -> range:
    """The rows that one printed line wraps over."""
    first, end = number, number + 1
    while not _begins_line(terminal, first):
        first -= 1
    while not _begins_line(terminal, end):
        end += 1
    return range(first, end)


def lines_from(terminal: Terminal, number: int, older: bool) -> Iterator[range]:
    while terminal.first_line <= number <= last_line(terminal):
        rows = whole_line(terminal, number)
        yield rows
        number = rows.start - 1 if older else rows.stop


def line_text(terminal: Terminal, numbers: range) -> str:
    """A line's text with its blanks removed, so that it is the same at any width."""
    return PrintedLine.of(terminal, numbers).text.replace(" ", "")


async def nearest_line(terminal: Terminal, text: str, around: int) -> int | None:
    """The first row of the line nearest to `around` whose `line_text` is `text`."""
    sides = zip_longest(lines_from(terminal, around, True), lines_from(terminal, around, False))
    for count, pair in enumerate(sides, 1):
        for rows in pair:
            if rows and line_text(terminal, rows) == text:
                return rows.start
        if count % _LINES_A_TURN == 0:
            await asyncio.sleep(0)
    return None


def word_at(terminal: Terminal, at: Position) -> Match | None:
    """A path or an address counts as one word."""
    line = PrintedLine.of(terminal, whole_line(terminal, at[0]))
    words = line.matches(found.span() for found in _WORD.finditer(line.text))
    return next((word for word in words if word.first <= at <= word.last), None)


async def text_of(terminal: Terminal, stretch: Match, block: bool = False) -> str:
    """A line that only wrapped comes back whole, except in a block."""
    pieces = []
    for number in range(stretch.first[0], stretch.last[0] + 1):
        row, cells = terminal.line(number), stretch.cells(number, block)
        start = cells.start
        if cells and 0 < start < len(row.cells) and not row.cells[start]:
            start -= 1
        text = "".join(row.cells[start : cells.stop])
        if block or (not row.wrapped and not "".join(row.cells[cells.stop :]).strip(" ")):
            text = text.rstrip(" ")
        pieces.append(text if row.wrapped and not block else text + "\n")
        if number % _LINES_A_TURN == 0:
            await asyncio.sleep(0)
    return "".join(pieces).removesuffix("\n")
