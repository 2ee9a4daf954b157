"""A row on a link: its flags, then a style and a text for each run.

The cells are worked out again from the text, by the same rule as a program's output. So whatever
arrives holds no control character, and takes exactly the room that it seems to.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from termdeck.core.wire import WireError
from termdeck.terminal.rows import Row, make_row, style_runs
from termdeck.terminal.style import KEPT_INSIDE, linked, restyled
from termdeck.terminal.widths import to_cells

_WRAPPED, _PROMPT = "w", "p"
_STYLE = re.compile(r"((?:\d{0,3}[;:]){0,40}\d{0,3})(?: ([!-~]{1,8192}))?", re.ASCII)
_WEB = re.compile(r"https?://(?!localhost\b|127\.|0\.0\.0\.0|\[::1?\])|mailto:", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_JOINING = re.compile("[\u200d\U0001f1e6-\U0001f1ff\U0001f3fb-\U0001f3ff]")
_CHARACTERS_A_CELL = 32


def encode_row(row: Row) -> list[str]:
    parts, start = [_WRAPPED * row.wrapped + _PROMPT * row.prompt], 0
    for style, count in style_runs(row.styles):
        text = "".join(cells := row.cells[start : start + count])
        if _JOINING.search(text) and tuple(to_cells(text)) != cells:
            # Cells that were drawn apart, such as two halves of flags, would be read as one.
            parts += (part for cell in cells if cell for part in (style, cell))
        else:
            parts += style, text
        start += count
    return parts


def decode_row(parts: Sequence[str], columns: int) -> Row:
    if len(parts) % 2 == 0:
        raise WireError("a row is not whole")
    cells: list[str] = []
    styles: list[str] = []
    for style, text in zip(parts[1::2], parts[2::2], strict=True):
        if len(cells) >= columns:
            break
        new = _cells(text[: columns * _CHARACTERS_A_CELL])
        cells += new
        styles += [_safe_style(style)] * len(new)
    if len(cells) > columns and not cells[columns]:
        cells[columns - 1] = " "
    return make_row(cells[:columns], styles[:columns], _WRAPPED in parts[0], _PROMPT in parts[0])


def _cells(text: str) -> Sequence[str]:
    return text if text.isascii() and text.isprintable() else to_cells(_SURROGATE.sub("", text))


@lru_cache(maxsize=1024)
def _safe_style(style: str) -> str:
    found = _STYLE.fullmatch(style)
    return linked(restyled("", found[1]), _safe_link(found[2] or "")) if found and style else ""


def _safe_link(link: str) -> str:
    """Keep a link to a file or to `localhost` from the user's terminal: it would open it here."""
    address = link.partition(";")[2]
    return link if not link or _WEB.match(address) else KEPT_INSIDE + address
