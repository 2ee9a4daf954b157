"""Do checkpoint work off the loop, each session's in the order that it was asked for."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message
from termdeck.turns.checkpoints.listings import CheckpointsChanged

if TYPE_CHECKING:
    from termdeck.checkpoints.turns import Turns

T = TypeVar("T")

_THREADS = 32
"""Jobs have their own threads, since all may be waiting for one workspace's first scan."""
_UPKEEP = ""
_WEIGH_SECONDS = 300


class CheckpointJobs:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="checkpoints")
        self._last: dict[str, asyncio.Task[None]] = {}
        self._told = ""
        self._growing: set[Path] = set()
        self._standings: dict[Path, object] = {}
        self._weigh_after: dict[Path, float] = {}

    def add(self, session: str, job: Callable[[], Awaitable[object]]) -> asyncio.Task[None]:
        self._last[session] = self._deck.events.spawn(
            self._in_turn(session, self._last.get(session), job)
        )
        return self._last[session]

    def latest(self, session: str) -> asyncio.Task[None]:
        """The job that was just added."""
        return self._last[session]

    async def finished(self, session: str) -> None:
        while last := self._last.get(session):
            await asyncio.wait([last])
            if self._last.get(session) is last:  # It was cancelled before it began.
                return

    async def run(self, root: Path, work: Callable[[Turns], T], revises: bool = False) -> T:
        """`revises` says that it may change or remove checkpoints. Adding one is noticed."""
        deck, settings = self._deck, self._deck.settings[CheckpointSettings]

        def opened() -> tuple[T, object]:
            from termdeck.checkpoints.history import CheckpointHistory
            from termdeck.checkpoints.limits import CheckpointLimits
            from termdeck.checkpoints.turns import Turns

            with deck.store.connections.lend() as database:
                limits = CheckpointLimits.of(settings)
                history = CheckpointHistory(database, deck.paths, root, limits)
                return work(Turns(history)), history.records.standing()

        standing = None  # A job that fails may have added one too.
        try:
            loop = asyncio.get_running_loop()
            result, standing = await loop.run_in_executor(self._threads, opened)
            return result
        finally:
            if revises or standing is None or standing != self._standings.get(root):
                self._standings[root] = standing
                deck.events.emit(CheckpointsChanged(root))

    def close(self, root: Path, session: str) -> None:
        self.add(session, lambda: self.run(root, lambda turns: turns.close(session)))

    def recover(self) -> None:
        """Settle the reverts that a crash cut short."""
        self.add(_UPKEEP, lambda: self._everywhere(_recover))

    def prune(self) -> None:
        self.add(_UPKEEP, lambda: self._everywhere(_prune))

    def keep_small(self, root: Path, added: bool) -> None:
        """Check the store's size after a turn, but seldom if it `added` no checkpoint."""

        async def job() -> None:
            self._growing.discard(root)
            if await self.run(root, _keep_small):
                self._deck.events.emit(CheckpointsChanged())

        now = time.monotonic()
        if root not in self._growing and (added or now > self._weigh_after.get(root, 0)):
            self._weigh_after[root] = now + _WEIGH_SECONDS
            self._growing.add(root)
            self.add(_UPKEEP, job)

    async def _everywhere(self, work: Callable[[Turns], None]) -> None:
        from termdeck.store.checkpoints import workspace_roots

        for root in await self._deck.store.run(workspace_roots):
            try:
                await self.run(root, work, revises=True)
            except TermdeckError as error:
                self._tell(error)

    async def _in_turn(
        self, session: str, before: asyncio.Task[None] | None, job: Callable[[], Awaitable[object]]
    ) -> None:
        try:
            if before:
                await asyncio.wait([before])
            await job()
        except TermdeckError as error:
            self._tell(error)
        finally:
            if self._last.get(session) is asyncio.current_task():
                del self._last[session]

    def _tell(self, error: TermdeckError) -> None:
        """Report each error once, although it may come again with every key."""
        if str(error) != self._told:
            self._told = str(error)
            text = f"no checkpoint: {self._deck.events.describe(error)}"
            self._deck.events.emit(Message(text, error=True))


def _recover(turns: Turns) -> None:
    from termdeck.checkpoints.upkeep import recover

    recover(turns.history)


def _keep_small(turns: Turns) -> bool:
    from termdeck.checkpoints.upkeep import keep_small

    return keep_small(turns.history)


def _prune(turns: Turns) -> None:
    from termdeck.checkpoints.upkeep import prune_if_idle

    prune_if_idle(turns)
