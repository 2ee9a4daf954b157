"""Rows to bytes for the user's terminal."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import compress, count
from operator import ne

from termdeck.terminal.colours import Depth
from termdeck.terminal.rows import Row, style_runs
from termdeck.terminal.style import KEPT_INSIDE, StyleParts, link_of, look_of
from termdeck.terminal.widths import char_width

# Terminals agree on the width of these: the European alphabets, punctuation, boxes, Braille,
# and then kana, ideographs, Hangul and the full-width forms.
_AGREED_NARROW = (
    " -~\xa0-\xac\xae-\u02ff\u0391-\u03a1\u03a3-\u0482\u2010-\u2027\u2500-\u259f\u2800-\u28ff"
)
_NOT_NARROW = re.compile(f"[^{_AGREED_NARROW}]")
_AGREED_WIDE = (
    ("\u4e00", "\u9fa5"),
    ("\u3041", "\u3096"),
    ("\u30a1", "\u30fe"),
    ("\uac00", "\ud7a3"),
    ("\u3000", "\u3029"),
    ("\uff01", "\uff60"),
)
_END_LINK = "\x1b]8;;\x1b\\"
_FEW_BLANKS = 5
"""Up to this many spaces are no longer than the sequence that would erase their cells."""


@lru_cache(maxsize=4096)
def _disputed_width(cell: str) -> int:
    """The most cells that a terminal may give this one, or 0 if they all agree."""
    if not _NOT_NARROW.search(cell):
        return 0
    if len(cell) == 1 and any(first <= cell <= last for first, last in _AGREED_WIDE):
        return 0
    widest = 0
    for char in cell:
        if char >= "\U0001f000" and unicodedata.category(char) in ("So", "Sk", "Cn"):
            widest += 2
        else:
            spacing = char == "\ufe0f" or unicodedata.category(char) in ("Mc", "Cn", "Lo")
            widest += char_width(char) or spacing
    return widest


@lru_cache(maxsize=4096)
def _opening(style: str, depth: Depth, base: str) -> str:
    # tmux drops a sequence with 64 bytes of parameters, so none has more than two colours.
    look, default = look_of(style), look_of(base)
    if look.foreground is None:
        look.foreground = default.foreground
    if look.background is None:
        look.background = default.background
    underline_colour = StyleParts(underline_colour=look.underline_colour).sgr(depth)
    look.underline_colour = None
    codes = look.sgr(depth)
    opening = f"\x1b[0;{codes}m" if codes else "\x1b[m"
    if underline_colour:
        opening += f"\x1b[{underline_colour}m"
    # The consoles with 16 colours print a link's address instead of hiding it.
    link = link_of(style)
    if link and depth is not Depth.BASIC and not link.startswith(KEPT_INSIDE):
        return f"{opening}\x1b]8;{link}\x1b\\"
    return opening


class Painter:
    """Draws rows for one client. `base` is the SGR parameters of its default colours."""

    def __init__(self, depth: Depth, base: str = "") -> None:
        self.depth = depth
        self.base = base

    def paint(self, row: Row, column: int, width: int, start: int = 0) -> bytes:
        """Draw `width` of the row's cells from `start` on, with the cursor already at `column`."""
        if width <= 0:
            return b""
        text, cells, styles, _, _ = row
        if start or len(cells) > width:
            cells, styles = _clipped(cells, start, start + width), styles[start : start + width]
            text = "".join(cells)
        narrow = len(text) == len(cells) and (text.isascii() or not _NOT_NARROW.search(text))
        runs = style_runs(styles)
        if runs and not runs[-1][0] and text[-1] == " ":
            # Unstyled blanks at the end are erased with the rest.
            length = runs.pop()[1] - (len(text) - len(text.rstrip(" ")))
            if length > 0:
                runs.append(("", length))
        depth, base = self.depth, self.base
        out = []
        x = 0
        style = None
        for style, length in runs:
            opening = _opening(style, depth, base)
            out.append(opening)
            run = text[x : x + length] if narrow else "".join(cells[x : x + length])
            if not narrow and _NOT_NARROW.search(run):
                run = _anchored(cells[x : x + length], column + x, column + width)
            out.append(run)
            # Only an opening that starts a link ends in something other than SGR's `m`.
            if opening[-1] != "m":
                out.append(_END_LINK)
            x += length
        if x < width:
            if style != "":
                out.append(_opening("", depth, base))
            out.append(f"\x1b[{width - x}X" if width - x > _FEW_BLANKS else " " * (width - x))
        return "".join(out).encode()


def changed_cells(old: Row, new: Row, start: int, end: int) -> tuple[int, int]:
    """Of the cells from `start` up to `end`, those to paint so that `old` becomes `new`."""
    before, cells, styles = old.cells, new.cells, new.styles
    length = min(len(before), len(cells))
    first, last = _in_common(before, cells, length), max(len(before), len(cells))
    restyled = old.styles != styles
    if restyled and first:
        first = _in_common(old.styles[:first], styles, first)
    if length == last:
        last -= _in_common(reversed(before), reversed(cells), length)
        if restyled and last < length:
            last = length - _in_common(reversed(old.styles[last:]), reversed(styles), length - last)
    if first >= last:
        return start, start
    # An empty cell is the right half of a wide character, which is painted whole.
    if ("",) in (before[first : first + 1], cells[first : first + 1]):
        first -= 1
    if ("",) in (before[last : last + 1], cells[last : last + 1]):
        last += 1
    first = max(first, start)
    if first < length and (" " in styles[first] or " " in styles[min(last, length) - 1]):
        # A style with a space has a link. A terminal takes a link that is painted in pieces for
        # several links, so the whole row is painted.
        return start, end
    if not new.text.isascii():
        part = cells[first:last]
        has_cluster = len("".join(part)) + part.count("") > len(part)
        last = _past_overflow(cells, first if has_cluster else last - 1, last)
    return first, min(last, end)


def _in_common(one: Iterable[str], other: Iterable[str], most: int) -> int:
    """How many items the two have in common at their start. Written so, the loop runs in C."""
    return next(compress(count(), map(ne, one, other)), most)


def _past_overflow(cells: Sequence[str], first: int, last: int) -> int:
    """Move `last` past the cells that a terminal may cover by drawing an earlier one too wide."""
    for x, cell in enumerate(cells[first:], first):
        if x >= last and cell:
            break
        last = max(last, x + (_disputed_width(cell) or 1))
    return last


def _clipped(cells: tuple[str, ...], start: int, end: int) -> tuple[str, ...]:
    shown = cells[start:end]
    if shown and not shown[0]:
        shown = (" ", *shown[1:])
    if end < len(cells) and not cells[end]:
        shown = (*shown[:-1], " ")
    return shown


def _anchored(cells: Sequence[str], column: int, limit: int) -> str:
    """The cells' text, with the cursor put right after each one of disputed width."""
    out = list(cells)
    for index, widest in enumerate(map(_disputed_width, cells)):
        if not widest:
            continue
        cell, x = cells[index], column + index
        width = 2 if index + 1 < len(cells) and not cells[index + 1] else 1
        if x + widest > limit:
            cell = cell[0] if x + _disputed_width(cell[0]) <= limit else "\ufffd"
        # Erased first, in case the terminal draws it narrower.
        erase = "\x1b[2X" if width == 2 else ""
        move = f"\x1b[{x + width + 1}G" if x + width < limit else ""
        out[index] = erase + cell + move
    return "".join(out)
