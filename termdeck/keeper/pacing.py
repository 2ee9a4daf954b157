"""When a program's output is read, and when it is passed on.

A wake-up costs more than the bytes that cause it, and the server pays for each again. So the first
output after a silence is passed on at once, and while more keeps coming, that of all programs goes
together, on a beat. The server may ask for a slower beat for a program that nobody watches closely.
Whatever somebody waits for goes at once, like an echo or a query, and a report or a bell never
waits for a slow beat.

A program that only trickles is not even read in between, since its pty has room. Any other is read
at once, so that it never waits for the keeper, and its output is gathered.
"""

import re
import sys
import time

STREAM_SECONDS = 1 / 30
TRICKLE_SECONDS = 1 / 20
LONGEST_REST_SECONDS = 1 / 15
BATCH = 64 << 10
"""So much is passed on without waiting for more."""

_PLENTY = 1000
"""Nearly the smallest pty buffer (macOS's): any more, and pacing could hold the program up."""
_NEARLY_FULL = 8000 if sys.platform == "linux" else _PLENTY
_LIVELY_SECONDS = 1.0
_SILENCE_SECONDS = 1.5
_WARY_SECONDS = 3600.0
_URGENT_SECONDS = 0.25
"""An answer that takes longer than this is not made noticeably later by the beat."""
_DRAWING_SECONDS = 3.0
"""For so long after its start or a resize, the server looks closely at what it draws."""
_REPORT_SECONDS = 0.5
"""The same after a report, which comes before its dialog."""
_QUERY = re.compile(rb"\x1b(?:\[(?:[?>=]?[\d;]*+(?:[cnqt]|\$p)|\?u)|\](?![012];)[\d;]++\?|P[+$]q)")
_QUERY_ENDS = b"cnpqtu\a\\8"
_QUERY_TAIL = 40
"""A program that waits for a reply prints next to nothing after its query."""
_OSC = re.compile(rb"\](?<=\x1b\])(\d*+)[^\a\x1b]*+(\a?)")
_TITLES_AND_LINKS = (b"0", b"1", b"2", b"8")


class Pace:
    def __init__(self) -> None:
        now = time.monotonic()
        self.asked = 0.0
        """The seconds between beats that the server has asked for, if it has."""
        self._lively_until = self._urgent_until = self._attended_until = now + _DRAWING_SECONDS
        self._urgent_bytes = BATCH
        self._wary_until = 0.0
        self._printed_at = self._passed_at = now

    def can_wait(self, now: float) -> bool:
        """Whether its output may be left in its pty during a rest."""
        trickles = self._lively_until < now < self._printed_at + _SILENCE_SECONDS
        return trickles and now > self._wary_until

    def beat(self, now: float) -> float:
        if not self.asked or now < self._urgent_until + _LIVELY_SECONDS:
            return STREAM_SECONDS if now <= self._lively_until else TRICKLE_SECONDS
        return self.asked if now > self._attended_until else TRICKLE_SECONDS

    def take_turn(self, now: float, beat: float, gathered: bytearray) -> bool:
        """Whether a beat has come since its last turn. All count from zero, and so go together."""
        if beat > LONGEST_REST_SECONDS and _reports(gathered):
            self._attended_until = now + _REPORT_SECONDS
        elif beat > TRICKLE_SECONDS and now // beat == self._passed_at // beat:
            return False
        self._passed_at = now
        return True

    def resized(self) -> None:
        self.hurry()
        self._attended_until = time.monotonic() + _DRAWING_SECONDS

    def hurry(self) -> None:
        """It has been given input, and somebody waits for its answer."""
        now = time.monotonic()
        self._lively_until = now + _LIVELY_SECONDS
        self._urgent_until = max(self._urgent_until, now + _URGENT_SECONDS)
        self._urgent_bytes = BATCH

    def is_awaited(self, data: bytes) -> bool:
        """Take note of what it has just printed. Returns whether that must go at once."""
        now, size = time.monotonic(), len(data)
        before, self._printed_at = self._printed_at, now
        if size >= _PLENTY:
            if size >= _NEARLY_FULL and self._lively_until < now < before + _SILENCE_SECONDS:
                self._wary_until = now + _WARY_SECONDS  # Its trickle turns into sudden bursts.
            self._lively_until = now + _LIVELY_SECONDS
        if now < self._urgent_until and self._urgent_bytes > 0:
            self._urgent_bytes -= size  # Nobody can follow a flood, though a key started it.
            return True
        if now > before + _SILENCE_SECONDS:
            return True
        return data[-1] in _QUERY_ENDS and bool(_QUERY.search(data, size - _QUERY_TAIL))


def _reports(data: bytearray) -> bool:
    """Whether it rings the bell, or tells the terminal anything but a title or a link."""
    bells = data.count(b"\a")
    for number, ending in _OSC.findall(data):
        if number not in _TITLES_AND_LINKS:
            return True
        bells -= len(ending)
    return bells > 0
