"""Name the keys in what was typed to a program, whichever keyboard protocol it asked for."""

from termdeck.terminal.events import Key
from termdeck.terminal.input import InputDecoder

_MOST_BYTES = 256
"""Anything longer is text, and too slow to decode on the server's loop."""


def keys_in(data: bytes) -> list[str]:
    if len(data) > _MOST_BYTES:
        return []
    decoder = InputDecoder()
    return [one.name for one in (*decoder.feed(data), *decoder.flush()) if isinstance(one, Key)]
