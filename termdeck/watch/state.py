"""Set a session's state, and tell of its turns, failures and stalls."""

import time
from dataclasses import replace
from functools import partial

from termdeck.agents.verdict import REPORTED, Verdict, as_meant, trouble_named
from termdeck.core.session import State
from termdeck.core.signal import SignalKind
from termdeck.deck.events import Changed
from termdeck.deck.turn_events import TurnStarted
from termdeck.inbox.signals import Signals, new_signal
from termdeck.terminal.effects import ProgramReport
from termdeck.watch.program import Subject
from termdeck.watch.stalls import Stalls
from termdeck.watch.turn import TurnEnd

_UNSEEN_TURN_SECONDS = 3.0
_UNREPORTED_TURN_SECONDS = 20.0


class Progress:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._over = False
        """The turn was reported over, and has not been ended yet."""
        self._submitted_at: float | None = None
        self._turn_end = TurnEnd(subject)
        self._stalls = Stalls(subject, partial(self._signal, SignalKind.STALLED))

    def reported(self, before: ProgramReport | None, report: ProgramReport) -> None:
        subject = self._subject
        profile = subject.session.profile
        before, report = before and as_meant(profile, before), as_meant(profile, report)
        # A quick agent skips `working`. Start-up dialogs come before it was ever at rest.
        rested = before is not None and REPORTED[before.state] in (State.IDLE, State.ERROR)
        asks = report.state == "blocked" and bool(report.kind) and not report.id
        finished = report.state == "done" and before is not None and before.state != "done"
        found_waiting = subject.streamed and subject.offers and not subject.memory.in_turn
        if (rested and (asks or finished)) or found_waiting:
            # A request that comes just after the reply is a subagent's, and of the same turn.
            self._over = self._over and not asks
            self._heard(State.WORKING)
        self._heard(REPORTED[report.state])
        self._turn_end.reported(report)

    def _heard(self, state: State) -> None:
        """A report counts at once, so that no turn is too quick to be seen."""
        if state is State.WORKING:
            if self._over and not self._turn_end.subagents:
                self._enter(State.IDLE)
            self._turn_end.goes_on()
            self._enter(State.WORKING)
        self._over = state in (State.IDLE, State.ERROR) and self._subject.memory.in_turn

    def typed(self, data: bytes) -> None:
        self._turn_end.typed(data)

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
        if report := subject.report:  # It may have come while no server ran.
            self._turn_end.reported(as_meant(subject.session.profile, report))
        self._follow(verdict)
        if verdict.state is State.ERROR and not subject.memory.failed:
            subject.memory.failed = True
            self._signal(SignalKind.FAILED, trouble_named(verdict.message) or "It reports an error")
        self._stalls.look(subject.verdict, self._turn_end.tokens)

    def _follow(self, verdict: Verdict) -> None:
        subject, turn_end = self._subject, self._turn_end
        # With a menu over it, a finished turn is still finished.
        rests = self._over or verdict.state in (State.IDLE, State.ERROR)
        if not (rests and subject.memory.in_turn):
            turn_end.goes_on()
            self._enter(verdict.state)
        elif turn_end.is_over():
            self._enter(verdict.state, ends_turn=True)
        elif verdict.state is State.BLOCKED:
            self._enter(State.BLOCKED)
        elif running := turn_end.subagents:
            reason = "a subagent works on" if running == 1 else f"{running} subagents work on"
            subject.verdict = replace(verdict, state=State.WORKING, source="log", reason=reason)
            self._enter(State.WORKING)

    def seen(self) -> None:
        subject = self._subject
        if subject.session.unseen:
            subject.session.unseen = subject.memory.unseen = False
            subject.remember()
            subject.deck.events.emit(Changed())

    def end(self) -> None:
        self._stalls.end()
        self.end_turn()

    def end_turn(self) -> None:
        subject = self._subject
        self._over, self._submitted_at = False, None
        if subject.memory.in_turn:
            subject.memory.in_turn = False
            # What the listeners store goes first, so that a crash in between loses none of it.
            subject.deck.events.emit(self._turn_end.conclude())
            subject.remember()
            subject.deck.events.emit(Changed())

    def _enter(self, state: State, ends_turn: bool = False) -> None:
        subject, memory = self._subject, self._subject.memory
        session = subject.session
        if state is State.WORKING and session.state is not State.WORKING:
            self._stalls.work_began()
            memory.failed = False
        if state is State.WORKING and session.is_agent and not memory.in_turn:
            self._submitted_at = None
            memory.in_turn = True
            session.unseen = memory.unseen = False
            self._turn_end.began()
            self._stalls.turn_began()
            subject.remember()
            subject.deck.events.emit(TurnStarted(session))
        ends_turn = memory.in_turn and (ends_turn or state in (State.IDLE, State.ERROR))
        if ends_turn:
            session.unseen = memory.unseen = True
        subject.deck.sessions.set_state(session, state)
        if ends_turn:
            self.end_turn()

    def _signal(self, kind: SignalKind, text: str) -> None:
        subject = self._subject
        signal = new_signal(subject.session.id, kind, text)
        signal.source = subject.verdict.source
        subject.deck.part(Signals).add(signal)
        subject.remember()
