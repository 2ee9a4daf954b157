"""What each agent's own log says of its conversation: last prompt, last reply, tokens."""

from __future__ import annotations

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import field
from functools import partial
from typing import TYPE_CHECKING

from termdeck.core.child_process import run_in_child
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed

if TYPE_CHECKING:
    from termdeck.agents.logs.base import Summary

_LONG_LOG_BYTES = 1 << 20
_CLOCK_SLACK_SECONDS = 1.0
"""The system tells only roughly when a process began."""


@dataclass
class _CachedSummary:
    conversation: str = ""
    summary: Summary | None = None
    read_at: float = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Summaries:
    def __init__(self, deck: Deck) -> None:
        self._readings: defaultdict[str, _CachedSummary] = defaultdict(_CachedSummary)
        deck.events.listen(Closed, lambda closed: self._readings.pop(closed.session.id, None))

    def last_read(self, session: Session) -> Summary | None:
        return self._readings[session.id].summary

    async def of(self, session: Session, log_format: str = "", within: float = 0) -> Summary | None:
        """None while there is no log. Only what is new since the last call is read.

        `log_format` is for an agent that was typed into a shell, and may have quit by now.
        A reading will do that was begun up to `within` seconds before this call.
        """
        name, conversation = log_format or session.profile.log_format, session.record.conversation
        if not (name and conversation):
            return None
        reading = self._readings[session.id]
        oldest = time.monotonic() - within
        async with reading.lock:
            previous = reading.summary if reading.conversation == conversation else None
            if reading.conversation != conversation or reading.read_at <= oldest:
                began, env = time.monotonic(), session.record.log_home
                reading.summary = await read_summary(name, conversation, env, previous)
                reading.conversation, reading.read_at = conversation, began
            started_at = session.agent_started_at - _CLOCK_SLACK_SECONDS
            return reading.summary and reading.summary.since(started_at)


async def read_summary(
    log_format: str, conversation: str, env: Mapping[str, str], previous: Summary | None = None
) -> Summary | None:
    """Summarise the whole log. The first reading of a long one is left to another process."""
    summary, long = await asyncio.to_thread(_read, log_format, conversation, env, previous)
    if long:
        with suppress(TermdeckError, OSError):
            return await run_in_child(partial(_read_whole, log_format, conversation, dict(env)))
    return summary


def _read(
    name: str, conversation: str, env: Mapping[str, str], previous: Summary | None
) -> tuple[Summary | None, bool]:
    """The summary, or else whether the log is too long to be read here."""
    from termdeck.agents.logs.formats import log_format

    logs = log_format(name)
    if previous is None and (log := logs.locate(conversation, env)) and log.size > _LONG_LOG_BYTES:
        return None, True
    return logs.summary(conversation, env, previous), False


def _read_whole(name: str, conversation: str, env: Mapping[str, str]) -> Summary | None:
    from termdeck.agents.logs.base import Summary
    from termdeck.agents.logs.formats import log_format

    return log_format(name).summary(conversation, env, Summary())
