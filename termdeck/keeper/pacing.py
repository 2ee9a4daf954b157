"""When a program's output is read, and when it is passed on.

A wake-up costs more than the bytes that cause it, and the server pays for each again. So the first
output after a silence is passed on at once, and while more keeps coming, that of all programs goes
together, at a steady pace. Whatever somebody waits for, an echo or a query, goes at once.

A program that only trickles is not even read in between, since its pty has room. One that prints
more is read at once, so that it never waits for the keeper, and its output is gathered.
"""

import re
import sys
import time
from collections.abc import Iterable

REST_SECONDS = 1 / 20
SHORT_REST_SECONDS = 1 / 30
BATCH = 64 << 10
"""So much is passed on without waiting for more."""

_FEW_STREAMS = 2
_PLENTY = 1000
"""Nearly the smallest pty buffer (macOS's): any more, and pacing could hold the program up."""
_NEARLY_FULL = 8000 if sys.platform == "linux" else _PLENTY
_LIVELY_SECONDS = 1.0
_WARY_SECONDS = 3600.0
_URGENT_SECONDS = 0.25
"""An answer that takes longer than this is not made noticeably later by the pace."""
_STARTING_SECONDS = 3.0
_QUERY_ENDS = b"cnpqtum\a\\"
_QUERY = re.compile(
    rb"\x1b(?:\[(?:[?>=]?[\d;]*(?:[cnqt]|\$p)|\?\d*[um])"
    rb"|(?:\][\d;]+\?|P[+$]q[ -~]*)(?:\a|\x1b\\))\Z"
)
_LONGEST_QUERY = 48


class Pace:
    def __init__(self) -> None:
        self._lively_until = self._urgent_until = time.monotonic() + _STARTING_SECONDS
        """Until then the program counts as streaming, and not as trickling."""
        self._urgent_bytes = BATCH
        self._wary_until = 0.0

    def is_streaming(self, now: float) -> bool:
        return now <= self._lively_until

    def can_wait(self, now: float) -> bool:
        """Whether its output may be left in its pty during a rest."""
        return now > self._lively_until and now > self._wary_until

    def hurry(self) -> None:
        """It has been given input or a new size, and somebody waits for its answer."""
        now = time.monotonic()
        self._lively_until, self._urgent_bytes = now + _LIVELY_SECONDS, BATCH
        self._urgent_until = max(self._urgent_until, now + _URGENT_SECONDS)

    def is_awaited(self, data: bytes) -> bool:
        """Take note of what it has just printed. Returns whether that must go at once."""
        now, size = time.monotonic(), len(data)
        if size >= _PLENTY:
            if size >= _NEARLY_FULL and now > self._lively_until:
                self._wary_until = now + _WARY_SECONDS  # It is given to sudden bursts.
            self._lively_until = now + _LIVELY_SECONDS
        if now < self._urgent_until and self._urgent_bytes > 0:
            self._urgent_bytes -= size  # Nobody can follow a flood, though a key started it.
            return True
        # A program that waits for a reply prints nothing after its query.
        return data[-1] in _QUERY_ENDS and bool(_QUERY.search(data[-_LONGEST_QUERY:]))


def rest_after(paces: Iterable[Pace]) -> float:
    """A stream gets a smoother pace than a spinner, unless there are too many to watch."""
    now = time.monotonic()
    streams = sum(pace.is_streaming(now) for pace in paces)
    return SHORT_REST_SECONDS if 0 < streams <= _FEW_STREAMS else REST_SECONDS
