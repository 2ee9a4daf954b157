"""Keys that are typed while ralph works. They must answer no question, and must not be lost."""

import os
import re
import select
import sys
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_NOT_TEXT = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O.)?|[\x00-\x07\x0b-\x1f]")
_LOCAL_MODES, _CHARACTERS = 3, 6


@contextmanager
def unechoed() -> Iterator[None]:
    """Turn off echo and line buffering, so that such keys stay unseen and can be read at once."""
    before, quiet = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    quiet[_LOCAL_MODES] &= ~(termios.ECHO | termios.ICANON)
    quiet[_CHARACTERS][termios.VMIN], quiet[_CHARACTERS][termios.VTIME] = 1, 0
    termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
    try:
        yield
    finally:
        with suppress(termios.error):  # The terminal may have been closed.
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


def typed_ahead() -> str:
    data = b""
    while select.select([sys.stdin], [], [], 0)[0] and (more := os.read(sys.stdin.fileno(), 4096)):
        data += more
    kept: list[str] = []
    for character in _NOT_TEXT.sub("", data.decode(errors="replace").replace("\r", "\n")):
        if character in "\x7f\x08":
            del kept[-1:]
        else:
            kept.append(character)
    return "".join(kept)
