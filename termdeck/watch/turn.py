"""Tell whether a turn is really over once its agent looks at rest, and how it ended.

No single source says. Codex reports `done` while its subagents work on. Claude Code reports an
interrupt as `idle`, but not while a subagent runs. OpenCode reports every end alike. So the
reports, the log and the user's keys are all heard.
"""

from __future__ import annotations

import asyncio
import time
from typing import TYPE_CHECKING

from termdeck.core.session import State
from termdeck.deck.summaries import Summaries
from termdeck.deck.turn_events import TurnEnded, TurnOutcome, outcome_at_exit
from termdeck.terminal.effects import ProgramReport
from termdeck.watch.keys import keys_in
from termdeck.watch.program import Subject

if TYPE_CHECKING:
    from termdeck.agents.logs.base import Summary

_INTERRUPT_KEYS = {"esc", "ctrl+c"}
_STOP_SECONDS = 3.0
"""A turn that ends this soon after such a key is taken to have ended of it."""
_AFTER_KEY_PAUSES = (0.3, 0.7, 2)
_POLL_SECONDS = 0.4
_FIND_LOG_SECONDS = 4.0
"""The conversation of an agent that was typed into a shell is found a moment after its turn."""


class TurnEnd:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._denied_at = 0.0
        self._waiting: asyncio.Task[None] | None = None
        self._confirming: asyncio.Task[None] | None = None
        self.subagents = 0
        """How many work on, unreported, while the agent looks at rest."""
        self.tokens = 0
        """Spent so far. They grow while subagents work out of sight."""

    def began(self) -> None:
        self._subject.memory.turn_began_at = time.time()

    def reported(self, report: ProgramReport) -> None:
        """Only the first word after `working` says how it ended: `done` may turn into `idle`."""
        subject, memory = self._subject, self._subject.memory
        if not memory.in_turn or report.state in ("blocked", memory.last_word):
            return
        if "working" in (report.state, memory.last_word):
            memory.last_word = report.state
            # An agent may also work as it starts, and then go idle, with no key pressed.
            typed_at = time.time() - (time.monotonic() - subject.session.last_input)
            touched = typed_at >= memory.turn_began_at or memory.interrupt_key_at
            if report.state == "idle" and subject.session.profile.reports_done and touched:
                memory.interrupted = True
            subject.remember()

    def typed(self, data: bytes) -> None:
        subject = self._subject
        if subject.memory.in_turn and _INTERRUPT_KEYS.intersection(keys_in(data)):
            subject.memory.interrupt_key_at = time.time()
            subject.remember()
            if self._confirming:
                self._confirming.cancel()
            self._confirming = subject.deck.events.spawn(self._confirm_interrupt())

    def is_over(self) -> bool:
        """Ask while the agent looks at rest. Another look follows when the answer changes."""
        if not self._subject.session.profile.log_format:
            return True
        self._waiting = self._waiting or self._subject.deck.events.spawn(self._await_subagents())
        return self._waiting.done()

    def goes_on(self) -> None:
        """The agent is at work again, so its log has to be read anew when it next rests."""
        if self._waiting:
            self._waiting.cancel()
        self._waiting = None

    def conclude(self) -> TurnEnded:
        """How the turn ended. What was noted of it is then forgotten."""
        session, memory = self._subject.session, self._subject.memory
        outcome = self._outcome()
        key_at = memory.interrupt_key_at if outcome is TurnOutcome.INTERRUPTED else 0
        self.goes_on()
        if self._confirming:
            self._confirming.cancel()
        self.subagents = 0
        memory.last_word, memory.interrupted, memory.interrupt_key_at = "", False, 0
        memory.turn_ended_at = time.time()
        return TurnEnded(session, outcome, memory.turn_began_at, key_at, self._denied_at)

    def _outcome(self) -> TurnOutcome:
        session, memory = self._subject.session, self._subject.memory
        just_pressed = time.time() - memory.interrupt_key_at < _STOP_SECONDS
        if session.state is State.ERROR or memory.last_word == "error":
            return TurnOutcome.FAILED
        if memory.interrupted or (just_pressed and memory.last_word != "done"):
            return TurnOutcome.INTERRUPTED
        if memory.last_word != "done" and not (self._subject.running and session.is_agent):
            return outcome_at_exit(session)
        return TurnOutcome.FINISHED

    async def _await_subagents(self) -> None:
        subject = self._subject
        unreported = subject.session.profile.unreported_subagents
        deadline = time.monotonic() + _FIND_LOG_SECONDS
        try:
            while True:
                summary = await self._read_log()
                running = summary.subagents_running if summary and unreported else 0
                if running != self.subagents:
                    self.subagents = running
                    subject.poke(0)
                log_is_due = unreported and summary is None and subject.memory.last_word == "done"
                if not running and not (log_is_due and time.monotonic() < deadline):
                    return
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            subject.poke(0)

    async def _confirm_interrupt(self) -> None:
        """By the end of the turn, a subagent's last words may have hidden it in the log."""
        for pause in _AFTER_KEY_PAUSES:
            await asyncio.sleep(pause)
            await self._read_log()

    async def _read_log(self) -> Summary | None:
        subject, memory = self._subject, self._subject.memory
        summary = await subject.deck.part(Summaries).of(subject.session)
        if summary:
            self.tokens, self._denied_at = summary.usage.tokens, summary.denied_at
            # A command such as /compact logs no prompt, so the log may speak of an earlier turn.
            of_this_turn = summary.last_prompt_at > memory.turn_ended_at
            if summary.interrupted and of_this_turn and not memory.interrupted:
                memory.interrupted = True
                subject.remember()
        return summary
