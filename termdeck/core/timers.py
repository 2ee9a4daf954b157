"""Ways to wait on the server's loop: a call that is due later, and waits with a limit."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

_POLL_SECONDS = 0.03


class Alarm:
    """Calls `ring` once, at the time that it was last set to. Times are by `time.monotonic`."""

    def __init__(self, ring: Callable[[], object]) -> None:
        self._ring = ring
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_set(self) -> bool:
        return self._timer is not None

    def at(self, when: float) -> None:
        self.cancel()
        self._timer = asyncio.get_running_loop().call_at(when, self._go_off)

    def after(self, seconds: float) -> None:
        self.at(time.monotonic() + seconds)

    def by(self, when: float) -> None:
        """Like `at`, but an earlier time that is already set stays."""
        if self._timer is None or when < self._timer.when():
            self.at(when)

    def within(self, seconds: float) -> None:
        """Like `after`, but an earlier time that is already set stays."""
        self.by(time.monotonic() + seconds)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _go_off(self) -> None:
        self._timer = None
        self._ring()


@asynccontextmanager
async def move_on_after(seconds: float | None) -> AsyncIterator[None]:
    """Like `asyncio.timeout`, but running out of time ends the block without an error."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            yield


async def holds_within(seconds: float, condition: Callable[[], object]) -> bool:
    """Poll a condition that no event announces. Returns whether it came to hold in time."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(_POLL_SECONDS)
    return True
