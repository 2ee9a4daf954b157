"""Know whether a turn is open, whether it is over once its agent looks at rest, and how it ended.

No single source says. Codex reports `done` while its subagents work on. Claude Code reports an
interrupt as `idle`, but not while a subagent runs. OpenCode reports every end alike. So the
reports, the log and the user's keys are all heard.
"""

from __future__ import annotations

import asyncio
import time
from typing import TYPE_CHECKING

from termdeck.core.dataclass import dataclass
from termdeck.core.secrets import masked
from termdeck.core.session import State
from termdeck.deck.summaries import Summaries
from termdeck.deck.turn_events import TurnEnded, TurnOutcome, outcome_at_exit
from termdeck.terminal.effects import ProgramReport
from termdeck.watch import timing
from termdeck.watch.keys import keys_in
from termdeck.watch.memory import WatchMemory
from termdeck.watch.program import WatchedProgram

if TYPE_CHECKING:
    from termdeck.agents.logs.base import Summary

_INTERRUPT_KEYS = {"esc", "ctrl+c"}


@dataclass
class _TurnMemory:
    in_turn: bool = False
    turn_began_at: float = 0
    turn_ended_at: float = 0
    """While a turn is open, this is the end of the one before."""
    last_word: str = ""
    """What the agent has reported of the open turn: `working`, and then how it ended."""
    interrupt_key_at: float = 0
    """When a key that can interrupt was last pressed in the open turn."""
    interrupted: bool = False
    error: str = ""
    """What the log ended the last turn with, in the conversation `failed_in`."""
    failed_in: str | None = None


class TurnTracker:
    def __init__(self, program: WatchedProgram, memory: WatchMemory) -> None:
        self._program, self._session = program, program.session
        self._memory, self._stored = memory, memory.section(_TurnMemory)
        self._denied_at = 0.0
        self._waiting: asyncio.Task[None] | None = None
        self._confirming: asyncio.Task[None] | None = None
        self.subagents = 0
        """How many work on, unreported, while the agent looks at rest."""
        self.tokens = 0
        """The tokens spent so far. They grow while subagents work out of sight."""

    @property
    def is_open(self) -> bool:
        return self._stored.in_turn

    @property
    def began_at(self) -> float:
        return self._stored.turn_began_at

    @property
    def ended_at(self) -> float:
        return self._stored.turn_ended_at

    @property
    def unreported_error(self) -> str:
        stored = self._stored
        return stored.error if stored.failed_in == self._session.record.conversation else ""

    def begin(self) -> None:
        self._stored.error = ""
        self._stored.in_turn, self._stored.turn_began_at = True, time.time()

    def follow_report(self, report: ProgramReport) -> None:
        """Only the first word after `working` says how it ended: `done` may turn into `idle`."""
        stored = self._stored
        if not stored.in_turn or report.state in ("blocked", stored.last_word):
            return
        if "working" in (report.state, stored.last_word):
            stored.last_word = report.state
            # An agent may also work as it starts, and then go idle, with no key pressed.
            typed_at = time.time() - (time.monotonic() - self._session.last_input)
            touched = typed_at >= stored.turn_began_at or stored.interrupt_key_at
            if report.state == "idle" and self._session.profile.reports_done and touched:
                stored.interrupted = True
            self._memory.save()

    def on_input(self, data: bytes) -> None:
        if self._stored.in_turn and _INTERRUPT_KEYS.intersection(keys_in(data)):
            self._stored.interrupt_key_at = time.time()
            self._memory.save()
            if self._confirming:
                self._confirming.cancel()
            self._confirming = self._program.deck.events.spawn(self._confirm_interrupt())

    def is_over(self) -> bool:
        """Ask while the agent looks at rest. Another look follows when the answer changes."""
        if not self._session.profile.log_format:
            return True
        self._waiting = self._waiting or self._program.deck.events.spawn(self._await_subagents())
        return self._waiting.done()

    def goes_on(self) -> None:
        """The agent is at work again, so its log has to be read anew when it next rests."""
        if self._waiting:
            self._waiting.cancel()
        self._waiting = None

    def end(self) -> TurnEnded:
        """Close the turn, forget what was noted of it, and say how it ended."""
        session, stored = self._session, self._stored
        outcome = self._outcome()
        key_at = stored.interrupt_key_at if outcome is TurnOutcome.INTERRUPTED else 0
        self.goes_on()
        if self._confirming:
            self._confirming.cancel()
        self.subagents = 0
        stored.last_word, stored.interrupted, stored.interrupt_key_at = "", False, 0
        stored.in_turn, stored.turn_ended_at = False, time.time()
        return TurnEnded(session, outcome, stored.turn_began_at, key_at, self._denied_at)

    def _outcome(self) -> TurnOutcome:
        session, stored = self._session, self._stored
        just_pressed = time.time() - stored.interrupt_key_at < timing.INTERRUPT
        if session.state is State.ERROR or stored.last_word == "error":
            return TurnOutcome.FAILED
        if stored.interrupted or (just_pressed and stored.last_word != "done"):
            return TurnOutcome.INTERRUPTED
        if stored.last_word != "done" and not (self._program.running and session.is_agent):
            return outcome_at_exit(session)
        return TurnOutcome.FINISHED

    async def _await_subagents(self) -> None:
        unreported = self._session.profile.unreported_subagents
        deadline = time.monotonic() + timing.FIND_LOG
        try:
            while True:
                summary = await self._read_log()
                running = summary.subagents_running if summary and unreported else 0
                if running != self.subagents:
                    self.subagents = running
                    self._program.look.within(0)
                log_is_due = unreported and summary is None and self._stored.last_word == "done"
                if not running and not (log_is_due and time.monotonic() < deadline):
                    return
                await asyncio.sleep(timing.SUBAGENT_POLL)
        finally:
            self._program.look.within(0)

    async def _confirm_interrupt(self) -> None:
        for pause in timing.LOG_AFTER_INTERRUPT:
            await asyncio.sleep(pause)
            await self._read_log()

    async def _read_log(self) -> Summary | None:
        stored = self._stored
        summary = await self._program.deck.part(Summaries).of(self._session)
        if summary:
            self.tokens, self._denied_at = summary.usage.tokens, summary.denied_at
            # A command such as /compact logs no prompt, so the log may speak of an earlier turn.
            of_this_turn = summary.last_prompt_at > stored.turn_ended_at
            if self._session.profile.unreported_errors and stored.in_turn:
                is_new = summary.last_entry_at > stored.turn_ended_at
                stored.error = masked(summary.last_error) if is_new else ""
                stored.failed_in = self._session.record.conversation
            if summary.interrupted and of_this_turn and not stored.interrupted:
                stored.interrupted = True
                self._memory.save()
        return summary
