"""Leave out of a batch whatever is drawn over before the batch ends.

A full-screen agent sends runs: a move to a row and a column, then styles and text. As its answer
scrolls, each cell is written dozens of times a second. So the runs are gone through from the last
to the first, and one is kept only if it writes a cell that no later one does.
"""

import re
from functools import lru_cache

from termdeck.terminal.screen import Screen
from termdeck.terminal.widths import JOINER, stands_alone, to_cells

LEAST_LENGTH = 8192
"""In a shorter batch, too little is drawn over to pay for the search."""

# Every move, and every erasure but the one to the end of the row.
_MOVE = re.compile(r"\x1b\[([0-;]*+(?:[A-JL-ln-~]|(?<!\[)K))")
_PLACE = re.compile(r"([0-9]*)(?:;([0-9]*))?[Hf]")
_ERASE = "\x1b[K"
_STYLE = re.compile(r"\x1b\[[0-;]*+m")
_LINK_START = "\x1b]8;"
_LINK = re.compile(r"\x1b\]8;[^\x07\x1b]*+(?:\x07|\x1b\\)")
_NOT_TEXT = re.compile(r"\x1b(?:\[[0-?]*+[@-~]|\]8;[^\x07\x1b]*+\x07?|\\|\(B)")
_MOVING_CONTROLS = "\r\n\t\b\v\f\x0e\x0f"
_LONGEST_CACHED = 256
_UNKNOWN = -1


def _width(body: str) -> int:
    """How many cells a run writes, or `_UNKNOWN` if that depends on what is on the screen."""
    text = _NOT_TEXT.sub("", body)
    if text.isascii():
        return len(text) if text.isprintable() else _UNKNOWN
    return len(to_cells(text)) if stands_alone(text[0]) else _UNKNOWN


_cached_width = lru_cache(maxsize=4096)(_width)


class _Places(dict[str, int]):
    """The cell that each move leads to. Cell 0 is none, and one more follows each row."""

    def __init__(self, columns: int, lines: int) -> None:
        self._columns, self._lines = columns, lines

    def __missing__(self, move: str) -> int:
        place = 0
        if found := _PLACE.fullmatch(move):
            y = min(int(found[1] or 0) or 1, self._lines) - 1
            place = y * (self._columns + 1) + min(int(found[2] or 0) or 1, self._columns)
        if len(self) < 4 * self._columns * self._lines:
            self[move] = place
        return place


_places_of = lru_cache(maxsize=8)(_Places)


@lru_cache(maxsize=8)
def _countdown(columns: int) -> bytes:
    return bytes(min(255, number) for number in range(columns + 1, 1, -1))


def _needed(screen: Screen, moves: list[str], bodies: list[str]) -> tuple[int, list[int]]:
    """How many runs at the start must all be drawn, and which of the others."""
    columns = screen.columns
    stride, countdown = columns + 1, _countdown(columns)
    # 0 for a cell that no later run writes. Otherwise, one more than the number of cells from
    # there on that later runs do write.
    room = bytearray(stride * screen.lines + 1)
    # Erasing also ends a row's wrap, which text does not.
    erased_rows = set()
    needed = []
    last = len(moves) - 1
    places = map(_places_of(columns, screen.lines).__getitem__, reversed(moves))
    for index, place, body in zip(range(last, -1, -1), places, reversed(bodies), strict=False):
        # A body is never shorter than its text, so most need no closer look.
        fits = len(body) < room[place] and body.isascii()
        if _ERASE not in body:
            if fits:
                continue
            width = _cached_width(body) if len(body) < _LONGEST_CACHED else _width(body)
            if 0 <= width < room[place]:
                continue
            row_end = place - place % stride + stride
            end, is_new = place + width, index == last
        else:
            row_end = place - place % stride + stride
            if fits and row_end in erased_rows and room.find(0, place) == row_end:
                continue
            width = _cached_width(body) if len(body) < _LONGEST_CACHED else _width(body)
            erases = place + width < row_end
            end = row_end if erases else place + width
            is_new = row_end not in erased_rows or index == last
            if erases:
                erased_rows.add(row_end)
        if not place or width == _UNKNOWN or end > row_end or not place % stride:
            return index + 1, needed[::-1]
        if is_new or room.find(0, place) < end:
            needed.append(index)
            if end > place:
                start, end = room.rfind(0, 0, place) + 1, room.find(0, end)
                room[start:end] = countdown[start - end :]
    return 0, needed[::-1]


def _styling(skipped: str) -> str:
    """The sequences that leave the pen as this text does."""
    if "\x1b" not in skipped:
        return ""
    link = _LINK.match(skipped, at) if (at := skipped.rfind(_LINK_START)) >= 0 else None
    reset = max(0, skipped.rfind("\x1b[0m"))
    reset = max(reset, skipped.rfind("\x1b[m", reset))
    return "".join(_STYLE.findall(skipped, reset)) + (link[0] if link else "")


def without_overdrawn(screen: Screen, batch: str) -> str:
    """A batch that leaves the same screen, but for unstyled blanks at the end of a row."""
    if len(batch) < LEAST_LENGTH:
        return batch
    # A picture may join a cell that ends in a joiner, whichever run wrote that.
    if not screen.draws_in_runs or JOINER in batch or screen.holds(JOINER):
        return batch
    start = max(map(batch.rfind, _MOVING_CONTROLS)) + 1
    if len(batch) - start < LEAST_LENGTH or "\x0e" in batch:
        return batch
    parts = _MOVE.split(batch[start:])
    moves, bodies = parts[1::2], parts[2::2]
    whole, needed = _needed(screen, moves, bodies)
    pieces = [batch[:start], parts[0]]
    pieces += [f"\x1b[{moves[index]}{bodies[index]}" for index in range(whole)]
    for index in needed:
        if index > whole:
            pieces.append(_styling("".join(bodies[whole:index])))
        pieces.append(f"\x1b[{moves[index]}{bodies[index]}")
        whole = index + 1
    return "".join(pieces)
