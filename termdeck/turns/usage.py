"""CPU, memory, tokens and cost, for each session and for all."""

from __future__ import annotations

import asyncio
import math
import time
from dataclasses import field, replace
from typing import TYPE_CHECKING

from termdeck.config.sections.usage import UsageSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.gauges import ContextUse
from termdeck.core.spending import Spending, total_spending
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed, Message
from termdeck.deck.session_events import Closed, Ended, Printed, Started
from termdeck.turns.meter.reader import MeterReader

if TYPE_CHECKING:
    from termdeck.turns.sampling import Host, Sampler

_BUSY_SECONDS = 5.0
_AGENTS_IDLE_SECONDS = 30.0
_SHELLS_IDLE_SECONDS = 600.0
_IDLE_SECONDS_EACH = 0.3
"""The pause grows with each session, so that hundreds cost no more to sample than one hundred."""
_BACK_OFF = 4
_SPAN_SECONDS = 0.5
"""The shortest time over which CPU is measured."""
_SUSTAINED_SECONDS = 30.0
_TOTAL = ""
_SPENDING = ("tokens", "cost_usd", "estimated_tokens", "unpriced_tokens")


@dataclass(frozen=True)
class Figures:
    cpu_percent: float = 0
    """100 is one whole core."""
    memory_bytes: int = 0
    processes: int = 0
    tokens: int | None = None
    cost_usd: float | None = None
    estimated_tokens: int = 0
    unpriced_tokens: int = 0
    """Those of the tokens that the cost leaves out."""
    warning: str = ""
    context: ContextUse = field(default_factory=ContextUse)

    @property
    def cost_text(self) -> str:
        return Spending(**{name: getattr(self, name) or 0 for name in _SPENDING}).cost_text


_NO_FIGURES = Figures()


class UsageMeter:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._figures: dict[str, Figures] = {}
        self.remote: dict[str, Figures] = {}
        """The figures of other machines' sessions, as those machines sent them."""
        self._shown: dict[str, Figures] = {}
        self._sampler: Sampler | None = None
        self._sampling = asyncio.Lock()
        self._sampled_at = 0.0
        self._reader = deck.part(MeterReader)
        self._hot_since: dict[str, float] = {}
        self._stirred = asyncio.Event()
        for kind in (Printed, Started, Ended):
            deck.events.listen(kind, lambda _: self._stirred.set())
        deck.events.listen(Closed, self._closed)
        deck.events.spawn(self._watch())

    def _closed(self, closed: Closed) -> None:
        self._hot_since.pop(closed.session.id, None)

    def of(self, session_id: str) -> Figures:
        if session_id in self.remote:
            return self.remote[session_id]
        reading = self._reader.of(session_id)
        figures = _with_spending(self._load(session_id), reading.spent)
        if reading.context == figures.context:  # A list asks for every session in every frame.
            return figures
        return replace(figures, context=reading.context)

    def total(self) -> Figures:
        spent = [found for one in self._deck.sessions if (found := self._reader.of(one.id).spent)]
        return _with_spending(self._load(_TOTAL), total_spending(spent) if spent else None)

    def _load(self, key: str) -> Figures:
        return self._figures.get(key) or _NO_FIGURES

    async def refresh(self) -> None:
        """Bring every figure up to this moment."""
        await self._sample()
        await asyncio.sleep(_SPAN_SECONDS)
        await self._sample()
        await self._reader.refresh()

    async def _watch(self) -> None:
        """Sample often while anything prints or the load moves, and ever more rarely after."""
        await self._stirred.wait()
        await asyncio.sleep(_SPAN_SECONDS)
        pause = _BUSY_SECONDS
        while True:
            stirred = self._stirred.is_set() and self._sampler is not None
            self._stirred.clear()
            before = self._load(_TOTAL).cpu_percent
            try:
                await self._sample()
            except Exception as error:
                self._deck.events.report(error)
            agents = any(session.is_agent and session.program for session in self._deck.sessions)
            cpu = self._load(_TOTAL).cpu_percent
            longest = _AGENTS_IDLE_SECONDS if agents or cpu >= 2 else _SHELLS_IDLE_SECONDS
            if cpu < 2:
                longest = max(longest, len(self._figures) * _IDLE_SECONDS_EACH)
            # Many idle agents add up to a steady load, which needs no close watching.
            is_steady = math.isclose(cpu, before, rel_tol=0.25, abs_tol=5)
            busy = stirred or self._hot_since or not is_steady
            pause = _BUSY_SECONDS if busy else min(longest, pause * _BACK_OFF)
            async with move_on_after(pause - _BUSY_SECONDS):
                await self._stirred.wait()
            await asyncio.sleep(_BUSY_SECONDS)

    async def _sample(self) -> None:
        async with self._sampling:
            await asyncio.sleep(max(0, self._sampled_at + _SPAN_SECONDS - time.monotonic()))
            sessions = list(self._deck.sessions)
            sampler = self._sampler = self._sampler or await asyncio.to_thread(_new_sampler)
            leaders = {s.program.pid: s.id for s in sessions if s.program}
            loads = await asyncio.to_thread(sampler.sample, leaders)
            self._sampled_at = time.monotonic()
            figures = {
                one.id: Figures(**vars(loads[one.id]) if one.id in loads else {})
                for one in sessions
            }
            figures[_TOTAL] = _sum(list(figures.values()))
            self._publish({key: self._warned(key, figures[key], sampler.host) for key in figures})

    def _warned(self, key: str, figures: Figures, host: Host) -> Figures:
        limits = self._deck.settings[UsageSettings]
        memory_limit = limits.total_memory if key == _TOTAL else limits.session_memory
        cpu_limit = limits.total_cpu if key == _TOTAL else limits.session_cpu
        memory = 100 * figures.memory_bytes / host.memory_bytes
        cpu, now = figures.cpu_percent / host.cores, time.monotonic()
        if not 0 < cpu_limit < cpu:
            self._hot_since.pop(key, None)
        elif now - self._hot_since.setdefault(key, now) >= _SUSTAINED_SECONDS:
            figures = replace(figures, warning=f"over {cpu_limit:g}% of this machine's CPU")
        if 0 < memory_limit < memory:
            figures = replace(figures, warning=f"over {memory_limit:g}% of this machine's memory")
        return figures

    def _publish(self, figures: dict[str, Figures]) -> None:
        for key, new in figures.items():
            if new.warning and not self._load(key).warning:
                who = self._deck.sessions.label(key) if key else "all sessions together"
                self._deck.events.emit(Message(f"{who}: {new.warning}", error=True))
        self._figures = figures
        shown = self._shown
        if shown.keys() != figures.keys() or any(_moved(shown[k], figures[k]) for k in figures):
            self._shown = figures
            self._deck.events.emit(Changed(sessions=()))


def _with_spending(load: Figures, spent: Spending | None) -> Figures:
    return replace(replace(load, **vars(spent)), cost_usd=spent.known_cost) if spent else load


def _new_sampler() -> Sampler:
    from termdeck.turns.sampling import Sampler

    return Sampler()


def _sum(figures: list[Figures]) -> Figures:
    return Figures(
        sum(one.cpu_percent for one in figures),
        sum(one.memory_bytes for one in figures),
        sum(one.processes for one in figures),
    )


def _moved(old: Figures, new: Figures) -> bool:
    return (
        round(old.cpu_percent) != round(new.cpu_percent)
        or not math.isclose(old.memory_bytes, new.memory_bytes, rel_tol=0.02)
        or old.warning != new.warning
    )
