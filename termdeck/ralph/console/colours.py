"""Colour by role, in the terminal's own sixteen, so that it suits dark and light."""

import os
from typing import TextIO

from termdeck.core.dataclass import dataclass

_CODES = {
    "observe": "36",
    "plan": "34",
    "tool": "33",
    "verify": "35",
    "compact": "36",
    "checkpoint": "36",
    "ralph": "1",
    "done": "1;32",
    "failed": "1;31",
    "strong": "1",
    "dim": "2",
    "+": "32",
    "-": "31",
    "@": "36",
}


def is_capable(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


@dataclass(frozen=True)
class Paint:
    stream: TextIO

    def __call__(self, role: str, text: str) -> str:
        coloured = role in _CODES and is_capable(self.stream) and not os.environ.get("NO_COLOR")
        return f"\x1b[{_CODES[role]}m{text}\x1b[m" if coloured and text else text
