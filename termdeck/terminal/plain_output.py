"""Plain output: text and SGR, which can be measured and skipped without being parsed."""

import re

from termdeck.terminal.reflow import Shape, shape_of, written_length
from termdeck.terminal.sequences import LONGEST_SEQUENCE
from termdeck.terminal.style import restyled
from termdeck.terminal.widths import to_cells

_PARAMETERS = b"[0-;]{0,%d}+" % (LONGEST_SEQUENCE - 3)
_SGR = re.compile(rb"\x1b\[%sm" % _PARAMETERS)
_NOT_SGR = re.compile(rb"\x1b(?!\[%sm)" % _PARAMETERS)
_NOT_SGR_OR_ERASE = re.compile(rb"\x1b(?!\[(?:%sm|[012]?K))" % _PARAMETERS)
_TEXT = bytes((0x1B, *range(0x20, 0x7F), *range(0x80, 0x100)))


def is_plain(data: bytes, lines: int = 0) -> bool:
    """Whether it is text and SGR, with no control but the CR LF of so many lines."""
    if b"\x1b" in data and _NOT_SGR.search(data):
        return False
    return len(data.translate(None, _TEXT)) == 2 * lines


def only_moves_down(data: bytes) -> bool:
    """Whether it is plain but for CR, LF, tabs, backspaces and erasing within the row."""
    if b"\x1b" in data and _NOT_SGR_OR_ERASE.search(data):
        return False
    return not data.translate(None, _TEXT + b"\r\n\t\b")


def pen_after(pen: str, data: bytes) -> str:
    """The style in force after `data`. Only what follows its last reset has to be read."""
    if b"\x1b" not in data:
        return pen
    start = max(0, data.rfind(b"\x1b[0m"))
    start = max(start, data.rfind(b"\x1b[m", start))
    for sequence in _SGR.findall(data, start):
        pen = restyled(pen, sequence[2:-1].decode())
    return pen


def line_shape(line: bytes, trimmed: bool = False) -> Shape:
    if line.isascii():
        text = _SGR.sub(b"", line)
        return len(text.rstrip(b" ") if trimmed else text)
    # Each piece is decoded by itself, as in the parser. Otherwise the halves of a broken character
    # on either side of a style would be joined.
    cells = to_cells("".join([piece.decode("utf-8", "replace") for piece in _SGR.split(line)]))
    return shape_of(cells, written_length(cells) if trimmed else len(cells))
