"""A place in a terminal's text, which steps by characters across the rows of a wrapped line."""

import asyncio
from bisect import bisect_right
from functools import lru_cache

from termdeck.terminal.emulator import Terminal
from termdeck.ui.terminal_text import Position, last_written, whole_line

_STEPS_A_TURN = 2000
# As in vim, a word ends where one of these scripts begins, since they put no spaces between words.
_SCRIPTS = (
    ("\u3040", "\u309f", "hiragana"),
    ("\u30a0", "\u30ff", "katakana"),
    ("\u3300", "\u9fff", "ideograph"),
    ("\uac00", "\ud7a3", "hangul"),
    ("\uf900", "\ufaff", "ideograph"),
    ("\U0001f000", "\U0001faff", "emoji"),
    ("\U00020000", "\U0002fa1f", "ideograph"),
)


@lru_cache(maxsize=1024)
def _kind_of(char: str) -> str:
    first = char[0]
    if first.isspace():
        return ""
    script = next((name for low, high, name in _SCRIPTS if low <= first <= high), "")
    return script or ("word" if first.isalnum() or first == "_" else "punctuation")


class Walker:
    """After each line's last character there is one more place, which counts as a blank."""

    def __init__(self, terminal: Terminal, at: Position) -> None:
        self._terminal = terminal
        self._last_row = last_written(terminal)
        self._steps = 0
        self._load(at[0])
        self.index = max(0, bisect_right(self._places, at) - 1)

    def _load(self, number: int) -> None:
        self.rows = whole_line(self._terminal, number)
        self.chars: list[str] = []
        self._places: list[Position] = []
        for y in self.rows:
            cells = self._terminal.line(y).cells
            self.chars += filter(None, cells)
            self._places += [(y, x) for x, cell in enumerate(cells) if cell]
        self._places.append((self.rows[-1], len(cells)))
        while self.chars and self.chars[-1] == " ":
            del self.chars[-1], self._places[-1]
        self._steps += len(self._places) + 20

    @property
    def at(self) -> Position:
        return self._places[self.index]

    @property
    def char(self) -> str:
        return self.chars[self.index] if self.index < len(self.chars) else ""

    def kind(self, big: bool = False, offset: int = 0) -> str:
        """A word is a run of one kind, and blanks have none. A big word ends only at a blank."""
        index = self.index + offset
        kind = _kind_of(self.chars[index]) if 0 <= index < len(self.chars) else ""
        return "word" if big and kind else kind

    def onto_text(self) -> None:
        """vi's cursor never rests after a line's last character."""
        self.index = max(0, min(self.index, len(self.chars) - 1))

    async def step(self, direction: int) -> bool:
        """One character on, or with -1 back. False at the end of the text."""
        if 0 <= self.index + direction <= len(self.chars):
            self.index += direction
            return True
        return await self.step_line(direction)

    async def step_line(self, direction: int) -> bool:
        """To the start of the next line, or to the end of the one before."""
        number = self.rows.stop if direction > 0 else self.rows.start - 1
        if number < self._terminal.first_line or (direction > 0 and number > self._last_row):
            return False
        self._load(number)
        self.index = 0 if direction > 0 else len(self.chars)
        if self._steps > _STEPS_A_TURN:
            self._steps = 0
            await asyncio.sleep(0)
        return True
