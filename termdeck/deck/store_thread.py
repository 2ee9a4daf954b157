"""The main database, used from the loop without blocking it."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from termdeck.deck.events import Events, Message
from termdeck.store.connections import Connections
from termdeck.store.database import Database, DiskFull, refusing_writes, writing
from termdeck.store.documents import save_document
from termdeck.store.reserve import make_room_to_save

P = ParamSpec("P")
T = TypeVar("T")

_RETRY_SECONDS = 0.5


class StoreThread:
    """Runs store functions one at a time, in the order they were asked for.

    On a full disk, the writes that nobody waits for are held, and made once there is room.
    """

    def __init__(self, database: Database, events: Events) -> None:
        self._database = database
        self._events = events
        self.connections = Connections(Path(database.database))
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="store")
        self._held: deque[Callable[[], object]] = deque()
        self._full = False
        self._due: list[Callable[[], object]] = []
        """What `later` was asked for in this pass of the loop. It shares one wake-up."""
        self._documents: dict[str, Callable[[], object]] = {}

    def run(
        self, work: Callable[Concatenate[Database, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        return self._submit(partial(self._in_turn, partial(work, self._database, *args, **kwargs)))

    def later(
        self, work: Callable[Concatenate[Database, P], object], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Like `run`, for a write that nobody waits for. A failure is shown to the user."""
        self._hand_over_soon()
        self._due.append(partial(work, self._database, *args, **kwargs))

    def keep(self, name: str, content: Callable[[], object]) -> None:
        """Store a document, like `later`. It is made once, however often it changes meanwhile."""
        self._hand_over_soon()
        self._documents[name] = content

    async def flush(self) -> bool:
        """Wait until all that was asked for is written or held. Tells whether it is written."""
        return await self._submit(self._catch_up)

    async def flush_to_stop(self) -> bool:
        """Like `flush`, but on a full disk it spends the reserve, since nothing can be held now."""
        return await self.flush() or await self._submit(self._save_held)

    async def close(self) -> None:
        await self._submit(self.connections.close)
        await self._submit(self._database.close)

    def _submit(self, job: Callable[[], T]) -> asyncio.Future[T]:
        self._hand_over()
        # Shielded, because a caller that gives up must not take its write with it.
        return asyncio.shield(asyncio.wrap_future(self._thread.submit(job)))

    def _hand_over_soon(self) -> None:
        if not (self._due or self._documents):
            asyncio.get_running_loop().call_soon(self._hand_over)

    def _hand_over(self) -> None:
        jobs, documents, self._due, self._documents = self._due, self._documents, [], {}
        try:
            for name, content in documents.items():
                jobs.append(partial(save_document, self._database, name, content()))
        finally:
            if jobs:
                self._thread.submit(self._write, jobs, asyncio.get_running_loop())

    def _in_turn(self, job: Callable[[], T]) -> T:
        if self._catch_up():
            return job()
        # A small write might still fit, and an older one would then undo it.
        with refusing_writes(self._database):
            return job()

    def _write(self, jobs: list[Callable[[], object]], loop: asyncio.AbstractEventLoop) -> None:
        """The loop is woken only for bad news."""
        for job in jobs:
            self._held.append(job)
            try:
                if not self._catch_up():
                    loop.call_soon_threadsafe(self._found_full)
            except Exception as error:
                loop.call_soon_threadsafe(self._events.report, error)

    def _catch_up(self) -> bool:
        """Tells whether every held write has been made."""
        while self._held:
            job = self._held.popleft()
            try:
                job()
            except DiskFull:
                self._held.appendleft(job)
                return False
        return True

    def _save_held(self) -> bool:
        make_room_to_save(Path(self._database.database))
        # In one transaction, a page that many writes change takes room only once.
        with suppress(DiskFull):
            with writing(self._database):
                for job in self._held:
                    job()
            self._held.clear()
        return not self._held

    def _found_full(self) -> None:
        if not self._full:
            self._full = True
            self._events.spawn(self._await_room())

    async def _await_room(self) -> None:
        told = f"{DiskFull(self._database)}. Panes keep working, and changes are held until then"
        logging.getLogger("termdeck").error("%s", told)
        self._events.emit(Message(told, error=True))
        try:
            while True:
                await asyncio.sleep(_RETRY_SECONDS)
                if await self._submit(self._catch_up):
                    break
        finally:
            self._full = False
        self._events.emit(Message("the disk has room again, and the held changes are saved"))
