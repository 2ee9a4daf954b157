"""Notice an agent that says it works, and gets nowhere: it shows nothing new, or only retries."""

import re
import time

from termdeck.agents.verdict import Verdict, announced_wait, names_a_spent_limit, trouble_named
from termdeck.config.sections.watch import WatchSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.session import State
from termdeck.core.signal import recorded_text
from termdeck.core.text import age
from termdeck.core.timers import Alarm
from termdeck.watch import timing
from termdeck.watch.memory import WatchMemory
from termdeck.watch.program import WatchedProgram
from termdeck.watch.reports import Reports
from termdeck.watch.screen import ScreenReader

_CLOCK = re.compile(r"\b\d[\d.]* ?(?:ms|[smh])\b|attempt #?\d+")
_MOST_WORDS = 5000


@dataclass
class _StallMemory:
    stalled: bool = False
    retrying: bool = False
    """Its retries have been signalled, and have not ended."""
    stall_cause: str = ""


class Stalls:
    def __init__(
        self, program: WatchedProgram, reports: Reports, screen: ScreenReader, memory: WatchMemory
    ) -> None:
        self._program, self._reports, self._screen = program, reports, screen
        self._memory, self._stored = memory, memory.section(_StallMemory)
        self._words: set[str] = set()
        self._tokens = 0
        self._sampled_at = 0.0
        self._progress_at = self._retried_at = time.monotonic()
        self._retrying_since: float | None = None
        self._alarm = Alarm(lambda: program.look.within(0))

    @property
    def stalled(self) -> bool:
        return self._stored.stalled

    @property
    def cause(self) -> str:
        return self._stored.stall_cause if self.stalled else ""

    def work_began(self) -> None:
        self._progress_at = time.monotonic()

    def turn_began(self) -> None:
        self._retrying_since = None
        self._stored.stalled = self._stored.retrying = False

    def look(self, verdict: Verdict, tokens: int) -> str:
        """The text of a new stall, if any. `tokens` grows as subagents work out of sight."""
        self.end()
        if not (verdict.state is State.WORKING and self._program.session.is_agent):
            self._words = set()
            return ""
        retries = self._look_for_retries(verdict)
        stall = retries if self._stored.retrying else self._look_for_silence(verdict, tokens)
        self._stored.stall_cause = recorded_text(stall) or self._stored.stall_cause
        return stall

    def end(self) -> None:
        self._alarm.cancel()

    def _look_for_retries(self, verdict: Verdict) -> str:
        stored, now, stall = self._stored, time.monotonic(), ""
        # A channel gives a working agent a message only to say why it retries.
        told = self._reports.channel.report
        cause = verdict.message if verdict.retrying else told and told.message
        if cause:
            self._retried_at = now
            self._retrying_since = self._retrying_since or now
            lost = now - self._retrying_since + announced_wait(cause)
            if not stored.retrying and (lost >= timing.LONG_RETRY or names_a_spent_limit(cause)):
                stored.retrying = stored.stalled = True
                stall = trouble_named(cause)
            elif stored.retrying:  # Its first words may not have named the wait yet.
                stored.stall_cause = recorded_text(trouble_named(cause))
        elif now - self._retried_at > timing.RETRY_ATTEMPT:
            self._retrying_since = None
            if stored.retrying:
                stored.retrying = stored.stalled = False
                self._progress_at = now
                self._memory.save()
        if self._retrying_since or stored.retrying:
            self._program.look.within(timing.STALL_SAMPLE)
        return stall

    def _look_for_silence(self, verdict: Verdict, tokens: int) -> str:
        """A spinner and a clock keep printing in a stall, so only a new word is progress."""
        program, stored, now = self._program, self._stored, time.monotonic()
        limit = program.deck.settings[WatchSettings].stall_minutes * 60
        if not limit:
            return ""
        due = now - self._progress_at >= limit
        if due or now - self._sampled_at >= timing.STALL_SAMPLE:
            self._sampled_at = now
            words = set(re.findall(r"\w+", _CLOCK.sub("", self._screen.view().text)))
            if words - self._words or tokens != self._tokens:
                self._progress_at, self._tokens, due = now, tokens, False
                stored.stalled = stored.stalled and not self._words
            self._words = words | self._words if len(self._words) < _MOST_WORDS else words
        if not due:
            self._alarm.at(self._progress_at + limit)
        elif not stored.stalled:
            stored.stalled = True
            cause = f" ({trouble_named(verdict.message)})" if verdict.message else ""
            return f"No progress for {age(limit)}{cause}"
        return ""
