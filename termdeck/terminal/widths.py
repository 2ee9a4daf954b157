"""The one width rule: text to cells.

A cell holds a character with whatever joins it (marks, selectors, the rest of an emoji sequence).
A wide one is followed by an empty cell. Widths are wcwidth's, as urwid's are.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from wcwidth import wcswidth, wcwidth

_ASCII_THEN_OTHERS = re.compile("([ -~]*+)([^ -~]*+)")
_LONGEST_CLUSTER = 32
"""A cell takes no more characters than this, so that endless marks cannot make it grow."""
JOINER = "\u200d"
_FIRST_FLAG_LETTER, _LAST_FLAG_LETTER = "\U0001f1e6", "\U0001f1ff"
_FIRST_SKIN_TONE, _LAST_SKIN_TONE = "\U0001f3fb", "\U0001f3ff"


@lru_cache(maxsize=8192)
def char_width(char: str) -> int:
    """0 for what joins the cell before it; -1 for controls, and marks that reorder a line."""
    if "\u2028" <= char <= "\u202e" or "\u2066" <= char <= "\u2069" or char < " ":
        return -1
    return 2 if _FIRST_SKIN_TONE <= char <= _LAST_SKIN_TONE else wcwidth(char)


def _pictograph(char: str) -> bool:
    return "\u2190" <= char <= "\u2bff" or "\U0001f000" <= char <= "\U0001faff"


def joins(cell: str, char: str) -> bool:
    """Whether `char` belongs in the cell before it."""
    if char_width(char) == 0:
        return True
    if not (_pictograph(char) and _pictograph(cell[0])):
        return False
    if _FIRST_FLAG_LETTER <= char <= _LAST_FLAG_LETTER:
        return len(cell) == 1 and _FIRST_FLAG_LETTER <= cell <= _LAST_FLAG_LETTER
    return cell[-1] == JOINER or _FIRST_SKIN_TONE <= char <= _LAST_SKIN_TONE


def stands_alone(char: str) -> bool:
    """Whether it takes cells of its own after any cell that does not end in a joiner."""
    return char_width(char) > 0 and not joins(_FIRST_FLAG_LETTER, char)


@lru_cache(maxsize=512)
def joined(cell: str, char: str) -> tuple[str, bool]:
    """The cell with `char` in it, and whether that is wide. A wide cell never narrows."""
    cluster = (cell + char)[:_LONGEST_CLUSTER]
    return cluster, wcswidth(cluster) > 1


@lru_cache(maxsize=8192)
def _alone(char: str) -> tuple[tuple[str, ...], bool]:
    """A character's own cells, shared by all its uses, and whether it may join the cell before."""
    width = char_width(char)
    return (char, "")[: max(0, width)], width == 0 or _pictograph(char)


def to_cells(text: str) -> list[str]:
    """The cells of `text` at the start of a line."""
    cells: list[str] = []
    for plain, others in _ASCII_THEN_OTHERS.findall(text):
        cells += plain
        for char in others:
            own, may_join = _alone(char)
            if may_join and cells and joins(cells[-1] or cells[-2], char):
                last = -1 if cells[-1] else -2
                cells[last], wide = joined(cells[last], char)
                if wide and last == -1:
                    cells.append("")
            else:
                cells += own
    return cells


@lru_cache(maxsize=512)
def short_to_cells(text: str) -> tuple[str, ...]:
    """`to_cells` for the rules and labels that interfaces draw again and again."""
    return tuple(to_cells(text))


def row_spans(cells: Sequence[object], length: int, columns: int) -> Iterator[tuple[int, int]]:
    """Where the first `length` cells break into rows. No break parts a wide character."""
    start = 0
    while start + columns < length:
        end = start + columns
        if not cells[end]:
            end += -1 if columns > 1 else 1
            if end == length:
                break
        yield start, end
        start = end
    yield start, length
