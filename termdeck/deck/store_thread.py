"""The main database, used from the loop without blocking it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from termdeck.deck.events import Events
from termdeck.store.database import Database

P = ParamSpec("P")
T = TypeVar("T")


class StoreThread:
    """Runs store functions one at a time, in the order they were asked for."""

    def __init__(self, database: Database, events: Events) -> None:
        self._database = database
        self._events = events
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="store")

    def run(
        self, work: Callable[Concatenate[Database, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        job = partial(work, self._database, *args, **kwargs)
        # Shielded, because a caller that gives up must not take its write with it.
        return asyncio.shield(asyncio.wrap_future(self._thread.submit(job)))

    def later(
        self, work: Callable[Concatenate[Database, P], object], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Like `run`, for a write that nobody waits for. A failure is shown to the user."""
        self.run(work, *args, **kwargs).add_done_callback(self._events.report_failure)

    async def flush(self) -> None:
        """Wait until everything asked for so far is written."""
        await self.run(lambda _: None)

    async def close(self) -> None:
        await self.run(Database.close)
