"""Count what a headless worker spent from its logs, since its output leaves its subagents out."""

import asyncio
from collections.abc import Mapping

from termdeck.agents.headless.base import HeadlessResult
from termdeck.agents.recognise import process_facts
from termdeck.deck.summaries import read_summary
from termdeck.plans.workers.lane import Lane


class SpendMeter:
    def __init__(self, lane: Lane, log_format: str, env: Mapping[str, str]) -> None:
        self._session, self._sessions = lane.session, lane.deck.sessions
        self._log_format, self._env = log_format, env
        # Of a worker in a container only the engine's client can be seen.
        self._is_looking = bool(log_format) and not lane.session.record.container_removal

    async def find_logs(self, has_started: bool) -> None:
        """Find the logs' folder in the running agent's environment, which a wrapper may change."""
        if self._is_looking and (program := self._session.program):
            process = await asyncio.to_thread(process_facts, program.pid, self._log_format)
            found = process and not process.may_be_wrapper
            if process and found:
                self._sessions.saw_agent(self._session, process.env, process.started_at)
            self._is_looking = not (found or has_started)

    async def count(self, result: HeadlessResult) -> None:
        if not (self._log_format and result.conversation):
            return
        for home in (*reversed(self._session.record.log_homes), self._env):
            if summary := await read_summary(self._log_format, result.conversation, home):
                # Before its final message, an agent's output may count a response more than once.
                said = result.tokens if result.finished else 0
                result.tokens = max(said, summary.usage.tokens) or result.tokens
                result.cost_usd = max(result.cost_usd, summary.usage.cost_usd or 0)
                return
