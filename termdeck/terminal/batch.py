"""Draw a batch of plain drawing, as `parser.run` would, with no call for its commonest steps.

Only `deferral` may pass text here: it has made sure that every sequence is whole and only draws.
It also carries out the private modes, so they are passed over.
"""

import re
from functools import lru_cache
from typing import Any

from termdeck.terminal.parser import run_text
from termdeck.terminal.screen import Screen
from termdeck.terminal.sequences import action_of
from termdeck.terminal.style import restyled

_SEQUENCE = re.compile(r"\x1b\[([0-?]*+[@-~])")
# Line ends are written as sequences first, since a search for one first character is far quicker.
_NEXT_LINE, _LINE_FEED = "y", "z"
_STYLE, _PLACE, _COLUMN, _RIGHT, _CALL, _NOTHING = range(6)


@lru_cache(maxsize=16_384)
def _step(code: str) -> tuple[int, Any, Any]:
    if code[0] == "?":
        return _NOTHING, None, None
    token = {_NEXT_LINE: "\r\n", _LINE_FEED: "\n"}.get(code) or f"\x1b[{code}"
    function, arguments = action_of(token)
    if function is None:
        return _STYLE, arguments, None
    first, second = (max(1, number) for number in (*arguments, 1, 1)[:2])
    if function is Screen.cursor_position:
        return _PLACE, first - 1, second - 1
    if function is Screen.cursor_to_column:
        return _COLUMN, first - 1, None
    if function is Screen.cursor_forward:
        return _RIGHT, first, None
    return _CALL, function, arguments


def draw_batch(screen: Screen, batch: str) -> None:
    if "\n" in batch:
        batch = batch.replace("\r\n", f"\x1b[{_NEXT_LINE}").replace("\n", f"\x1b[{_LINE_FEED}")
    parts = _SEQUENCE.split(batch.replace("\r", "\x1b[G"))
    at, grid, columns = screen.at, screen.grid, screen.columns
    last_column, last_row = columns - 1, screen.lines - 1
    x, y, pen = at.x, at.y, screen.pen
    edge = columns if screen.draws_in_runs else 0
    for (kind, first, second), text in zip(
        map(_step, ["?", *parts[1::2]]), parts[::2], strict=True
    ):
        if kind == _STYLE:
            pen = restyled(pen, first)
        elif kind == _PLACE:
            y = first if first < last_row else last_row
            x = second if second < last_column else last_column
        elif kind == _COLUMN:
            x = first if first < last_column else last_column
        elif kind == _RIGHT:
            x = x + first if x + first < last_column else last_column
        elif kind == _CALL:
            at.x, at.y, screen.pen = x, y, pen
            first(screen, *second)
            x, y = at.x, at.y
        if not text:
            continue
        count = len(text)
        end = x + count
        if end <= edge and text.isascii() and text.isprintable():
            line = grid[y]
            cells = line.cells
            gap = x - len(cells)
            if gap >= 0:
                if gap:
                    cells += " " * gap
                    line.styles += [""] * gap
                cells += text
                line.styles += [pen] * count
                line.row = None
            elif cells[x] and (gap + count >= 0 or cells[end]):
                cells[x:end] = text
                line.styles[x:end] = [pen] * count
                line.row = None
            else:
                line.write(x, text, pen)
            x = end
        else:
            at.x, at.y, screen.pen = x, y, pen
            if text.isprintable():
                screen.draw(text)
            else:
                run_text(screen, text)
                edge = columns if screen.draws_in_runs else 0
            x, y, pen = at.x, at.y, screen.pen
    at.x, at.y, screen.pen = x, y, pen
