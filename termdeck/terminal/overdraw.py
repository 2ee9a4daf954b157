"""Leave out of a batch whatever is drawn over before the batch ends.

A full-screen agent sends runs: a move to a row and a column, then styles and text. As its answer
scrolls, each cell is written dozens of times a second. So the runs are gone through from the last
to the first, and one is kept only if it writes a cell that no later one does.
"""

import re
from collections.abc import Generator
from functools import lru_cache
from typing import NamedTuple

from termdeck.terminal import modes
from termdeck.terminal.screen import Screen
from termdeck.terminal.widths import JOINER, stands_alone, to_cells

LEAST_LENGTH = 8192
"""In a shorter batch, too little is drawn over to pay for the search."""
STEP_LENGTH = 16_384
"""Searching this much takes under a millisecond."""

# Any sequence but a style, or an erasure within the row, begins a run.
_MOVE = re.compile(r"\x1b\[([0-;]*+[A-JL-ln-~])")
_PLACE = re.compile(r"([0-9]*)(?:;([0-9]*))?[Hf]")
_ERASURE = re.compile(r"\x1b\[([0-;]*+)K")
_STYLE = re.compile(r"\x1b\[[0-;]*+m")
_LINK = re.compile(r"\x1b\]8;[^\x07\x1b]*+(?:\x07|\x1b\\)")
_NOT_TEXT = re.compile(r"\x1b(?:\[[0-?]*+[@-~]|\]8;[^\x07\x1b]*+\x07?|\\|\(B)")
_MOVING_CONTROLS = "\r\n\t\b\v\f"
_LONGEST_CACHED = 256


class _Extent(NamedTuple):
    width: int
    """How many cells its text takes, or -1 if what the run does depends on the screen."""
    erases_rest: bool
    erases_row: bool


def _extent(body: str) -> _Extent:
    text = _NOT_TEXT.sub("", body)
    erasures = set(_ERASURE.findall(body)) if "K" in body else set()
    if erasures - {"", "0", "2"}:
        width = -1
    elif text.isascii():
        width = len(text) if text.isprintable() else -1
    else:
        width = len(to_cells(text)) if stands_alone(text[0]) else -1
    return _Extent(width, bool(erasures), "2" in erasures)


_cached_extent = lru_cache(maxsize=4096)(_extent)


class _Places(dict[str, int]):
    """The number of the cell that each move leads to, or 0 if that depends on the cursor.

    Cells are numbered from 1, row by row. Each row is followed by one number that is no cell, so
    that a stretch of written cells never runs on into the next row.
    """

    def __init__(self, columns: int, lines: int) -> None:
        self._columns, self._lines = columns, lines

    def __missing__(self, move: str) -> int:
        place = 0
        if found := _PLACE.fullmatch(move):
            y = min(int(found[1] or 0) or 1, self._lines) - 1
            place = y * (self._columns + 1) + min(int(found[2] or 0) or 1, self._columns)
        if len(self) < self._columns * self._lines:
            self[move] = place
        return place


_places_of = lru_cache(maxsize=8)(_Places)


@lru_cache(maxsize=8)
def _countdown(columns: int) -> bytes:
    """Any tail of this is what `_Coverage._room` holds for a written stretch of that length."""
    return bytes(min(255, number) for number in range(columns + 1, 1, -1))


def _styling(skipped: str) -> str:
    """The sequences that leave the pen as this text does."""
    if "\x1b" not in skipped:
        return ""
    at = skipped.rfind("\x1b]8;") if "]" in skipped else -1
    link = _LINK.match(skipped, at) if at >= 0 else None
    reset = max(0, skipped.rfind("\x1b[0m"))
    reset = max(reset, skipped.rfind("\x1b[m", reset))
    return "".join(_STYLE.findall(skipped, reset)) + (link[0] if link else "")


class _Coverage:
    """What the runs that have been gone through write."""

    def __init__(self, columns: int, lines: int) -> None:
        self._stride, self._countdown = columns + 1, _countdown(columns)
        self._places = _places_of(columns, lines)
        # For each cell, 0 if no run writes it. Otherwise it is one more than the number of written
        # cells from there on, so that one comparison tells whether a run is covered.
        self._room = bytearray(self._stride * lines + 1)
        # An erasure also ends the row's wrap, which text does not.
        self._unwrapped: set[int] = set()
        self._has_last_run = False
        self.must_keep_rest = False
        """A run has wrapped, or depends on the runs before it, so all of those must be kept."""

    def needed_of(self, runs: str) -> str:
        """Return `runs` without those that are drawn over, but with the styles that they set.

        `runs` begins with a move, and comes just before the runs of the previous call.
        """
        parts = _MOVE.split(runs)
        moves, bodies = parts[1::2], parts[2::2]
        done, needed = self._search(moves, bodies)
        pieces = [f"\x1b[{moves[index]}{bodies[index]}" for index in range(done)]
        for index in reversed(needed):
            if index > done:
                pieces.append(_styling("".join(bodies[done:index])))
            pieces.append(f"\x1b[{moves[index]}{bodies[index]}")
            done = index + 1
        return "".join(pieces) + _styling("".join(bodies[done:]))

    def _search(self, moves: list[str], bodies: list[str]) -> tuple[int, list[int]]:
        """Find the runs that are needed.

        Returns how many at the start must all be kept, and the indexes of the other needed ones,
        the last first.
        """
        stride, room, unwrapped = self._stride, self._room, self._unwrapped
        needed: list[int] = []
        index = len(moves)
        places = map(self._places.__getitem__, reversed(moves))
        for place, body in zip(places, reversed(bodies), strict=True):
            index -= 1
            # A body is never shorter than its text, so most need no closer look.
            fits = len(body) < room[place] and body.isascii()
            if fits and "K" not in body:
                continue
            row_start = place - place % stride + 1
            row_end = row_start + stride - 1
            if fits and row_end in unwrapped and room.find(0, row_start) == row_end:
                continue
            extent = _cached_extent(body) if len(body) < _LONGEST_CACHED else _extent(body)
            width, erases_rest, erases_row = extent
            start, end = row_start if erases_row else place, place + width
            if not place or width < 0 or end > row_end:
                self.must_keep_rest = True
                return index + 1, needed
            # The last run is always kept, because it puts the cursor in its final place.
            is_needed = not self._has_last_run
            if erases_rest:
                is_needed |= row_end not in unwrapped
                # After text up to the edge, erasing the rest of the row does nothing.
                if erases_row or end < row_end:
                    unwrapped.add(row_end)
                end = row_end
            if is_needed or room.find(0, start) < end:
                needed.append(index)
                self._has_last_run = True
                if end > start:
                    start, end = room.rfind(0, 0, start) + 1, room.find(0, end)
                    room[start:end] = self._countdown[start - end :]
        return 0, needed


def without_overdrawn(screen: Screen, batch: str) -> Generator[None, None, str]:
    """Returns drawing that leaves the same cells and pen, and pauses between short steps.

    Every sequence in `batch` must be whole, and of the kinds that `deferral` holds back. Private
    modes may be left out with their runs. A row may come out with fewer unstyled blanks at its
    end, which look the same as none.
    """
    special = not screen.writes_in_place or modes.ORIGIN in screen.mode
    if len(batch) < LEAST_LENGTH or special or "\x0e" in batch:
        return batch
    # A control that moves the cursor may also scroll, so only what follows the last is searched.
    at = max([-1, *(batch.rfind(one) for one in _MOVING_CONTROLS if one in batch)]) + 1
    # An emoji joins a cell that ends in a joiner, whichever run wrote that cell.
    if len(batch) - at < LEAST_LENGTH or JOINER in batch or screen.holds(JOINER):
        return batch
    starts = []
    while move := _MOVE.search(batch, at):
        starts.append(move.start())
        at = move.start() + STEP_LENGTH
    coverage, end, needed = _Coverage(screen.columns, screen.lines), len(batch), []
    while starts and not coverage.must_keep_rest:
        start = starts.pop()
        needed.append(coverage.needed_of(batch[start:end]))
        end = start
        yield
    return batch[:end] + "".join(reversed(needed))
