"""A file's lines, coloured piece by piece as they come into view."""

from bisect import bisect_right
from collections.abc import Sequence

from termdeck.core.text import visible
from termdeck.ui.text.blocks import TAB_SIZE
from termdeck.ui.text.highlight import LONGEST_LINE, MOST_CHARACTERS, highlight
from termdeck.ui.text.spans import Line
from termdeck.workspace.pacing import paced

WIDEST = 10_000


class Source:
    def __init__(self, path: str, lines: Sequence[str]) -> None:
        """Slow on a large file, so call it in a thread."""
        self.lines, self._path = lines, path
        self._starts = _piece_starts(lines)
        self._coloured: dict[int, list[Line]] = {}

    def line(self, index: int) -> Line:
        piece = self._piece(index)
        if coloured := self._coloured.get(piece):
            return coloured[index - self._starts[piece]]
        return [("text", _safe(self.lines[index]))]

    def uncoloured(self, indexes: range) -> set[int]:
        """The pieces that these lines wait for."""
        return {self._piece(index) for index in indexes} - self._coloured.keys()

    def colour(self, piece: int) -> None:
        """Slow, so call it in a thread."""
        end = self._starts[piece + 1] if piece + 1 < len(self._starts) else None
        lines = [_safe(line) for line in paced(self.lines[self._starts[piece] : end])]
        self._coloured[piece] = highlight(lines, self._path)

    def _piece(self, index: int) -> int:
        return bisect_right(self._starts, index) - 1


def _safe(line: str) -> str:
    return visible(line[:WIDEST]).expandtabs(TAB_SIZE) + ("…" if len(line) > WIDEST else "")


def _piece_starts(lines: Sequence[str]) -> list[int]:
    """Each piece is lexed alone, so prefer to start one at an unindented line after a blank."""
    starts, size = [0], 0
    for index, line in paced(enumerate(lines)):
        is_seam = line[:1].strip() and not lines[index - 1].strip()
        if size > MOST_CHARACTERS * (0.5 if is_seam else 0.9):
            starts.append(index)
            size = 0
        size += (
            min(len(line), LONGEST_LINE) + (TAB_SIZE - 1) * line.count("\t", 0, LONGEST_LINE) + 1
        )
    return starts
