"""The server's way to the transcript index: reads run in a thread, writes in the indexer.

Nothing is imported, opened or started before the first use.
"""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from termdeck.config.sections.transcripts import TranscriptSettings
from termdeck.core.dataclass import dataclass
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed, Message
from termdeck.store.quotes import Quotes
from termdeck.turns.transcripts.forgetting import erase_in_server

if TYPE_CHECKING:
    from termdeck.core.conversation import Conversation
    from termdeck.transcripts.archive import Archive
    from termdeck.transcripts.follower import IndexFollower
    from termdeck.transcripts.index import Transcripts
    from termdeck.transcripts.origins import Origins
    from termdeck.transcripts.sources import IndexProgress, Scope, Source

T = TypeVar("T")

_THREADS = 2
"""With two, a slow search holds up no reader."""
_CLOSE_SECONDS = 1.0
_RECENT = 50
_LOOKED_AT_HERE = 500
"""Listing the logs of more conversations would cost the server more than starting the indexer."""
_RELIST_SECONDS = 2.0
"""During a scan, which reports several times a second: each redraw delays a key a little."""


@dataclass(frozen=True)
class Indexed:
    conversations: Sequence[str] | None = None
    """Those that have changed in the index; None when any may have."""


class Library:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._loop = asyncio.get_running_loop()
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="transcripts")
        deck.cleanup.push_async_callback(self._close)
        self._opening = threading.Lock()
        self._index: Transcripts | None = None
        self._listing: asyncio.Task[None] | None = None
        self._list_again = False
        self._problems: set[str] = set()
        self.going_on = asyncio.Lock()
        """Held while a transcript's conversation is being resumed or forked."""
        self.recent: Sequence[Conversation] = ()
        """Kept up to date while a client is attached."""
        self.progress: float | None = None
        """The share of a scan that is done, while one runs."""

    @cached_property
    def follower(self) -> IndexFollower:
        from termdeck.transcripts.follower import IndexFollower

        follower = IndexFollower(self.changed, self._progressed, self._complain)
        self._deck.cleanup.push_async_callback(follower.close)
        return follower

    def origins(self, env: Mapping[str, str] = os.environ) -> Origins:
        from termdeck.transcripts.origins import Origins

        deck = self._deck
        records = list(deck.sessions.records.values())
        running = {one.id: one.profile.name for one in deck.sessions if one.is_alive}
        settings = deck.settings[TranscriptSettings]
        return Origins(records, deck.profiles, settings, env, running)

    async def read(self, work: Callable[[Transcripts], T]) -> T:
        return await self._loop.run_in_executor(self._threads, lambda: work(self._opened()))

    def read_now(self, work: Callable[[Transcripts], T]) -> T:
        """Like `read`, but it blocks, so call it from a thread."""
        return self._threads.submit(lambda: work(self._opened())).result()

    async def forgotten_at(self, conversation: str) -> float:
        if not await asyncio.to_thread(self._deck.paths.transcript_database.exists):
            return 0
        return await self.read(lambda index: index.forgotten_at(conversation))

    async def scan(self, scope: Scope) -> None:
        """Index what is new in `scope`. Among few logs, no process starts when there is nothing."""
        if await self._loop.run_in_executor(self._threads, self._is_stale, scope):
            await self.follower.scan(scope)

    async def refresh(self, source: Source) -> None:
        """Like `scan`, for one that somebody is waiting for."""
        from termdeck.transcripts.sources import Scope

        if await self._loop.run_in_executor(self._threads, self._is_stale, Scope((source,), ())):
            await self.follower.refresh([source])

    async def find(self, word: str, env: Mapping[str, str]) -> Conversation:
        return await self.with_archive(env, lambda archive: archive.find(word))

    async def with_archive(self, env: Mapping[str, str], work: Callable[[Archive], T]) -> T:
        """Unlike in `read`, the work may wait for indexing, so it gets a thread of another pool."""

        def opened() -> T:
            with self.archive(env) as archive:
                return work(archive)

        return await asyncio.to_thread(opened)

    @contextmanager
    def archive(self, env: Mapping[str, str]) -> Iterator[Archive]:
        """For a command's thread; never call or use it on the loop."""
        from termdeck.transcripts.archive import Archive

        def wait(work: Coroutine[Any, Any, None]) -> None:
            asyncio.run_coroutine_threadsafe(work, self._loop).result()

        async def scan(scope: Scope) -> None:
            is_one = len(scope.sources) == 1 and not scope.homes
            await (self.refresh(scope.sources[0]) if is_one else self.scan(scope))

        def erase(quotes: Quotes) -> bool:
            wait(erase_in_server(self._deck, quotes))
            return True

        with closing(self._opened()) as index:  # This closes only this thread's connection.
            yield Archive(
                index,
                self.origins(env),
                self._deck.paths,
                lambda scope: wait(scan(scope)),
                lambda *ids: wait(self._forget(ids)),
                erase,
            )

    async def _forget(self, ids: Sequence[str]) -> None:
        await self.follower.forget(*ids)  # On the loop, which alone may make the follower.

    def changed(self, conversations: Sequence[str] | None = None) -> None:
        """Something has written to the index."""
        self._deck.events.emit(Indexed(conversations))
        self._list_again = True
        if self._deck.tabs.attached and (self._listing is None or self._listing.done()):
            self._listing = self._deck.events.spawn(self._list_recent())

    async def _list_recent(self) -> None:
        while self._list_again and self._deck.paths.transcript_database.exists():
            self._list_again = False
            recent = await self.read(lambda index: index.conversations(limit=_RECENT))
            if recent != self.recent or self.progress is not None:
                self.recent = recent
                self._deck.events.emit(Changed(sessions=()))
            if self.progress is not None:
                await asyncio.sleep(_RELIST_SECONDS)

    def _opened(self) -> Transcripts:
        from termdeck.transcripts.index import Transcripts

        with self._opening:
            if self._index is None:
                self._index = Transcripts(self._deck.paths)
                self._index.records = lambda: list(self._deck.sessions.records.values())
            return self._index

    async def _close(self) -> None:
        """Only a thread itself can close its connection, so each of them is given that job."""
        if (index := self._index) is None:
            return
        all_have_one = threading.Barrier(_THREADS, timeout=_CLOSE_SECONDS)

        def close() -> None:
            index.close()
            with suppress(threading.BrokenBarrierError):
                all_have_one.wait()

        closings = [self._loop.run_in_executor(self._threads, close) for _ in range(_THREADS)]
        await asyncio.wait(closings, timeout=_CLOSE_SECONDS)  # A search may still be running.

    def _is_stale(self, scope: Scope) -> bool:
        from termdeck.store.transcript_backup import transcript_backup
        from termdeck.transcripts.refresh import scope_jobs

        database = self._deck.paths.transcript_database
        if database.exists() or transcript_backup(database).exists():
            index = self._opened()
            too_many = scope.homes and index.count() > _LOOKED_AT_HERE
            return bool(too_many or index.awaits_restoring() or index.stale(scope))
        return bool(scope_jobs(scope, self._deck.paths, os.environ))

    def _progressed(self, progress: IndexProgress | None) -> None:
        running = progress and progress.done < progress.total
        share = round(progress.done / progress.total, 2) if progress and running else None
        starts_or_ends = (share is None) != (self.progress is None)
        self.progress = share
        if starts_or_ends:  # In between, it is drawn with each listing.
            self._deck.events.emit(Changed(sessions=()))

    def _complain(self, problem: str) -> None:
        """Report each problem once, since an unreadable log is tried again at every scan."""
        if problem not in self._problems:
            self._problems.add(problem)
            self._deck.events.emit(Message(problem, error=True))
