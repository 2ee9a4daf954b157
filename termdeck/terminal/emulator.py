"""One pane's terminal: a program's bytes in, rows and effects out."""

from collections.abc import Iterator, Sequence

from termdeck.core.text import one_line
from termdeck.terminal import modes
from termdeck.terminal.colours import OuterColours
from termdeck.terminal.deferral import Deferral
from termdeck.terminal.effects import USUALLY_KEPT, Effect, latest_of_each_kind
from termdeck.terminal.history import ScrollbackHistory
from termdeck.terminal.jump import JumpScroll
from termdeck.terminal.parser import Splitter
from termdeck.terminal.rows import BLANK, Row
from termdeck.terminal.screen import Screen
from termdeck.terminal.state import ScreenSnapshot, capture, reinstate
from termdeck.terminal.widths import to_cells

_PIECE_BYTES = 131_072
"""Output is parsed in pieces, so that a huge read never becomes one huge list of tokens."""


class Terminal:
    def __init__(self, columns: int, lines: int, scrollback: int = 10_000) -> None:
        columns, lines = max(1, columns), max(1, lines)
        self.screen = Screen(columns, lines, ScrollbackHistory(scrollback, columns))
        self.resizes = 0
        self._splitter = Splitter()
        self._jump = JumpScroll(self.screen)
        self._deferral = Deferral(self.screen)
        self.screen.catch_up = self.catch_up

    def catch_up(self) -> None:
        """Draw the output that has been put off. Only one of these two holds any at a time."""
        self._jump.catch_up()
        self._deferral.catch_up()

    def catching_up(self) -> Iterator[None]:
        """Catch up in steps of about a millisecond. The terminal may be used between them."""
        return self._deferral.in_steps()

    @property
    def room(self) -> int:
        """How much more may be fed before catching up all at once would take too long."""
        return self._deferral.room

    @property
    def colours(self) -> OuterColours:
        return self.screen.colours

    @colours.setter
    def colours(self, colours: OuterColours) -> None:
        self.screen.colours = colours

    @property
    def cell_size(self) -> tuple[int, int] | None:
        """A cell's width and height in pixels."""
        return self.screen.cell_size

    @cell_size.setter
    def cell_size(self, size: tuple[int, int] | None) -> None:
        self.screen.cell_size = size

    def feed(self, data: bytes) -> list[Effect]:
        """Take a program's output, split anywhere. Returns what it asked for, in order."""
        screen = self.screen
        for start in range(0, len(data), _PIECE_BYTES):
            piece = self._splitter.whole(data[start : start + _PIECE_BYTES])
            if not piece:
                continue
            if self._jump.suits(piece):
                self._deferral.catch_up()
                if self._jump.take(piece):
                    continue
            self._jump.catch_up()
            self._deferral.take(piece.decode("utf-8", "replace"))
            if len(screen.effects) > USUALLY_KEPT:
                screen.effects = latest_of_each_kind(screen.effects)
        effects, screen.effects = screen.effects, []
        return effects

    def resize(self, columns: int, lines: int) -> None:
        """Reflow to a new size. Line numbers from before a change of width no longer hold."""
        before = self.screen.columns, self.screen.lines
        self.screen.resize(max(1, lines), max(1, columns))
        self.resizes += before != (self.screen.columns, self.screen.lines)

    def restart(self, note: str) -> None:
        """Make ready for another program: the output so far stays, above a divider."""
        screen = self.screen
        screen.catch_up()
        self._splitter = Splitter()
        screen.use_alternate(False)
        screen.reset_modes()
        used = [y for y, row in enumerate(screen.frozen()) if row.text.strip()]
        screen.cursor_position(used[-1] + 1 if used else 1)
        if used:
            screen.grid[used[-1]].set_wrapped(False)
            screen.next_line()
        screen.erase_in_display()
        label = f"── {one_line(note)} " if note else ""
        screen.pen = "2"
        screen.draw(label + "─" * (screen.columns - len(to_cells(label))))
        screen.pen = ""
        screen.next_line()

    def clear_history(self) -> None:
        self.catch_up()
        self.screen.history.clear()

    # What to show

    def rows(self) -> Sequence[Row]:
        """The screen's rows. While synchronized output is open, those of the last whole frame."""
        self._deferral.catch_up()
        if held := self.screen.held:
            return held.rows
        self.catch_up()
        return self.screen.frozen()

    def shown_cursor(self) -> tuple[int, int] | None:
        screen = self.screen
        self._deferral.catch_up()
        if screen.held:
            return screen.held.cursor
        self.catch_up()
        return screen.visible_cursor()

    @property
    def open_frame(self) -> object | None:
        """Stands for the synchronized frame that is being drawn, if any. Asking draws nothing."""
        return self._deferral.open_frame

    def end_synchronized(self) -> None:
        self._deferral.catch_up()
        self.screen.switch(modes.SYNCHRONIZED, False)

    def text_rows(self) -> list[str]:
        """The live screen's text, right-trimmed."""
        self.catch_up()
        return [(line.row or line.freeze()).text.rstrip(" ") for line in self.screen.grid]

    # Lines by number

    @property
    def top_line(self) -> int:
        self.catch_up()
        return self.screen.history.end

    @property
    def first_line(self) -> int:
        top = self.top_line
        return top if self.screen.alternate else self.screen.history.start

    def line(self, number: int) -> Row:
        screen = self.screen
        y = number - self.top_line
        if y < 0:
            return BLANK if screen.alternate else screen.history.row(number)
        return screen.grid[y].freeze() if y < screen.lines else BLANK

    @staticmethod
    def text(row: Row) -> str:
        return row.text.rstrip(" ")

    # Snapshots

    def snapshot(self) -> ScreenSnapshot:
        self._deferral.catch_up()
        return capture(self.screen, bytes(self._splitter.pending), self._jump.backlog)

    @classmethod
    def from_snapshot(cls, snapshot: ScreenSnapshot, scrollback: int) -> "Terminal":
        terminal = cls(snapshot.settings.columns, len(snapshot.rows), scrollback)
        reinstate(terminal.screen, snapshot)
        terminal._splitter = Splitter(snapshot.pending)
        terminal._jump.backlog = snapshot.backlog
        return terminal
