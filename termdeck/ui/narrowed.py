"""Show a wide screen in a narrow pane, without losing the right of each row."""

import re
from collections.abc import Sequence
from functools import lru_cache

from termdeck.terminal.rows import Row, make_row

_FILL = re.compile(r"([ ─-▟·_=-])\1{2,}")
"""Gaps and rules, which say as much when they are short."""
_SHORTEST_FILL = 2

Cursor = tuple[int, int]


def narrowed(
    rows: Sequence[Row], cursor: Cursor | None, width: int, height: int
) -> tuple[list[Row], Cursor | None]:
    """The end of the screen, or the part with the cursor, and where the cursor is in it."""
    shown: list[Row] = []
    found = None
    for y, row in enumerate(rows):
        pieces = _pieces(row, width)
        if cursor and y == cursor[1]:
            found = _place(pieces, cursor[0], width, len(shown))
        elif not row.text.strip() and not (shown and shown[-1].text.strip()):
            continue
        shown += [piece for piece, _ in pieces]
    last = max((y for y, row in enumerate(shown) if row.text.strip()), default=0)
    top = max(0, max(last, found[1] if found else 0) + 1 - height)
    top = min(top, found[1]) if found else top
    return shown[top : top + height], found and (found[0], found[1] - top)


def _place(pieces: Sequence[tuple[Row, Sequence[int]]], column: int, width: int, y: int) -> Cursor:
    for number, (_, columns) in enumerate(pieces):
        if later := [x for x, one in enumerate(columns) if one >= column]:
            return later[0], y + number
    columns = pieces[-1][1]
    x = len(columns) - 1 + column - columns[-1] if columns else column
    return min(x, width - 1), y + len(pieces) - 1


@lru_cache(maxsize=512)
def _pieces(row: Row, width: int) -> list[tuple[Row, list[int]]]:
    """The rows that `row` becomes, each with the columns that its cells came from."""
    # One character for each cell. The second half of a wide character is an empty cell.
    text = "".join(cell[:1] or "\0" for cell in row.cells).rstrip()
    kept = dict.fromkeys(range(len(text)))
    for fill in sorted(_FILL.finditer(text), key=lambda one: -len(one[0])):
        for x in range(fill.start() + _SHORTEST_FILL, fill.end())[: max(0, len(kept) - width)]:
            del kept[x]
    left, pieces = list(kept), []
    while len(left) > width > 1:
        spaces = (n for n in range(width, width // 2, -1) if text[left[n - 1]] == " ")
        end = next(spaces, width - 1 if text[left[width]] == "\0" else width)
        pieces.append(left[:end])
        left = left[end:]
    return [
        (make_row([row.cells[x] for x in piece], (row.styles[x] for x in piece), False), piece)
        for piece in [*pieces, left]
    ]
