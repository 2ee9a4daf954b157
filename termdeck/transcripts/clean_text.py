"""Turn a program's raw output into the lines that a person saw, far faster than an emulator.

It knows what prompts and progress bars use to redraw: moving within a line, moving up a few
lines, and erasing. Whatever is drawn on the alternate screen is left out. Every character counts
as one column.
"""

import codecs
import re
from dataclasses import field

from termdeck.core.dataclass import dataclass

EDITABLE_LINES = 100
LONGEST_LINE = 1 << 16
_LONGEST_SEQUENCE = 4096

# Sequences that move nothing: colours, strings such as titles, and the choice of a character set.
_INERT = re.compile(
    r"\x1b(?:\[[0-?]*m|[ -/]+[0-~]"
    r"|[\]PX^_][^\x07\x18\x1a\x1b]*(?:[\x07\x18\x1a]|\x1b\\|(?=\x1b)|\Z))"
)
_CONTROL = re.compile(r"(\x1b\[[0-?]*[ -/]*[@-~]|\x1b[0-~]?|[\x00-\x08\x0b-\x1f\x7f-\x9f])")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x18\x1a\x1b]*\x1b?|[ -/]*)\Z")
_ALTERNATE_MODES = frozenset({"47", "1047", "1049"})


@dataclass
class CleanText:
    """A streaming filter. Its fields are its whole state, and can be stored as JSON."""

    columns: int = 0
    """The terminal's width, or 0 when unknown. Lines are kept whole, not wrapped to it."""
    open_lines: list[str] = field(default_factory=lambda: [""])
    """The latest lines, which the program may still redraw."""
    row: int = 0
    column: int = 0
    alternate: bool = False
    unfinished: str = ""
    undecoded: str = ""

    def feed(self, data: bytes) -> list[str]:
        """Returns the lines that can no longer change."""
        data = bytes.fromhex(self.undecoded) + data
        text, used = codecs.utf_8_decode(data, "replace", False)
        self.undecoded = data[used:].hex()
        text, self.unfinished = self.unfinished + text, ""
        if held := _UNFINISHED.search(text, max(0, text.rfind("\x1b", 0, -1))):
            text, rest = text[: held.start()], held[0]
            # Of a long string, such as an image, only the two ends decide anything.
            self.unfinished = rest if len(rest) < _LONGEST_SEQUENCE else rest[:2] + rest[-1]
        done: list[str] = []
        for index, piece in enumerate(_CONTROL.split(_INERT.sub("", text).replace("\r\n", "\n"))):
            if index % 2:
                self._control(piece, done)
            elif piece and not self.alternate:
                self._write(piece, done)
        self._settle(len(self.open_lines) - EDITABLE_LINES, done)
        return done

    def finish(self) -> list[str]:
        """The program has ended: its remaining lines."""
        done: list[str] = []
        self._start_afresh(done)
        self.alternate, self.unfinished, self.undecoded = False, "", ""
        return done

    def _write(self, text: str, done: list[str]) -> None:
        lines = self.open_lines
        first, *others = text.split("\n")
        self._overwrite(first)
        for index, other in enumerate(others):
            if self.row == len(lines) - 1:
                lines += others[index:]
                self.row, self.column = len(lines) - 1, len(lines[-1])
                break
            self.row, self.column = self.row + 1, 0
            self._overwrite(other)
        if self.column > LONGEST_LINE:
            self._start_afresh(done)

    def _overwrite(self, text: str) -> None:
        if text:
            self._splice(len(text), text)
            self.column += len(text)

    def _splice(self, removed: int, inserted: str) -> None:
        line, at = self.open_lines[self.row], self.column
        self.open_lines[self.row] = line[:at].ljust(at) + inserted + line[at + removed :]

    def _control(self, control: str, done: list[str]) -> None:
        final, parameters = control[-1], control[2:-1]
        if control.startswith("\x1b[?") and final in "hl":
            if not _ALTERNATE_MODES.isdisjoint(parameters[1:].split(";")):
                self.alternate = final == "h"
        elif control == "\x1bc":
            self.alternate = False
            self._start_afresh(done)
        elif self.alternate:
            return
        elif control == "\r":
            self.column = self._row_start()
        elif control == "\b":
            self.column = max(0, self.column - 1)
        elif len(control) > 2 and final in "Hf":
            self._start_afresh(done)
        elif len(control) > 2 and (parameters.isdigit() or not parameters):
            self._edit(final, min(int(parameters[:6] or 0), self.columns or 1000))

    def _edit(self, final: str, argument: int) -> None:
        lines, amount = self.open_lines, max(1, argument)
        match final:
            case "A" | "F":
                for _ in range(amount):
                    self._move_up()
                self.column = self._row_start() if final == "F" else self.column
            case "B" | "E":
                self.row = min(self.row + amount, len(lines) - 1)
                self.column = 0 if final == "E" else self.column
            case "C":
                self.column = min(self.column + amount, LONGEST_LINE)
            case "D":
                self.column = max(0, self.column - amount)
            case "G":
                self.column = self._row_start() + amount - 1
            case "K" if argument != 1:
                lines[self.row] = lines[self.row][: self._row_start() if argument else self.column]
            case "J" if argument == 0:
                lines[self.row :] = [lines[self.row][: self.column]]
            case "P":
                self._splice(amount, "")
            case "X":
                self._splice(amount, " " * amount)
            case "@":
                self._splice(0, " " * amount)

    def _row_start(self) -> int:
        """Where the screen row of the cursor begins, in a line that has wrapped."""
        if not self.columns:
            return 0
        at_the_end = 0 < self.column >= len(self.open_lines[self.row])
        column = self.column - 1 if at_the_end else self.column
        return column // self.columns * self.columns

    def _move_up(self) -> None:
        if self._row_start():
            self.column -= self.columns
        elif self.row:
            self.row -= 1
            if self.columns:
                last = max(0, len(self.open_lines[self.row]) - 1)
                self.column += last // self.columns * self.columns

    def _start_afresh(self, done: list[str]) -> None:
        while self.open_lines and not self.open_lines[-1].strip():
            self.open_lines.pop()
        done += map(str.rstrip, self.open_lines)
        self.open_lines, self.row, self.column = [""], 0, 0

    def _settle(self, count: int, done: list[str]) -> None:
        if (count := min(count, self.row)) > 0:
            done += map(str.rstrip, self.open_lines[:count])
            del self.open_lines[:count]
            self.row -= count
