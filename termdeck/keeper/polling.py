"""Wait for descriptors, waking as seldom as can be.

Descriptors marked `paced` share one wake-up: during a rest they wake nobody, and at its end they
are all looked at together.
"""

import selectors
import time
from collections.abc import Callable

READ, WRITE = selectors.EVENT_READ, selectors.EVENT_WRITE

Callback = Callable[[int], None]


class Poller:
    def __init__(self) -> None:
        self._prompt, self._paced = selectors.DefaultSelector(), selectors.DefaultSelector()
        self._prompt.register(self._paced.fileno(), READ)
        self._rest_ends: float | None = None
        """While this is set, the paced descriptors wake nobody."""
        self.resting = False
        """The last `wait` ended in the middle of a rest. If it did not, call `rest`."""
        self.watched: dict[int, tuple[int, bool]] = {}

    def watch(self, fd: int, events: int, callback: Callback, paced: bool = False) -> None:
        """With no `events`, stop watching."""
        before = self.watched.get(fd)
        if before == (events, paced):
            return
        if before:
            (self._paced if before[1] else self._prompt).unregister(fd)
            del self.watched[fd]
        if events:
            (self._paced if paced else self._prompt).register(fd, events, callback)
            self.watched[fd] = (events, paced)

    def rest(self, seconds: float | None) -> None:
        """Begin the next rest. With None, the first descriptor that is ready is served at once."""
        if seconds and self._rest_ends is None:
            self._prompt.unregister(self._paced.fileno())
        elif not seconds and self._rest_ends is not None:
            self._prompt.register(self._paced.fileno(), READ)
        self._rest_ends = time.monotonic() + seconds if seconds else None

    def wait(self, timeout: float | None) -> list[tuple[selectors.SelectorKey, int]]:
        if self._rest_ends is None:
            self.resting = False
            found = self._prompt.select(timeout)
            ready = [pair for pair in found if pair[0].data]
            return ready + self._paced.select(0) if len(ready) < len(found) else ready
        ready = self._prompt.select(self._rest_ends - time.monotonic())
        self.resting = time.monotonic() < self._rest_ends
        return ready if self.resting else ready + self._paced.select(0)
