"""Search and copy a terminal's lines, which wrap. A position is (line number, cell)."""

import asyncio
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from termdeck.terminal.emulator import Terminal

Position = tuple[int, int]

_WORD = re.compile(r"""[^\s"'`()\[\]{}<>|,;│]*[^\s"'`()\[\]{}<>|,;│.:]""")
_LINES_A_TURN = 150
_LONGEST_LINE = 200
"""In rows; a longer one is searched in pieces."""


class Match(NamedTuple):
    first: Position
    last: Position


def last_line(terminal: Terminal) -> int:
    return terminal.top_line + terminal.screen.lines - 1


def pattern_for(query: str) -> re.Pattern[str]:
    """Plain text, in any case unless it has a capital."""
    return re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0)


def whole_line(terminal: Terminal, number: int) -> range:
    """The rows that one printed line wraps over."""
    first = last = number
    while number - first < _LONGEST_LINE and terminal.line(first - 1).wrapped:
        first -= 1
    while last - number < _LONGEST_LINE and terminal.line(last).wrapped:
        last += 1
    return range(first, last + 1)


def matches_in(terminal: Terminal, numbers: range, pattern: re.Pattern[str]) -> list[Match]:
    rows = [terminal.line(number) for number in numbers]
    found = list(pattern.finditer("".join(row.text for row in rows)))
    if not found:
        return []
    places = [
        (number, x)
        for number, row in zip(numbers, rows, strict=True)
        for x, cell in enumerate(row.cells)
        for _ in cell
    ]
    return [Match(places[one.start()], places[one.end() - 1]) for one in found]


def _lines_from(terminal: Terminal, number: int, older: bool) -> Iterator[range]:
    while terminal.first_line <= number <= last_line(terminal):
        rows = whole_line(terminal, number)
        yield rows
        number = rows.start - 1 if older else rows.stop


async def search(
    terminal: Terminal, pattern: re.Pattern[str], start: Position, older: bool
) -> Match | None:
    """The nearest match on that side of `start`, going round at the end."""
    far_end = (last_line(terminal), 1 << 30) if older else (terminal.first_line, -1)
    for origin in (start, far_end):
        for count, rows in enumerate(_lines_from(terminal, origin[0], older), 1):
            found = matches_in(terminal, rows, pattern)
            found = [m for m in found if (m.first < origin if older else m.first > origin)]
            if found:
                return found[-1 if older else 0]
            if count % _LINES_A_TURN == 0:
                await asyncio.sleep(0)
    return None


def line_text(terminal: Terminal, numbers: range) -> str:
    """Without blanks, so that it is the same at any width."""
    return "".join(terminal.line(number).text for number in numbers).replace(" ", "")


async def nearest_line(terminal: Terminal, text: str, around: int) -> int | None:
    """The first row of the line nearest to `around` whose `line_text` is `text`."""
    sides = zip_longest(_lines_from(terminal, around, True), _lines_from(terminal, around, False))
    for count, pair in enumerate(sides, 1):
        for rows in pair:
            if rows and line_text(terminal, rows) == text:
                return rows.start
        if count % _LINES_A_TURN == 0:
            await asyncio.sleep(0)
    return None


def word_at(terminal: Terminal, at: Position) -> Match | None:
    """A path or an address counts as one word."""
    words = matches_in(terminal, whole_line(terminal, at[0]), _WORD)
    return next((word for word in words if word.first <= at <= word.last), None)


async def text_between(terminal: Terminal, first: Position, last: Position) -> str:
    """Both ends included. A line that only wrapped comes back whole."""
    pieces = []
    for number in range(first[0], last[0] + 1):
        row = terminal.line(number)
        start = first[1] if number == first[0] else 0
        if 0 < start < len(row.cells) and not row.cells[start]:
            start -= 1
        text = "".join(row.cells[start : last[1] + 1 if number == last[0] else None])
        pieces.append(text if row.wrapped else text.rstrip(" ") + "\n")
        if number % _LINES_A_TURN == 0:
            await asyncio.sleep(0)
    return "".join(pieces).removesuffix("\n")
