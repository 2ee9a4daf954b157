"""Drop the repeats of a key that has done its job, whether it is held down or has bounced.

A terminal does not say that a key is a repeat, so time has to tell.
"""

import time


class HeldKey:
    def __init__(self) -> None:
        self._name = ""
        self._at = 0.0
        self._quiet_seconds = 0.0
        """How long that key must stay away before it counts again. It is 0 unless it is spent."""
        self._settle_seconds = 0.0

    def is_repeat(self, name: str) -> bool:
        """Call for every key, before anything acts on it."""
        now = time.monotonic()
        repeats = name == self._name and now - self._at < self._quiet_seconds
        self._name, self._at = name, now
        self._quiet_seconds = self._settle_seconds if repeats else 0.0
        return repeats

    def spend(self, settle_seconds: float) -> None:
        """Ignore the last key until it has not come for a while, or another key is pressed."""
        # A keyboard waits up to two thirds of a second before its first repeat.
        self._quiet_seconds, self._settle_seconds = 2 * settle_seconds, settle_seconds
