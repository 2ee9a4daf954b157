"""Send a screen as the rows that have changed, as fast as the other end draws them."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from termdeck.core.timers import Alarm
from termdeck.machines.rows import encode_row
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.rows import Row

_FRAME_SECONDS = 1 / 60
_BYTES_A_SECOND = 200_000
_WINDOW_BYTES, _WINDOW_FRAMES = 64 << 10, 24
"""The most that may have been sent without the other end saying that it has drawn it."""
_PAGE_LINES = 200
_CALM_SECONDS = 0.3
"""Older lines wait this long after a flood or a resize, which may well go on."""


class ScreenSender:
    def __init__(self, terminal: Callable[[], Terminal], send: Callable[[object], int]) -> None:
        """`send` returns the size of what it has sent."""
        self._terminal, self._send = terminal, send
        self._rows: Sequence[Row] = ()
        self._settings: dict[str, object] = {}
        self._numbering: object = None
        """Line numbers hold for as long as this stays the same."""
        self._top = 0
        self._missing: list[range] = []
        """The lines of the scrollback that the other end lacks, oldest first."""
        self._wants_history = False
        self._in_flight: deque[int] = deque()
        self._next_frame = self._calm_at = 0.0
        self._alarm = Alarm(self._work)
        self._stale = self._awaiting_echo = False
        self.changed()

    def changed(self) -> None:
        self._stale = True
        if self._awaiting_echo or time.monotonic() >= self._next_frame:
            self._awaiting_echo = False
            self._work()
        else:
            self._alarm.by(self._next_frame)

    def expect_echo(self) -> None:
        self._awaiting_echo = True

    def drawn(self, frames: int) -> None:
        for _ in range(min(frames, len(self._in_flight))):
            self._in_flight.popleft()
        if self._stale or (self._wants_history and self._missing):
            self._alarm.at(self._next_frame)

    def send_history(self) -> None:
        self._wants_history = True
        self._alarm.at(self._next_frame)

    def close(self) -> None:
        self._alarm.cancel()

    def _work(self) -> None:
        self._alarm.cancel()
        if len(self._in_flight) >= _WINDOW_FRAMES or sum(self._in_flight) > _WINDOW_BYTES:
            return
        terminal, self._stale = self._terminal(), False
        frame = self._changes(terminal)
        if self._wants_history and self._missing and not terminal.screen.alternate:
            if time.monotonic() < self._calm_at:
                self._alarm.at(self._calm_at)
            elif "history" not in frame and sum(self._in_flight) < _WINDOW_BYTES // 8:
                frame |= self._page(terminal)
        if frame:
            self._in_flight.append(size := self._send(frame))
            self._next_frame = time.monotonic() + max(_FRAME_SECONDS, size / _BYTES_A_SECOND)

    def _changes(self, terminal: Terminal) -> dict[str, Any]:
        rows, screen = terminal.rows(), terminal.screen
        first, top = terminal.first_line, terminal.top_line
        settings: dict[str, object] = {
            "columns": screen.columns,
            "lines": len(rows),
            "cursor": terminal.shown_cursor(),
            "at": (screen.at.x, screen.at.y),
            "shape": screen.cursor_shape,
            "modes": sorted(screen.mode),
            "keyboard": screen.keyboard_flags,
            "other_keys": screen.modify_other_keys,
            "alternate": screen.alternate,
            "first": first,
            "top": top,
        }
        told = self._settings.items()
        frame: dict[str, Any] = dict(one for one in settings.items() if one not in told)
        numbering = (terminal, terminal.resizes)
        if numbering != self._numbering or top < self._top:
            frame["renumbered"] = True
            self._numbering, self._rows, self._missing = numbering, (), []
            self._fall_behind(range(screen.history.start, top))
        elif top - self._top > _PAGE_LINES or (screen.alternate and top > self._top):
            self._fall_behind(range(self._top, top))
        elif top > self._top:
            frame |= _history(terminal, range(max(first, self._top), top))
        if changed := self._changed_rows(rows):
            frame["rows"] = changed
        self._settings, self._rows, self._top = settings, rows, top
        return frame

    def _changed_rows(self, rows: Sequence[Row]) -> list[tuple[int, int | list[str]]]:
        """A row that has only moved is given as the place where it was."""
        before = self._rows
        places = {id(row): y for y, row in enumerate(before)}
        return [
            (y, places[id(row)] if id(row) in places else encode_row(row))
            for y, row in enumerate(rows)
            if y >= len(before) or (row is not before[y] and row != before[y])
        ]

    def _fall_behind(self, lines: range) -> None:
        first = self._terminal().screen.history.start
        self._missing = [one for one in (*self._missing, lines) if one and one.stop > first]
        self._calm_at = time.monotonic() + _CALM_SECONDS

    def _page(self, terminal: Terminal) -> dict[str, Any]:
        newest = self._missing.pop()
        kept = range(max(newest.start, terminal.first_line), newest.stop)
        if not kept:
            self._missing.clear()
            return {}
        if older := kept[:-_PAGE_LINES]:
            self._missing.append(older)
        return _history(terminal, kept[-_PAGE_LINES:])


def _history(terminal: Terminal, lines: range) -> dict[str, Any]:
    return {"history": (lines.start, [encode_row(terminal.line(number)) for number in lines])}
