"""Wait for descriptors, waking as seldom as can be.

Descriptors marked `paced` share one wake-up: during a rest they wake nobody, and at its end they
are all looked at together.
"""

import select
import selectors
import sys
import time
from collections.abc import Callable
from contextlib import suppress

READ, WRITE = select.POLLIN, select.POLLOUT

Callback = Callable[[int], None]

_MOST_READY = 64


class PortableEpoll:
    """As much of `select.epoll` as is used here, for the systems that lack it."""

    def __init__(self) -> None:
        self._selector = selector = selectors.DefaultSelector()
        self.fileno, self.unregister = selector.fileno, selector.unregister

    def register(self, fd: int, events: int) -> None:
        reads = selectors.EVENT_READ if events & READ else 0
        self._selector.register(fd, reads | (selectors.EVENT_WRITE if events & WRITE else 0))

    def poll(self, timeout: float | None, _most: int) -> list[tuple[int, int]]:
        both = selectors.EVENT_READ | selectors.EVENT_WRITE
        ours = {selectors.EVENT_READ: READ, selectors.EVENT_WRITE: WRITE, both: READ | WRITE}
        return [(key.fd, ours.get(events, 0)) for key, events in self._selector.select(timeout)]


if sys.platform == "linux":
    Epoll = select.epoll  # Going through `selectors` would be a quarter of a wake-up's cost.
else:
    Epoll = PortableEpoll


class Poller:
    def __init__(self) -> None:
        self._prompt, self._paced = Epoll(), Epoll()
        self._prompt.register(self._paced.fileno(), READ)
        self._rest_ends: float | None = None
        """While this is set, the paced descriptors wake nobody."""
        self._watched: dict[int, tuple[int, bool, Callback]] = {}

    def watch(self, fd: int, events: int, callback: Callback, paced: bool = False) -> None:
        """With no `events`, stop watching."""
        if before := self._watched.get(fd):
            if before[0] == events and before[1] == paced:
                return
            del self._watched[fd]
            (self._paced if before[1] else self._prompt).unregister(fd)
        if events:
            (self._paced if paced else self._prompt).register(fd, events)
            self._watched[fd] = (events, paced, callback)

    def rest(self, seconds: float | None) -> None:
        """Begin the next rest. With None, the first descriptor that is ready is served at once."""
        if seconds and self._rest_ends is None:
            self._prompt.unregister(self._paced.fileno())
        elif not seconds and self._rest_ends is not None:
            self._prompt.register(self._paced.fileno(), READ)
        self._rest_ends = time.monotonic() + seconds if seconds else None

    def serve(self, timeout: float | None) -> bool:
        """Wait once, and call back those that are ready. Returns whether a rest is still on."""
        if (ends := self._rest_ends) is not None:
            timeout = ends - time.monotonic()
        ready = self._prompt.poll(0 if timeout and timeout < 0 else timeout, _MOST_READY)
        if ends is None:
            resting, is_due = False, (self._paced.fileno(), READ) in ready
        else:
            resting = time.monotonic() < ends
            is_due = not resting
        if is_due:
            ready += self._paced.poll(0, len(self._watched) + 1)
        for fd, events in ready:
            if watched := self._watched.get(fd):
                try:
                    # After a hang-up or an error, reading or writing tells which it was.
                    watched[2](watched[0] if events & ~(READ | WRITE) else events & watched[0])
                except Exception:
                    print_fault()
        return resting


def print_fault() -> None:
    """Whatever went wrong, the other programs live on."""
    with suppress(OSError):
        sys.excepthook(*sys.exc_info())  # As `traceback`, but smaller.
