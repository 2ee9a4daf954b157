"""Keep the index fresh for the server, which does none of the work itself.

It runs the indexer when asked. Starting one costs far more than indexing a turn, so the one that
does that stays for a minute. After that, there is no process, task or timer.
"""

import asyncio
import json
import logging
from asyncio.subprocess import Process
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import field
from typing import Any, TypeVar

from termdeck.core.daemon import python_module
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.transcripts.sources import READY, IndexProgress, Scope, Source, dump_source

T = TypeVar("T")

_log = logging.getLogger(__name__)
_NOTHING = Scope(homes=())
_STAY_SECONDS = 60


@dataclass
class _IndexerQueue:
    """Runs one indexer at a time. What is asked for meanwhile shares the next run."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    scope: Scope = _NOTHING
    next_run: asyncio.Task[None] | None = None


class IndexFollower:
    def __init__(
        self,
        on_change: Callable[[Sequence[str]], None],
        on_progress: Callable[[IndexProgress | None], None],
        on_problem: Callable[[str], None],
    ) -> None:
        """`on_change` gets conversations' ids. `on_progress` tells of a scan, then None."""
        self._on_change, self._on_progress, self._on_problem = on_change, on_progress, on_problem
        # Two queues, so that a turn that has just ended never waits for a long first scan.
        self._everything, self._named = _IndexerQueue(), _IndexerQueue()
        self._readers: Counter[Source] = Counter()
        self._following: dict[Source, asyncio.Task[bool]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._spare: tuple[Process, asyncio.TimerHandle] | None = None
        """An indexer that waits for the next `refresh`, and what will send it away."""

    def scan(self, scope: Scope) -> asyncio.Future[None]:
        """Index what is new in `scope`. Awaiting the result is optional."""
        return self._request(self._everything, scope)

    def refresh(self, sources: Sequence[Source]) -> asyncio.Future[None]:
        """Index `sources` alone. Awaiting the result is optional."""
        return self._request(self._named, Scope(tuple(sources), homes=()))

    async def forget(self, *conversations: str) -> None:
        run = self._run_indexer("--forget", request=json.dumps(conversations))
        if not await asyncio.shield(self._start(run)):
            raise TermdeckError("the transcript may not be wholly erased; forget it again")

    def follow(self, source: Source) -> None:
        """Index `source` as it grows, until each `follow` has had its `unfollow`.

        One that has no log yet is taken up after the refresh that finds it.
        """
        self._readers[source] += 1
        self._follow_all()

    def unfollow(self, source: Source) -> None:
        self._readers -= Counter([source])
        if source not in self._readers and source in self._following:
            self._following.pop(source).cancel()

    async def close(self) -> None:
        self._readers.clear()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if process := self._take_spare():
            await _end(process)

    def _start(self, work: Coroutine[None, None, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _request(self, queue: _IndexerQueue, scope: Scope) -> asyncio.Future[None]:
        queue.scope |= scope
        queue.next_run = queue.next_run or self._start(self._run_queue(queue))
        return asyncio.shield(queue.next_run)

    async def _run_queue(self, queue: _IndexerQueue) -> None:
        async with queue.lock:
            scope, queue.scope, queue.next_run = queue.scope, _NOTHING, None
            if queue is self._everything:
                await self._run_indexer("--scope", request=scope.dumps())
                self._on_progress(None)
            else:
                await self._refresh(scope)
        self._follow_all()

    def _follow_all(self) -> None:
        for source in self._readers:
            if source not in self._following or self._following[source].done():
                self._following[source] = self._start(self._run_indexer("--follow", [source]))

    async def _refresh(self, scope: Scope) -> None:
        if (process := self._take_spare() or await self._launch("--serve")) is None:
            return
        is_ready = False
        try:
            await self._ask(process, scope.dumps())
            is_ready = process.returncode is None
        finally:
            if not is_ready:
                await _end(process)
        if is_ready:
            leaving = asyncio.get_running_loop().call_later(_STAY_SECONDS, self._send_away)
            self._spare = process, leaving

    def _take_spare(self) -> Process | None:
        if self._spare is None:
            return None
        (process, leaving), self._spare = self._spare, None
        leaving.cancel()
        assert process.stdout
        return None if process.stdout.at_eof() else process

    def _send_away(self) -> None:
        if process := self._take_spare():
            self._start(_end(process))

    async def _run_indexer(
        self, mode: str, sources: Sequence[Source] = (), request: str = ""
    ) -> bool:
        """Tells whether it succeeded. `request` holds what may be too long for a command line."""
        if (process := await self._launch(mode, *map(dump_source, sources))) is None:
            return False
        try:
            await self._ask(process, request, shown=mode == "--scope")
            return process.returncode == 0
        finally:
            await _end(process)

    async def _launch(self, *arguments: str) -> Process | None:
        try:
            return await asyncio.create_subprocess_exec(
                *python_module("termdeck.transcripts.indexer", *arguments),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                # In the server's Unix session it would spend the server's share of the CPU.
                start_new_session=True,
            )
        except OSError as error:
            self._on_problem(f"cannot start the transcript indexer: {error.strerror}")
            return None

    async def _ask(self, process: Process, request: str, shown: bool = False) -> None:
        """Returns once it has exited, or has said that it is ready for more."""
        assert process.stdout and process.stdin
        if request:
            process.stdin.write(f"{request}\n".encode())
        explained = False
        async for line in process.stdout:
            if line == READY:
                return
            if not line.startswith(b"{"):
                _log.error("indexer: %s", line.decode(errors="replace").rstrip())
                continue
            progress = IndexProgress.loads(line)
            explained = bool(progress.problems)
            self._announce(progress, shown)
        if await process.wait() and not explained:
            self._on_problem("the transcript indexer failed; the server's log says why")

    def _announce(self, progress: IndexProgress, shown: bool) -> None:
        if progress.changed:
            self._on_change(progress.changed)
        for problem in progress.problems:
            self._on_problem(problem)
        if shown:
            self._on_progress(progress)


async def _end(process: Process) -> None:
    assert process.stdin
    process.stdin.close()
    if process.returncode is None:
        # Its transactions are atomic, so it loses one batch at most.
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
