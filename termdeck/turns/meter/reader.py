"""Keep each agent's cost, context use and usage windows fresh. An idle one is never read."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Mapping
from dataclasses import field, replace
from typing import TYPE_CHECKING

from termdeck.core.dataclass import dataclass
from termdeck.core.gauges import ContextUse, LiveReading, UsageWindow
from termdeck.core.session import State
from termdeck.core.spending import Spending, total_spending
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.gauges import Account, Gauges
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, Printed
from termdeck.deck.summaries import Summaries
from termdeck.store.stints import stints_of
from termdeck.turns.meter.bookkeeper import Bookkeeper
from termdeck.turns.meter.costs import costs
from termdeck.turns.meter.live import live_reading
from termdeck.turns.prices import priced, prices_of

if TYPE_CHECKING:
    from termdeck.agents.logs.base import Summary

_PAUSE_SECONDS = 2.0
"""The pause between readings. An agent may also write its log this long after its screen."""
_SHARED_SECONDS = 1.6
_JUST_NOW_SECONDS = 0.02
_UNSEEN_WORK_SECONDS = 5.0
"""The pause while an agent works with nothing new on its screen, as it may with subagents."""


@dataclass(frozen=True)
class MeterReading:
    spent: Spending | None = None
    """What its present conversation has spent, or None while that has no log."""
    context: ContextUse = field(default_factory=ContextUse)


_NOTHING_READ = MeterReading()


@dataclass
class _Followed:
    reading: MeterReading = field(default_factory=MeterReading)
    standing: tuple[object, ...] = ()
    """What must be read anew at once when it changes."""
    evidence: tuple[object, ...] = ()
    """What the reading was worked out from."""
    account: Account | None = None
    account_from: tuple[object, ...] = ()
    due: int = 0
    """How many more times to read."""
    task: asyncio.Task[None] | None = None
    hurry: asyncio.Event = field(default_factory=asyncio.Event)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class MeterReader:
    def __init__(self, deck: Deck) -> None:
        self._deck, self._books = deck, deck.part(Bookkeeper)
        self._followed: dict[str, _Followed] = {}
        deck.events.listen(Changed, self._look)
        deck.events.listen(Printed, self._printed)
        deck.events.listen(Closed, self._closed)

    def of(self, session_id: str) -> MeterReading:
        followed = self._followed.get(session_id)
        return followed.reading if followed else _NOTHING_READ

    async def refresh(self) -> None:
        """Bring every reading, and the ledger, up to this moment."""
        self._look(Changed())
        for session in self._deck.sessions:
            if followed := self._followed.get(session.id):
                await self._read(session, followed)
        await self._books.catch_up()

    def _look(self, changed: Changed) -> None:
        for session in self._deck.sessions.touched_by(changed):
            followed = self._followed.get(session.id)
            if not (followed or session.profile.log_format):
                continue
            followed = followed or self._followed.setdefault(session.id, _Followed())
            conversation = session.record.conversation
            standing = (session.profile.name, conversation, session.stage, session.state)
            if standing != followed.standing:
                followed.standing = standing
                self._books.follow(session)
                followed.hurry.set()
                self._read_soon(session, followed)

    def _printed(self, printed: Printed) -> None:
        session = printed.session
        if session.has_log and (followed := self._followed.get(session.id)):
            self._read_soon(session, followed)

    def _closed(self, closed: Closed) -> None:
        if self._followed.pop(closed.session.id, None):
            self._books.follow(closed.session)

    def _read_soon(self, session: Session, followed: _Followed) -> None:
        followed.due = 2
        if followed.task is None or followed.task.done():
            followed.task = self._deck.events.spawn(self._follow(session, followed))

    async def _follow(self, session: Session, followed: _Followed) -> None:
        is_at_work = False
        while (followed.due or is_at_work) and self._followed.get(session.id) is followed:
            pause = _PAUSE_SECONDS if followed.due else _UNSEEN_WORK_SECONDS
            followed.due = max(0, followed.due - 1)
            # Another reading follows this one, so it may share that of the session's progress.
            within = _SHARED_SECONDS if followed.due else 0
            if followed.hurry.is_set():
                within = min(within, _JUST_NOW_SECONDS)
            followed.hurry.clear()
            if summary := await self._read(session, followed, within):
                has_subagents = summary.subagents_running and session.program
                is_at_work = session.state is State.WORKING or bool(has_subagents)
            else:
                is_at_work = False
            async with move_on_after(pause):
                await followed.hurry.wait()

    async def _read(
        self, session: Session, followed: _Followed, within: float = 0
    ) -> Summary | None:
        async with followed.lock:
            await asyncio.shield(self._books.follow(session))
            if session.id not in self._deck.sessions.open:
                return None
            profile, conversation = session.profile, session.record.conversation or ""
            summary = await self._deck.part(Summaries).of(session, within=within)
            live = await live_reading(self._deck, profile.name, session.id, conversation)
            await self._books.enter(session, conversation, summary, live.bill if live else None)
            if profile.log_format and (account := await _account_of(session, followed)):
                await self._deck.part(Gauges).note(session.id, account, _windows(summary, live))
            evidence = (conversation, summary and (summary.usage, summary.context), live)
            if evidence != followed.evidence:
                spent = await self._spent(conversation, summary) if summary else None
                reading = MeterReading(spent, await _context(summary, live))
                before, followed.reading, followed.evidence = followed.reading, reading, evidence
                if reading != before:
                    self._deck.events.emit(Changed(sessions=()))
            return summary

    async def _spent(self, conversation: str, summary: Summary) -> Spending:
        usage, model, charges = summary.usage, summary.model, list(summary.charges.values())
        stints = await self._deck.store.run(stints_of, conversation)
        bills = [bill for stint in stints for bill in stint.bills]
        # A total of the agent's own, or else none of its requests, is all that the log has.
        has_total = usage.cost_usd and not any(charge.usage.cost_usd for charge in charges)
        if has_total or not charges:
            return await priced(usage, model)
        prices = await prices_of(one.model or model for one in charges if not one.usage.cost_usd)
        found = await asyncio.to_thread(costs, charges, bills, prices, model)
        return replace(total_spending(found.values()), tokens=usage.tokens)


async def _account_of(session: Session, followed: _Followed) -> Account | None:
    name, home = session.profile.log_format, session.record.log_home
    if followed.account_from != (asked := (name, dict(home), session.record.launches)):
        followed.account = await asyncio.to_thread(_account, name, home)
        followed.account_from = asked
    return followed.account


def _account(name: str, env: Mapping[str, str]) -> Account | None:
    from termdeck.agents.logs.formats import log_format

    folder = log_format(name).account(env)
    return Account(name, os.path.realpath(folder)) if folder else None


def _windows(summary: Summary | None, live: LiveReading | None) -> list[UsageWindow]:
    """An agent repeats what its last response said, which another session may have outdated."""
    logged = list(summary.windows) if summary else []
    if not (live and live.windows):
        return logged
    times = [summary.last_prompt_at, *(c.time for c in summary.charges.values())] if summary else []
    asked_at = max(times, default=0)
    return [*logged, *(replace(one, told_at=min(one.told_at, asked_at)) for one in live.windows)]


async def _context(summary: Summary | None, live: LiveReading | None) -> ContextUse:
    if live and live.context.size:
        return live.context
    if summary is None:
        return ContextUse()
    context = summary.context
    if context.tokens and not context.size:
        size = (await prices_of([summary.model]))[summary.model].context_size
        # A model that holds more than the table says is run with a larger context.
        if context.tokens <= size:
            return ContextUse(context.tokens, size, estimated=True)
    return context
