"""What was typed to a program."""

import time

from termdeck.terminal.events import Key
from termdeck.terminal.input import InputDecoder
from termdeck.watch import timing

_KEPT_BYTES = 16_384
_MOST_BYTES = 256
"""Anything longer is text, and too slow to decode on the server's loop."""


class RecentInput:
    def __init__(self) -> None:
        self.data = b""
        """The line that is being typed, or else the one that was last entered."""
        self.entered_at = 0.0

    def add(self, data: bytes) -> None:
        if time.monotonic() - self.entered_at > timing.NEW_LINE and self.data.endswith(b"\r"):
            self.data = b""
        self.data = (self.data + data)[-_KEPT_BYTES:]
        if data.endswith((b"\r", b"\n")):
            self.entered_at = time.monotonic()


def keys_in(data: bytes) -> list[str]:
    """The keys' names, whichever keyboard protocol the program asked for."""
    if len(data) > _MOST_BYTES:
        return []
    decoder = InputDecoder()
    return [one.name for one in (*decoder.feed(data), *decoder.flush()) if isinstance(one, Key)]
