"""Notice a program that has gone silent, or has taken too much time, memory or CPU."""

import asyncio
import re
import time
from collections.abc import Callable

from termdeck.core.dataclass import dataclass
from termdeck.deck.containers.load import container_load
from termdeck.plans.workers.lane import Lane
from termdeck.turns.sampling import Sampler

_SAMPLE_SECONDS = 2.0
_CLOSE_SAMPLE_SECONDS = 0.4
"""The interval between samples when the user has set a limit on memory or CPU."""
_CONTAINER_SLOWER = 4
"""Containers are sampled this many times less often, since each sample runs their engine."""
_MEMORY_SHARE = 0.8
_WORD = re.compile(r"\b(?!\d[\d.]*(?:ms|[smh])\b)\w+")


@dataclass(frozen=True)
class WorkerLimits:
    """0 means no limit, except for memory, where it means most of the machine's."""

    idle_seconds: float = 0
    seconds: float = 0
    megabytes: int = 0
    cpu_seconds: float = 0


class Watchdog:
    def __init__(
        self,
        lane: Lane,
        limits: WorkerLimits,
        started_at: float,
        written: Callable[[], int] = int,
    ) -> None:
        """`written` counts progress that the screen does not show, such as bytes in a file."""
        self._deck, self._session = lane.deck, lane.session
        self._limits, self._written = limits, written
        self._looked_at = self._sampled_at = time.monotonic()
        self._elapsed = max(0.0, time.time() - started_at)
        self._silence = self._cpu_seconds = 0.0
        self._position = (0, 0)
        self._words: set[str] = set()
        self._sampler: Sampler | None = None

    async def objection(self, excused: bool = False) -> str:
        """Why the program has to end, or "". Time for which it is `excused` does not count."""
        now, limits = time.monotonic(), self._limits
        passed, self._looked_at = now - self._looked_at, now
        if excused or not self._session.guarded:
            self._silence, self._sampled_at = 0, now
            return ""
        self._elapsed += passed
        self._silence = 0 if self._has_progressed() else self._silence + passed
        if 0 < limits.idle_seconds < self._silence:
            return f"it was silent for {limits.idle_seconds:g} s"
        if 0 < limits.seconds < self._elapsed:
            return f"it took over {limits.seconds:g} s"
        pause = _CLOSE_SAMPLE_SECONDS if limits.megabytes or limits.cpu_seconds else _SAMPLE_SECONDS
        if self._session.record.container_removal:
            pause *= _CONTAINER_SLOWER
        return await self._overuse() if now - self._sampled_at >= pause else ""

    def _has_progressed(self) -> bool:
        session = self._session
        before, self._position = self._position, (session.offset, self._written())
        if before == self._position or before[1] != self._position[1] or not session.is_agent:
            return before != self._position
        # An agent's spinner and clock keep printing while it hangs, so only a new word counts.
        words = set(_WORD.findall("\n".join(session.terminal.text_rows())))
        fresh = words - self._words
        self._words = words | self._words if len(self._words) < 5000 else words
        return bool(fresh)

    async def _overuse(self) -> str:
        session, limits = self._session, self._limits
        if session.program is None:
            return ""
        sampler = self._sampler = self._sampler or Sampler()
        if session.record.container_removal:
            memory, self._cpu_seconds = await container_load(self._deck, session) or (0, 0)
        else:
            loads = await asyncio.to_thread(sampler.sample, {session.program.pid: session.id})
            memory, cores = loads[session.id].memory_bytes, loads[session.id].cpu_percent / 100
            self._cpu_seconds += cores * (time.monotonic() - self._sampled_at)
        self._sampled_at = time.monotonic()
        most = limits.megabytes << 20 or int(sampler.host.memory_bytes * _MEMORY_SHARE)
        if memory > most:
            return f"it used over {most >> 20} MB of memory"
        if 0 < limits.cpu_seconds < self._cpu_seconds:
            return f"it used over {limits.cpu_seconds:g} s of CPU"
        return ""
