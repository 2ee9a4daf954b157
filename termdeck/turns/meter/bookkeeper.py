"""Begin and end each session's stints, and enter what they spent in the ledger."""

from __future__ import annotations

import asyncio
import math
import time
from dataclasses import field, replace
from typing import TYPE_CHECKING

from termdeck.core.dataclass import dataclass
from termdeck.core.project import project_holding
from termdeck.core.spending import Bill
from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects
from termdeck.deck.recovery import Recovered
from termdeck.deck.session import Session, Stage
from termdeck.deck.summaries import read_summary
from termdeck.deck.turn_events import TurnStarted
from termdeck.store.ledger import SESSION, Spender, record_costs, record_gap
from termdeck.store.stints import ConversationStint, save_stint, stints_of, unsettled_stints
from termdeck.turns.meter.costs import Costs, costs, day_of, with_running_bill
from termdeck.turns.meter.live import live_reading
from termdeck.turns.meter.totals import LedgerChanged
from termdeck.turns.prices import prices_of

if TYPE_CHECKING:
    from termdeck.agents.logs.base import Summary

_SETTLE_SECONDS = 2.0
"""An agent may write its log this long after it has left a conversation."""
_CLOCK_SLACK_SECONDS = 1.0
"""The system tells only roughly when a process began."""


@dataclass
class _Page:
    """A stint that is not settled."""

    stint: ConversationStint
    summary: Summary | None = None
    entered: Costs = field(default_factory=dict)


class Bookkeeper:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._open: dict[str, _Page] = {}
        """Each session's present stint, by the session's id."""
        self._ending: list[_Page] = []
        self._lock = asyncio.Lock()
        self._loaded = asyncio.Event()
        deck.events.listen(Recovered, lambda _: deck.events.spawn(self._load()))
        deck.events.listen(TurnStarted, self._turn_started)

    async def _load(self) -> None:
        try:
            for stint in await self._deck.store.run(unsettled_stints):
                session = self._deck.sessions.open.get(stint.session)
                # An agent that was typed into a shell may have quit. If not, it gets a new stint.
                if session and session.record.agent == stint.agent and not stint.ended_at:
                    self._open[session.id] = _Page(stint)
                else:
                    self._end(_Page(stint))
        finally:
            self._loaded.set()

    def follow(self, session: Session) -> asyncio.Task[None]:
        """End the session's stint if its agent has left the conversation, and begin the next.

        The session is looked at now, so that a conversation which is soon left is not missed.
        """
        record, profile, seen = session.record, session.profile, None
        if record.conversation and profile.log_format:
            is_over = session.stage in (Stage.ENDED, Stage.CLOSED)
            seen = ConversationStint(
                record.conversation,
                _agent_began_at(session),
                session.id,
                profile.name,
                profile.log_format,
                _log_home(session),
                self._workspace(session),
                (record.ended_at or time.time()) if is_over else None,
            )
        return self._deck.events.spawn(self._turn_to(session.id, seen))

    async def _turn_to(self, session_id: str, seen: ConversationStint | None) -> None:
        await self._loaded.wait()
        async with self._lock:
            page = self._open.get(session_id)
            if page and seen and seen.conversation == page.stint.conversation and not seen.ended_at:
                self._update(page, log_home=seen.log_home, folder=seen.folder)
                return
            if page:
                self._end(self._open.pop(session_id))
            if seen and seen.began_at:
                await self._begin(seen)

    async def _begin(self, stint: ConversationStint) -> None:
        if any(page.stint.conversation == stint.conversation for page in self._open.values()):
            return
        earlier = await self._deck.store.run(stints_of, stint.conversation)
        stint.began_at = max([stint.began_at, *(one.ended_at or 0 for one in earlier)])
        if stint.ended_at and stint.ended_at <= stint.began_at:
            return
        self._deck.store.later(save_stint, replace(stint))
        if stint.ended_at:  # It came and went between two looks.
            self._end(_Page(stint))
        else:
            self._open[stint.session] = _Page(stint)

    async def enter(
        self, session: Session, conversation: str, summary: Summary | None, running: Bill | None
    ) -> None:
        """Take in what has just been read of the session's conversation."""
        async with self._lock:
            # The stint may be that of another session, which opened the conversation first.
            for id, page in list(self._open.items()):
                if page.stint.conversation == conversation:
                    await self._enter(page, summary, running if id == session.id else None)

    async def catch_up(self) -> None:
        """Enter what the stints that have just ended have so far."""
        await self._loaded.wait()
        async with self._lock:  # After all that has been seen until now.
            ending = list(self._ending)
        for page in ending:
            await self._read_ended(page)

    def _end(self, page: _Page) -> None:
        self._update(page, ended_at=page.stint.ended_at or time.time())
        self._ending.append(page)
        self._deck.events.spawn(self._settle(page))

    async def _settle(self, page: _Page) -> None:
        try:
            await self._read_ended(page)
            await asyncio.sleep(_SETTLE_SECONDS)
            await self._read_ended(page)
            self._update(page, settled=True)
        finally:
            self._ending.remove(page)

    async def _read_ended(self, page: _Page) -> None:
        stint = page.stint
        format, conversation = stint.log_format, stint.conversation
        summary = await read_summary(format, conversation, stint.log_home, page.summary)
        live = await live_reading(self._deck, stint.agent, stint.session, conversation)
        async with self._lock:
            await self._enter(page, summary, live.bill if live else None)

    async def _enter(self, page: _Page, summary: Summary | None, running: Bill | None) -> None:
        stint = page.stint
        began_at, ended_at = stint.began_at, stint.ended_at or math.inf
        bills = stint.bills
        if running and began_at < running.since and running.until <= ended_at:
            bills = with_running_bill(bills, running)
        before, summary = page.summary, summary or page.summary
        page.summary = summary
        if before and summary and (before.charges, stint.bills) == (summary.charges, bills):
            return
        charges = summary.charges.values() if summary else ()
        own = [charge for charge in charges if began_at < charge.time <= ended_at]
        model = summary.model if summary else ""
        prices = await prices_of(one.model or model for one in own if not one.usage.cost_usd)
        found = await asyncio.to_thread(costs, own, bills, prices, model)
        self._update(page, bills=bills)
        if found != page.entered:
            spender = Spender(stint.source, stint.folder, stint.agent, "", SESSION)
            self._deck.store.later(record_costs, spender, found)
            page.entered = found
            self._deck.events.emit(LedgerChanged())

    def _update(self, page: _Page, **fields: object) -> None:
        if any(getattr(page.stint, name) != value for name, value in fields.items()):
            vars(page.stint).update(fields)
            self._deck.store.later(save_stint, replace(page.stint))

    def _workspace(self, session: Session) -> str:
        """Its project's main checkout, or else its folder."""
        known = self._deck.part(Projects).known
        project = project_holding(known.values(), session.folder)
        if not (project or session.record.typed_agent):  # A shell may have left its project.
            project = known.get(session.record.project)
        return project.folder if project else session.folder

    def _turn_started(self, started: TurnStarted) -> None:
        session, profile = started.session, started.session.profile
        is_counted = profile.log_format and profile.usage != "none"
        is_for_user = session.launched_at or not session.record.worker
        if session.is_agent and is_for_user and not is_counted:
            source = f"session {session.id} with {profile.name}"
            spender = Spender(source, self._workspace(session), profile.name, "", SESSION)
            self._deck.store.later(record_gap, spender, day_of(time.time()))
            self._deck.events.emit(LedgerChanged())


def _agent_began_at(session: Session) -> float:
    """0 while that is unknown, and for a plan's worker, which has a meter of its own."""
    if session.stage in (Stage.PENDING, Stage.STARTING):
        return 0
    if session.launched_at and session.profile.name == session.record.agent:
        return session.launched_at
    if session.record.worker:
        return 0
    return session.agent_started_at and session.agent_started_at - _CLOCK_SLACK_SECONDS


def _log_home(session: Session) -> dict[str, str]:
    """Until its process has been seen, a session has its whole environment there."""
    from termdeck.agents.logs.formats import log_format

    logs, env = log_format(session.profile.log_format), session.record.log_home
    names = ("HOME", *logs.folder_variables, *logs.other_variables)
    return {name: env[name] for name in names if name in env}
