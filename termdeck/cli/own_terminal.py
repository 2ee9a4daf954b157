"""The client's terminal: make it raw, and give it back as it was."""

from __future__ import annotations

import os
import select
import signal
import termios
import time
import tty
from contextlib import suppress

from termdeck.core.terminal_reset import LEAVE

TYPE_CHECKING = False  # Importing `typing` would take 0.5 MB of this small process.
if TYPE_CHECKING:
    from typing import Any, Self

_WATCHED = (
    signal.SIGWINCH,
    signal.SIGTSTP,
    signal.SIGHUP,
    signal.SIGTERM,
    signal.SIGINT,
    signal.SIGQUIT,
)
_PAUSE_SECONDS = 0.6
_LONGEST_SENTENCE_SECONDS = 10


class OwnTerminal:
    def __init__(self, modes: list[Any] | None) -> None:
        """`modes` are those to give back, if an earlier client has made the terminal raw."""
        *flags, keys = modes or termios.tcgetattr(0)
        self.modes = [*flags, [ord(key) if isinstance(key, bytes) else key for key in keys]]
        self.is_drawn_on = False

    def __enter__(self) -> Self:
        self.signals, self._signal_writer = os.pipe()
        """Gives the number of each signal that the client gets."""
        os.set_blocking(self._signal_writer, False)
        self._handlers = {number: signal.signal(number, lambda *_: None) for number in _WATCHED}
        signal.set_wakeup_fd(self._signal_writer)
        tty.setraw(0, termios.TCSANOW)
        return self

    def __exit__(self, failed: object, *_: object) -> None:
        signal.set_wakeup_fd(-1)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        os.close(self.signals)
        os.close(self._signal_writer)
        with suppress(OSError, termios.error):  # The terminal may have hung up.
            if self.is_drawn_on:
                if failed:
                    discard_typing()
                write(LEAVE)
            termios.tcsetattr(0, termios.TCSAFLUSH, self.modes)


def has_input() -> bool:
    return bool(select.select([0], [], [], 0)[0])


def discard_typing() -> None:
    """Until the user pauses, since the rest of their sentence would reach the wrong program."""
    deadline = time.monotonic() + _LONGEST_SENTENCE_SECONDS
    while select.select([0], [], [], _PAUSE_SECONDS)[0] and read() and time.monotonic() < deadline:
        pass


def show_banner(text: str) -> None:
    """On the last line, over whatever a server has left there."""
    line = f" {text}".ljust(size()[0])[: size()[0] - 1]
    with suppress(OSError):
        write(f"\x1b[?2026l\x1b7\x1b[9999;1H\x1b[0;7m{line}\x1b[0m\x1b[K\x1b8".encode())


def size() -> tuple[int, int]:
    try:
        columns, lines = os.get_terminal_size(0)
    except OSError:
        columns = lines = 0
    return columns or 80, lines or 24


def read() -> bytes:
    try:
        return os.read(0, 1 << 16)
    except OSError:
        return b""


def write(data: bytes) -> None:
    while data:
        select.select([], [1], [])
        data = data[os.write(1, data) :]
