"""A line of styled text, and ways to fit it into a number of cells.

A span's role names an entry of the theme. Several roles, joined by spaces, are layered from left
to right: `"quote strong"` is a bold quote.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from wcwidth import iter_graphemes, wcswidth

Span = tuple[str, str]
"""(role, text). The text holds no control character, tab or line feed."""
Line = list[Span]

_WORD = re.compile(r" +|[^ ]+")
_LONGEST_KEPT = 400


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    return _measured(text) if len(text) <= _LONGEST_KEPT else max(0, wcswidth(text))


@lru_cache(maxsize=2048)
def _measured(text: str) -> int:
    """Each frame measures the same rules, shapes and labels again."""
    return max(0, wcswidth(text))


def width(line: Iterable[Span]) -> int:
    total = 0
    for _, text in line:  # Every row of every frame comes here, and `sum` is slower.
        total += len(text) if text.isascii() else cells(text)
    return total


def plain(line: Iterable[Span]) -> str:
    return "".join(text for _, text in line)


def head(text: str, columns: int) -> str:
    """The longest start of `text` that fits, never parting a character from its marks."""
    if text.isascii():
        return text[: max(0, columns)]
    if len(text) <= _LONGEST_KEPT and 0 < _measured(text) <= columns:
        return text
    end = 0
    for grapheme in iter_graphemes(text):
        columns -= cells(grapheme)
        if columns < 0:
            break
        end += len(grapheme)
    return text[:end]


def path_end(name: str, columns: int) -> str:
    """Shorten a path from the left, since its end says the most."""
    if cells(name) <= columns or columns < 2:
        return name
    name = name[1 - columns :]
    while cells(name) >= columns:
        name = name[1:]
    return "…" + name


def clip(line: Line, columns: int) -> Line:
    """Cut `line` to `columns`, ending in an ellipsis when something was left out."""
    if width(line) <= columns:
        return line
    clipped: Line = []
    room = columns - 1
    for role, text in line if columns > 0 else ():
        kept = head(text, room)
        if kept != text:
            return [*clipped, (role, kept + "…")]
        clipped.append((role, text))
        room -= cells(text)
    return clipped


def fit(line: Line, columns: int, fill: Span = ("text", " ")) -> Line:
    """Clip or pad `line` to exactly `columns`."""
    if (room := columns - width(line)) < 0:
        line = clip(line, columns)
        room = columns - width(line)
    return [*line, (fill[0], fill[1] * room)] if room > 0 else line


def spread(left: Line, right: Line, columns: int) -> Line:
    """`left` and `right` at the two ends of a line; `left` gives way."""
    right = clip(right, columns)
    return [*fit(left, columns - width(right)), *right]


def layered(line: Line, role: str) -> Line:
    """`line` with `role` on top of each span's own."""
    return [(f"{own} {role}", text) for own, text in line]


def wrap(line: Line, columns: int) -> Iterator[Line]:
    """Break `line` between words, and inside a word that is too long. Yields at least one line."""
    columns = max(2, columns)
    row: Line = []
    used = 0
    for role, text in line:
        for word in _WORD.findall(text):
            size = cells(word)
            if used + size > columns and word[0] == " ":
                used = columns
                continue
            if used + size > columns >= size or used == columns:
                yield row
                row, used = [], 0
            start = 0
            while used + size > columns:
                # A bounded slice keeps a huge word linear; marks rarely run past four to a cell.
                piece = head(word[start : start + 4 * columns + 16], columns - used)
                piece = piece or ("" if used else word[start])
                yield [*row, (role, piece)]
                row, used, start, size = [], 0, start + len(piece), size - cells(piece)
                if start >= len(word):
                    size = 0
            if row and row[-1][0] == role:
                row[-1] = (role, row[-1][1] + word[start:])
            else:
                row.append((role, word[start:]))
            used += size
    yield row
