"""What is selected, as cells to mark and as text."""

from enum import StrEnum

from termdeck.core.dataclass import dataclass
from termdeck.terminal.emulator import Terminal
from termdeck.ui.terminal_text import FAR, Match, Position, text_of, whole_line


class SelectionShape(StrEnum):
    CHARACTERS = "text"
    LINES = "lines"
    BLOCK = "block"


@dataclass(frozen=True)
class Selection:
    terminal: Terminal
    shape: SelectionShape
    anchor: Position
    cursor: Position
    to_line_ends: bool = False
    """The cursor has gone to the end of its line, so a block takes each row to its end."""
    inclusive: bool = True
    """As in vi. In emacs, the character at the later end is left out."""

    def ends(self) -> Match:
        first, last = sorted((self.anchor, self.cursor))
        if self.shape is SelectionShape.LINES:
            above, below = whole_line(self.terminal, first[0]), whole_line(self.terminal, last[0])
            return Match((above[0], 0), (below[-1], FAR))
        if self.shape is SelectionShape.BLOCK:
            right = max(x + self._overhang(y, x) for y, x in (first, last))
            if not self.inclusive:
                right = max(first[1], last[1]) - 1
            left = min(first[1], last[1])
            return Match((first[0], left), (last[0], FAR if self.to_line_ends else right))
        return Match(first, last if self.inclusive else (last[0], last[1] - 1))

    def _overhang(self, y: int, x: int) -> int:
        return 1 if self.terminal.line(y).cells[x + 1 : x + 2] == ("",) else 0

    def cells_on(self, rows: range) -> dict[int, range]:
        return self.ends().cells_on(rows, self.shape is SelectionShape.BLOCK)

    async def text(self) -> str:
        return await text_of(self.terminal, self.ends(), self.shape is SelectionShape.BLOCK)
