"""Wait for descriptors, waking as seldom as can be.

A wake-up costs more than the few bytes of a spinner that cause it, and the server pays for each
again. So descriptors marked `paced` share one: the first output after a silence is served at once,
and while more keeps coming they are all looked at together, at a steady pace.
"""

import selectors
import time
from collections.abc import Callable

READ, WRITE = selectors.EVENT_READ, selectors.EVENT_WRITE
PACE_SECONDS = 1 / 20

Callback = Callable[[int], None]


class Poller:
    def __init__(self) -> None:
        self._prompt, self._paced = selectors.DefaultSelector(), selectors.DefaultSelector()
        self._prompt.register(self._paced.fileno(), READ)
        self._next_look: float | None = None
        """While this is set, the paced descriptors wake nobody."""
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

    def wait(self, timeout: float | None) -> list[tuple[selectors.SelectorKey, int]]:
        resting = self._next_look is not None
        if self._next_look is not None:
            timeout = self._next_look - time.monotonic()
        found = self._prompt.select(timeout)
        ready = [pair for pair in found if pair[0].data]
        now = time.monotonic()
        if len(ready) < len(found) or (self._next_look is not None and now >= self._next_look):
            paced = self._paced.select(0)
            ready += paced
            self._next_look = now + PACE_SECONDS if paced else None
            if paced and not resting:
                self._prompt.unregister(self._paced.fileno())
            elif resting and not paced:
                self._prompt.register(self._paced.fileno(), READ)
        return ready
