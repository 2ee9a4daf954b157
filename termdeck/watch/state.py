"""Set a session's state from the verdicts, begin and end its turns, and signal its troubles."""

import time
from dataclasses import replace

from termdeck.agents.verdict import REPORTED, Verdict, as_meant, trouble_named
from termdeck.core.dataclass import dataclass
from termdeck.core.secrets import masked
from termdeck.core.session import State
from termdeck.core.signal import SignalKind
from termdeck.core.text import one_line
from termdeck.deck.events import Changed
from termdeck.deck.turn_events import TurnOutcome, TurnStarted
from termdeck.inbox.signals import Signals, new_signal
from termdeck.terminal.effects import ProgramReport
from termdeck.watch import timing
from termdeck.watch.events import LimitChanged
from termdeck.watch.evidence import AT_REST
from termdeck.watch.memory import WatchMemory
from termdeck.watch.program import WatchedProgram
from termdeck.watch.reports import Reports
from termdeck.watch.screen import ScreenReader
from termdeck.watch.stalls import Stalls
from termdeck.watch.turn import TurnTracker


@dataclass
class _StateMemory:
    unseen: bool = False
    failed: bool = False
    """The present error has been signalled."""
    cut_short: bool = False
    """The last turn was interrupted."""
    limited: bool = False
    resets_at: float | None = None


class StateTracker:
    def __init__(
        self,
        program: WatchedProgram,
        reports: Reports,
        screen: ScreenReader,
        turn: TurnTracker,
        memory: WatchMemory,
    ) -> None:
        self._program, self._session, self._events = program, program.session, program.deck.events
        self._reports, self._screen, self._turn = reports, screen, turn
        self._memory, self._stored = memory, memory.section(_StateMemory)
        self._stalls = Stalls(program, reports, screen, memory)
        self.verdict = Verdict(State.STARTING, "none", "it has only just started")
        """The last one that was believed."""
        self._reported_over = False
        """The turn was reported over, and has not been ended yet."""
        self._submitted_at: float | None = None
        self._failed_at: float | None = None

    @property
    def prompt_submitted(self) -> bool:
        return self._submitted_at is not None and self._session.is_agent

    @property
    def stalled(self) -> bool:
        return self._stalls.stalled and self.verdict.state is State.WORKING

    def follow_report(
        self, before: ProgramReport | None, report: ProgramReport | None, has_offers: bool
    ) -> None:
        """A report counts at once, so that no turn is too quick to be seen."""
        if report and self._session.is_agent:
            self._follow_turn(before, report, has_offers)
        if report and report.state == "blocked" and report != before:
            # Reading its dialog may take seconds, which the state does not wait for.
            self.believe(self._screen.judge())
            self.settle(self.verdict)

    def _follow_turn(
        self, before: ProgramReport | None, report: ProgramReport, has_offers: bool
    ) -> None:
        profile = self._session.profile
        before, report = before and as_meant(profile, before), as_meant(profile, report)
        # A quick agent skips `working`. Start-up dialogs come before it was ever at rest.
        rested = before is not None and REPORTED[before.state] in AT_REST
        asks = report.state == "blocked" and bool(report.kind) and not report.id
        finished = report.state == "done" and before is not None and before.state != "done"
        found_waiting = self._reports.channel.report and has_offers and not self._turn.is_open
        if (rested and (asks or finished)) or found_waiting:
            # A request that comes just after the reply is a subagent's, and of the same turn.
            self._reported_over = self._reported_over and not asks
            self._hear(State.WORKING)
        self._hear(REPORTED[report.state])
        self._turn.follow_report(report)

    def _hear(self, state: State) -> None:
        if state is State.WORKING:
            if self._reported_over and not self._turn.subagents:
                self._enter(State.IDLE)
            self._turn.goes_on()
            self._enter(State.WORKING)
        self._reported_over = state in AT_REST and self._turn.is_open

    def note_prompt(self) -> None:
        """A prompt was entered. Its turn may be over before any look or report shows it."""
        if not self._turn.is_open:
            self._submitted_at = time.monotonic()

    def believe(self, verdict: Verdict) -> None:
        """Call it before a request is posted, which must fall within its prompt's turn."""
        self.verdict = verdict
        if verdict.state is State.BLOCKED and self._submitted_at:
            self._enter(State.WORKING)

    def settle(self, verdict: Verdict) -> None:
        """Give the session its state."""
        report = self._reports.current
        if self._submitted_at and verdict.state in AT_REST:
            patience = timing.UNREPORTED_TURN if report else timing.UNSEEN_TURN
            if verdict.draft == "" and self._program.quiet_for() >= patience:
                self._enter(State.WORKING)
            elif time.monotonic() - self._submitted_at < timing.SUBMISSION_WAITS * patience:
                self._program.look.within(timing.START_RECHECK)
            else:
                self._submitted_at = None
        elif verdict.state is State.UNKNOWN:
            self._submitted_at = None
        if report:  # It may have come while no server ran.
            self._turn.follow_report(as_meant(self._session.profile, report))
        if verdict.state in AT_REST and (error := self._turn.unreported_error):
            verdict = self.verdict = verdict.with_logged_error(error)
        self._follow_verdict(verdict)
        if verdict.state is not State.ERROR:
            self._failed_at = None
        elif not (self._stored.failed or self._awaits_cause(verdict)):
            self._stored.failed = True
            self._signal(SignalKind.FAILED, trouble_named(verdict.message) or "It reports an error")
        if stall := self._stalls.look(self.verdict, self._turn.tokens):
            self._signal(SignalKind.STALLED, stall)
        self._note_trouble(verdict)

    def _awaits_cause(self, verdict: Verdict) -> bool:
        self._failed_at = self._failed_at or time.monotonic()
        left = self._failed_at + timing.ERROR_DRAWN - time.monotonic()
        if awaits := self._session.is_agent and not verdict.message and left > 0:
            self._program.look.within(left)
        return awaits

    def _note_trouble(self, verdict: Verdict) -> None:
        session, stored = self._session, self._stored
        failed = verdict.state is State.ERROR
        cause = verdict.message if failed else self._stalls.cause
        if cause:
            from termdeck.watch.limits import is_limit, limit_ends_at

            limited = session.is_agent and is_limit(cause)
            # "In 2h" counts from when it was first said.
            if limited and not (stored.limited and stored.resets_at):
                stored.resets_at = limit_ends_at(cause, session.record.env.get("TZ", ""))
            if (limited, stored.resets_at) != (stored.limited, session.facts.resets_at):
                stored.limited = limited
                self._memory.save()
        elif verdict.state in (State.WORKING, State.IDLE):
            stored.limited, stored.resets_at = False, None
        before = session.facts.limited, session.facts.resets_at
        self._program.deck.sessions.set_facts(
            session,
            trouble=one_line(masked(cause)),
            stalled=self.stalled,
            limited=stored.limited,
            resets_at=stored.resets_at,
            interrupted=stored.cut_short,
        )
        if before != (stored.limited, stored.resets_at):
            self._events.emit(LimitChanged(session))

    def _follow_verdict(self, verdict: Verdict) -> None:
        turn = self._turn
        # With a menu over it, a finished turn is still finished.
        rests = self._reported_over or verdict.state in AT_REST
        if not (rests and turn.is_open):
            turn.goes_on()
            self._enter(verdict.state)
        elif turn.is_over():
            self._enter(verdict.state, ends_turn=True)
        elif verdict.state is State.BLOCKED:
            self._enter(State.BLOCKED)
        elif running := turn.subagents:
            reason = "a subagent works on" if running == 1 else f"{running} subagents work on"
            self.verdict = replace(verdict, state=State.WORKING, source="log", reason=reason)
            self._enter(State.WORKING)

    def unblock(self) -> None:
        """After the last answer, so that waiting for `blocked` means the next request."""
        session = self._session
        if self._program.running and session.state is State.BLOCKED:
            state = State.STARTING if session.is_agent and not self._turn.is_open else State.WORKING
            self._program.deck.sessions.set_state(session, state)

    def mark_seen(self) -> None:
        if self._session.unseen:
            self._session.unseen = self._stored.unseen = False
            self._memory.save()
            self._events.emit(Changed((self._session.id,)))

    def end(self) -> None:
        self._stalls.end()
        self.end_turn()

    def end_turn(self) -> None:
        self._reported_over, self._submitted_at = False, None
        if self._turn.is_open:
            # What the listeners store goes first, so that a crash in between loses none of it.
            ended = self._turn.end()
            self._stored.cut_short = cut_short = ended.outcome is TurnOutcome.INTERRUPTED
            self._program.deck.sessions.set_facts(self._session, interrupted=cut_short)
            self._events.emit(ended)
            self._memory.save()
            self._events.emit(Changed((self._session.id,)))

    def _enter(self, state: State, ends_turn: bool = False) -> None:
        session, stored, turn = self._session, self._stored, self._turn
        if state is State.WORKING and session.state is not State.WORKING:
            self._stalls.work_began()
            stored.failed = False
            if session.state is State.ERROR:
                stored.limited, stored.resets_at = False, None
                self._program.deck.sessions.set_facts(session, limited=False, resets_at=None)
        if state is State.WORKING and session.is_agent and not turn.is_open:
            self._submitted_at = None
            session.unseen = stored.unseen = False
            turn.begin()
            self._stalls.turn_began()
            self._memory.save()
            self._events.emit(TurnStarted(session))
        ends_turn = turn.is_open and (ends_turn or state in AT_REST)
        if ends_turn:
            session.unseen = stored.unseen = True
        self._program.deck.sessions.set_state(session, state)
        if ends_turn:
            self.end_turn()

    def _signal(self, kind: SignalKind, text: str) -> None:
        from termdeck.watch.limits import is_limit

        limit = self._session.record.limit
        if not (limit and limit.lasts(time.time()) and is_limit(text)):  # A limit signals once.
            signal = new_signal(self._session.id, kind, text)
            signal.source = self.verdict.source
            self._program.deck.part(Signals).add(signal)
        self._memory.save()
