"""Signal an agent that says it works, and gets nowhere: it shows nothing new, or only retries."""

import asyncio
import re
import time
from collections.abc import Callable

from termdeck.agents.verdict import Verdict, announced_wait, names_a_spent_limit, trouble_named
from termdeck.config.sections.watch import WatchSettings
from termdeck.core.session import State
from termdeck.core.text import age
from termdeck.watch.program import Subject

_SAMPLE_SECONDS = 1.0
_CLOCK = re.compile(r"\b\d[\d.]* ?(?:ms|[smh])\b|attempt #?\d+")
_LONG_RETRY_SECONDS = 30.0
_ATTEMPT_SECONDS = 15.0
"""While it makes an attempt, an agent looks as if it worked. A longer pause ends the retrying."""


class Stalls:
    def __init__(self, subject: Subject, signal: Callable[[str], None]) -> None:
        self._subject, self._signal = subject, signal
        self._words: set[str] = set()
        self._tokens = 0
        self._sampled_at = 0.0
        self._progress_at = self._retried_at = time.monotonic()
        self._retrying_since: float | None = None
        self._alarm: asyncio.TimerHandle | None = None

    def work_began(self) -> None:
        self._progress_at = time.monotonic()

    def turn_began(self) -> None:
        self._retrying_since = None
        self._subject.memory.stalled = self._subject.memory.retrying = False

    def look(self, verdict: Verdict, tokens: int) -> None:
        """`tokens` grows with the work of subagents that the screen does not show."""
        self.end()
        if verdict.state is State.WORKING and self._subject.session.is_agent:
            self._look_for_retries(verdict)
            if not self._subject.memory.retrying:
                self._look_for_silence(verdict, tokens)
        else:
            self._words = set()

    def end(self) -> None:
        if self._alarm:
            self._alarm.cancel()

    def _look_for_retries(self, verdict: Verdict) -> None:
        subject, memory, now = self._subject, self._subject.memory, time.monotonic()
        # An event stream gives a working agent a message only to say why it retries.
        streamed = subject.streamed.message if subject.streamed else ""
        cause = verdict.message if verdict.retrying else streamed
        if cause:
            self._retried_at = now
            self._retrying_since = self._retrying_since or now
            lost = now - self._retrying_since + announced_wait(cause)
            if not memory.retrying and (lost >= _LONG_RETRY_SECONDS or names_a_spent_limit(cause)):
                memory.retrying = memory.stalled = True
                self._signal(trouble_named(cause))
        elif now - self._retried_at > _ATTEMPT_SECONDS:
            self._retrying_since = None
            if memory.retrying:
                memory.retrying = memory.stalled = False
                self._progress_at = now
                subject.remember()
        if self._retrying_since or memory.retrying:
            subject.poke(_SAMPLE_SECONDS)

    def _look_for_silence(self, verdict: Verdict, tokens: int) -> None:
        """A spinner and a clock keep printing in a stall, so only a new word is progress."""
        subject, now = self._subject, time.monotonic()
        limit = subject.deck.settings[WatchSettings].stall_minutes * 60
        if not limit:
            return
        due = now - self._progress_at >= limit
        if due or now - self._sampled_at >= _SAMPLE_SECONDS:
            self._sampled_at = now
            words = set(re.findall(r"\w+", _CLOCK.sub("", subject.view().text)))
            if words - self._words or tokens != self._tokens:
                self._progress_at, self._tokens, due = now, tokens, False
                subject.memory.stalled = subject.memory.stalled and not self._words
            self._words = words | self._words if len(self._words) < 5000 else words
        if due and not subject.memory.stalled:
            subject.memory.stalled = True
            cause = f" ({trouble_named(verdict.message)})" if verdict.message else ""
            self._signal(f"No progress for {age(limit)}{cause}")
        if not due:
            delay = self._progress_at + limit - now
            self._alarm = asyncio.get_running_loop().call_later(delay, subject.poke, 0)
