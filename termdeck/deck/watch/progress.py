"""Set a session's state, and tell of its turns, failures and stalls."""

import asyncio
import re
import time

from termdeck.agents.verdict import REPORTED, Verdict, trouble_named
from termdeck.config.sections.watch import WatchSettings
from termdeck.core.session import State
from termdeck.core.signal import SignalKind
from termdeck.core.text import age
from termdeck.deck.events import Changed
from termdeck.deck.signals import Signals, new_signal
from termdeck.deck.turns import TurnEnded, TurnStarted
from termdeck.deck.watch.subject import Subject
from termdeck.terminal.effects import Status

_UNSEEN_TURN_SECONDS = 3.0
_UNREPORTED_TURN_SECONDS = 20.0
_SAMPLE_SECONDS = 1.0
_CLOCK = re.compile(r"\b\d[\d.]* ?(?:ms|[smh])\b|attempt #?\d+")


class Progress:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._over = False
        """The turn was reported over, and no look has followed yet."""
        self._submitted_at: float | None = None
        self._words: set[str] = set()
        self._sampled_at = 0.0
        self._progress_at = time.monotonic()
        self._alarm: asyncio.TimerHandle | None = None

    def reported(self, before: Status | None, report: Status) -> None:
        subject = self._subject
        # A quick agent skips `working`. Start-up dialogs come before it was ever at rest.
        rested = before is not None and REPORTED[before.state] in (State.IDLE, State.ERROR)
        asks = report.state == "blocked" and bool(report.kind) and not report.id
        finished = report.state == "done" and before is not None and before.state != "done"
        found_waiting = subject.streamed and subject.offers and not subject.memory.in_turn
        if (rested and (asks or finished)) or found_waiting:
            self._heard(State.WORKING)
        self._heard(REPORTED[report.state])

    def _heard(self, state: State) -> None:
        """A report counts at once, so that no turn is too quick to be seen."""
        if state is State.WORKING:
            if self._over:
                self._enter(State.IDLE)
            self._enter(State.WORKING)
        self._over = state in (State.IDLE, State.ERROR) and self._subject.memory.in_turn

    def submitted(self) -> None:
        """A prompt was sent. Its turn may be over before any look or report shows it."""
        if not self._subject.memory.in_turn:
            self._submitted_at = time.monotonic()

    def before_block(self) -> None:
        if self._submitted_at:
            self._enter(State.WORKING)

    def settle(self, verdict: Verdict) -> None:
        subject = self._subject
        if self._submitted_at and verdict.state in (State.IDLE, State.ERROR):
            # One that reports its turns is more likely slow to begin than already done.
            patience = _UNREPORTED_TURN_SECONDS if subject.report else _UNSEEN_TURN_SECONDS
            if verdict.draft == "" and subject.quiet_for() >= patience:
                self._enter(State.WORKING)
            elif time.monotonic() - self._submitted_at < 4 * patience:
                subject.poke(0.5)
            else:
                self._submitted_at = None
        elif verdict.state is State.UNKNOWN:
            self._submitted_at = None
        # With a menu over it, a finished turn is still finished.
        self._enter(verdict.state, ends_turn=self._over)
        if verdict.state is State.ERROR and not subject.memory.failed:
            subject.memory.failed = True
            self._signal(SignalKind.FAILED, trouble_named(verdict.message) or "It reports an error")
        self._watch_for_stall(verdict)

    def seen(self) -> None:
        subject = self._subject
        if subject.session.unseen:
            subject.session.unseen = subject.memory.unseen = False
            subject.remember()
            subject.deck.events.emit(Changed())

    def end(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        self.end_turn()

    def end_turn(self) -> None:
        subject = self._subject
        self._over, self._submitted_at = False, None
        if subject.memory.in_turn:
            subject.memory.in_turn = False
            subject.remember()
            subject.deck.events.emit(TurnEnded(subject.session))
            subject.deck.events.emit(Changed())

    def _enter(self, state: State, ends_turn: bool = False) -> None:
        subject, memory = self._subject, self._subject.memory
        session = subject.session
        if state is State.WORKING and session.state is not State.WORKING:
            self._progress_at = time.monotonic()
            memory.failed = False
        if state is State.WORKING and session.is_agent and not memory.in_turn:
            self._submitted_at = None
            memory.in_turn = True
            session.unseen = memory.unseen = memory.stalled = False
            subject.remember()
            subject.deck.events.emit(TurnStarted(session))
        ends_turn = memory.in_turn and (ends_turn or state in (State.IDLE, State.ERROR))
        if ends_turn:
            session.unseen = memory.unseen = True
        subject.deck.sessions.set_state(session, state)
        if ends_turn:
            self.end_turn()

    def _watch_for_stall(self, verdict: Verdict) -> None:
        """A spinner and a clock keep printing in a stall, so only a new word is progress."""
        subject, now = self._subject, time.monotonic()
        limit = subject.deck.settings[WatchSettings].stall_minutes * 60
        if not (limit and verdict.state is State.WORKING and subject.session.is_agent):
            self._words = set()
            return
        due = now - self._progress_at >= limit
        if due or now - self._sampled_at >= _SAMPLE_SECONDS:
            self._sampled_at = now
            words = set(re.findall(r"\w+", _CLOCK.sub("", subject.view().text)))
            if words - self._words:
                self._progress_at, due = now, False
                subject.memory.stalled = subject.memory.stalled and not self._words
            self._words = words | self._words if len(self._words) < 5000 else words
        if due and not subject.memory.stalled:
            subject.memory.stalled = True
            cause = f" ({trouble_named(verdict.message)})" if verdict.message else ""
            self._signal(SignalKind.STALLED, f"No progress for {age(limit)}{cause}")
        if self._alarm:
            self._alarm.cancel()
        if not due:
            delay = self._progress_at + limit - now
            self._alarm = asyncio.get_running_loop().call_later(delay, subject.poke, 0)

    def _signal(self, kind: SignalKind, text: str) -> None:
        subject = self._subject
        signal = new_signal(subject.session.id, kind, text)
        signal.source = subject.verdict.source
        subject.deck.part(Signals).add(signal)
        subject.remember()
