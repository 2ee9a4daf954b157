"""A terminal whose rows come from a `ScreenSender`, and not from a program."""

import marshal
from collections.abc import Callable, Sequence
from dataclasses import field, replace
from functools import lru_cache
from typing import Annotated, Any

import msgspec

from termdeck.core.dataclass import dataclass
from termdeck.core.wire import WireError
from termdeck.machines.messages import Count, Side, checked, understood
from termdeck.machines.rows import decode_row
from termdeck.terminal import modes
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.rows import BLANK, Line, Row

FRAME_LIMIT = 8 << 20
_BYTES_A_LINE = 800
"""The scrollback holds this much for each line that it may have, as a local one does."""

_Small = Annotated[int, msgspec.Meta(ge=0, le=2000)]
_Parts = Annotated[list[str], msgspec.Meta(min_length=1)]


@dataclass(frozen=True)
class ScreenState:
    columns: Side = 80
    lines: Side = 24
    cursor: tuple[_Small, _Small] | None = None
    at: tuple[_Small, _Small] = (0, 0)
    shape: Annotated[int, msgspec.Meta(ge=0, le=6)] = 0
    modes: frozenset[int] = frozenset()
    keyboard: _Small = 0
    other_keys: _Small = 0
    alternate: bool = False
    first: Count = 0
    top: Count = 0


@dataclass(frozen=True)
class ScreenRows:
    renumbered: bool = False
    rows: Annotated[list[tuple[_Small, _Small | _Parts]], msgspec.Meta(max_length=2000)] = field(
        default_factory=list
    )
    history: tuple[Count, list[_Parts]] | None = None


class RemoteTerminal(Terminal):
    def __init__(self, scrollback: int, looked_at: Callable[[], None]) -> None:
        """`looked_at` is called whenever something is read to be drawn."""
        super().__init__(ScreenState.columns, ScreenState.lines, 0)
        self._scrollback, self._looked_at = scrollback, looked_at
        self._state = ScreenState()
        self._rows: list[Row] = [BLANK] * ScreenState.lines
        self._history: dict[int, bytes] = {}
        """By line number. As bytes, a line takes a tenth of the memory."""
        self._history_bytes = 0
        self._floor = 0
        """The lines before this one have been dropped for want of room."""

    def apply(self, frame: dict[str, Any]) -> None:
        changes = checked(frame, ScreenRows)
        self._state = state = replace(self._state, **understood(frame, ScreenState))
        before = [row if len(row.cells) <= state.columns else BLANK for row in self._rows]
        rows = [*before[: state.lines], *[BLANK] * (state.lines - len(before))]
        for y, row in changes.rows:
            if y >= len(rows) or (isinstance(row, int) and row >= len(before)):
                raise WireError("a row is outside the screen")
            rows[y] = before[row] if isinstance(row, int) else decode_row(row, state.columns)
        self._rows = rows
        if changes.renumbered:
            self._history, self._history_bytes, self._floor = {}, 0, 0
        if changes.history:
            self._remember(*changes.history)
        self._dress_screen()

    def _remember(self, start: int, lines: list[list[str]]) -> None:
        for number, parts in enumerate(lines, start):
            if len(parts) % 2 and number not in self._history:
                self._history[number] = packed = marshal.dumps(parts)
                self._history_bytes += len(packed)
        most_lines = self._scrollback + self._scrollback // 4
        most_bytes = max(1 << 20, self._scrollback * _BYTES_A_LINE)
        if len(self._history) > most_lines or self._history_bytes > most_bytes * 5 // 4:
            for number in sorted(self._history):
                if len(self._history) <= self._scrollback and self._history_bytes <= most_bytes:
                    break
                self._history_bytes -= len(self._history.pop(number))
                self._floor = max(self._floor, number + 1)

    def _dress_screen(self) -> None:
        """Keys and the mouse are encoded by what the screen says."""
        screen, state = self.screen, self._state
        screen.columns, screen.lines, screen.alternate = state.columns, state.lines, state.alternate
        old = screen.grid
        screen.grid = [
            old[y] if y < len(old) and old[y].row is row else Line(row)
            for y, row in enumerate(self._rows)
        ]
        screen.at.x, screen.at.y = (
            min(state.at[0], state.columns),
            min(state.at[1], state.lines - 1),
        )
        screen.mode = set(state.modes & modes.KEPT)
        screen.cursor_shape, screen.modify_other_keys = state.shape, state.other_keys
        screen.page.keyboard = (state.keyboard,)
        screen.apply_modes()

    def rows(self) -> Sequence[Row]:
        self._looked_at()
        return self._rows

    def shown_cursor(self) -> tuple[int, int] | None:
        return self._state.cursor

    @property
    def top_line(self) -> int:
        return self._state.top

    @property
    def first_line(self) -> int:
        state = self._state
        return min(state.top, max(state.first, state.top - self._scrollback, self._floor))

    def lacks(self, lines: range) -> bool:
        """Whether any of these is in the scrollback there, and has not arrived."""
        wanted = range(max(lines.start, self.first_line), min(lines.stop, self.top_line))
        return not all(map(self._history.__contains__, wanted))

    def line(self, number: int) -> Row:
        self._looked_at()
        y = number - self._state.top
        if y >= 0:
            return self._rows[y] if y < len(self._rows) else BLANK
        packed = self._history.get(number) if number >= self.first_line else None
        return _unpacked(packed, self._state.columns) if packed else BLANK


@lru_cache(maxsize=256)
def _unpacked(packed: bytes, columns: int) -> Row:
    return decode_row(marshal.loads(packed), columns)
