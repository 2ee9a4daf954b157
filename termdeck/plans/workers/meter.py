"""Count what a worker spends while it works, and enter that in the ledger.

Its logs are read as well as its output, which leaves out subagents, or gives only a final sum.
"""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from termdeck.agents.headless.base import HeadlessResult
from termdeck.agents.recognise import process_facts
from termdeck.core.spending import Spending
from termdeck.core.text import one_line
from termdeck.deck.summaries import read_summary
from termdeck.plans.workers.assignment import Assignment
from termdeck.plans.workers.lane import Lane
from termdeck.plans.workers.overseer import Overseer
from termdeck.store.ledger import record_gap, record_total
from termdeck.store.stints import ConversationStint, save_stint
from termdeck.turns.meter.totals import LedgerChanged
from termdeck.turns.prices import priced

if TYPE_CHECKING:
    from termdeck.agents.logs.base import Summary

_READ_SECONDS = 0.5


class SpendMeter:
    def __init__(self, lane: Lane, assignment: Assignment, overseer: Overseer) -> None:
        self._overseer = overseer
        self._deck, self._session, self._assignment = lane.deck, lane.session, assignment
        worker, record = assignment.worker, lane.session.record
        self._log_format = "" if isinstance(worker, str) else worker.log_format
        self._source = f"session {record.id} launch {record.launches}"
        # Of a worker in a container only the engine's client can be seen.
        self._is_looking = bool(self._log_format) and not record.container_removal
        self._summary: Summary | None = None
        self._conversation, self._read_at = "", 0.0
        self.total = Spending()
        self.log_home: Mapping[str, str] | None = None
        """The environment by which its log was found."""

    async def count(self, result: HeadlessResult, ended: bool = False) -> None:
        """Bring `total` up to date, in the ledger and for the overseer."""
        if self._is_looking and self._assignment.access.headless:
            await self._find_logs(has_started=bool(result.conversation))
        if ended or time.monotonic() - self._read_at > _READ_SECONDS:
            await self._read_log(result.conversation or self._session.record.conversation or "")
        logged = self._summary
        usage = result.usage.at_least(logged.usage) if logged else result.usage
        model = result.model or (logged and logged.model) or self._assignment.model
        total = await priced(usage, model)
        if ended:
            self._close_books(total)
        if total == self.total:
            return
        self.total = total
        if spender := self._assignment.spender:
            spender = replace(spender, source=self._source, model=one_line(model))
            await self._deck.store.run(record_total, spender, total, date.today().isoformat())
            self._deck.events.emit(LedgerChanged())
        await self._overseer.spent(total)

    def _close_books(self, total: Spending) -> None:
        spender, store = self._assignment.spender, self._deck.store
        if spender and self._conversation:
            # A session that opens this conversation later must not count the worker's part again.
            now, session = time.time(), self._session.id
            stint = ConversationStint(
                self._conversation, now, session, spender.agent, self._log_format
            )
            store.later(save_stint, replace(stint, ended_at=now, settled=True))
        worker = self._assignment.worker
        reports_nothing = isinstance(worker, str) or worker.usage == "none"
        if spender and reports_nothing and total == Spending():
            gap = replace(spender, source=self._source, agent=spender.agent or "command")
            store.later(record_gap, gap, date.today().isoformat())
            self._deck.events.emit(LedgerChanged())

    async def cap_reached(self) -> str:
        """Which cap has been reached, or "".

        A shell command reports no spending, so none ends it.
        """
        is_command = isinstance(self._assignment.worker, str)
        return "" if is_command else await self._overseer.cap_reached()

    async def _find_logs(self, has_started: bool) -> None:
        """Find the logs' folder in the running agent's environment, which a wrapper may change."""
        if program := self._session.program:
            process = await asyncio.to_thread(process_facts, program.pid, self._log_format)
            found = process and not process.may_be_wrapper
            if process and found:
                self._deck.sessions.saw_agent(self._session, process.env, process.started_at)
            self._is_looking = not (found or has_started)

    async def _read_log(self, conversation: str) -> None:
        if not (self._log_format and conversation):
            return
        previous = self._summary if conversation == self._conversation else None
        for home in (*reversed(self._session.record.log_homes), self._assignment.env):
            if summary := await read_summary(self._log_format, conversation, home, previous):
                self._summary, self._conversation, self.log_home = summary, conversation, home
                break
        self._read_at = time.monotonic()
