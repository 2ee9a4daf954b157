"""Whoever started a worker hears through this how it is getting on."""

from termdeck.core.signal import Signal
from termdeck.core.spending import Spending


class Overseer:
    async def spent(self, total: Spending) -> None:
        """What the worker has spent since it started."""

    async def cap_reached(self) -> str:
        """Why it may spend no more, or "". This is asked several times a second."""
        return ""

    async def retrying(self, error: str) -> None:
        """The error of a request that its agent keeps trying, and "" once that is over."""

    async def parked(self, request: Signal | None) -> None:
        """A request that waits for the user, and None afterwards."""
