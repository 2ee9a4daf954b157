"""Hold the queue when a turn goes wrong, since its prompts assume that the turn went well.

Only the prompts queued before that moment are held. Whoever gives one later knows what happened.
"""

import time

from termdeck.core.signal import Signal
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed
from termdeck.deck.turn_events import TurnEnded, TurnOutcome
from termdeck.inbox.signals import Resolved, Signals
from termdeck.prompts.queue import PromptQueue, PromptStatus, QueueChanged, QueuedPrompt
from termdeck.watch.events import LimitChanged
from termdeck.watch.memory import MARKER_ORIGIN

LIMIT_HOLD = "its agent met a usage limit"
FAILED_HOLD = "a turn failed"
ENDED_HOLD = "the agent ended during a turn"
LEADING_KEY = "termdeck:"
"""Starts the key of a prompt that termdeck puts first, and that those behind it depend on."""

_SAME_EVENT_SECONDS = 3.0
"""A denial, its line in the log and the end of the turn come this close, in any order."""
_QUOTED_LENGTH = 40


class QueueHolds:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._queue, self._signals = deck.part(PromptQueue), deck.part(Signals)
        self._interrupted_at: dict[str, float] = {}
        self._held_by_failure: dict[str, list[QueuedPrompt]] = {}
        deck.events.listen(Resolved, lambda resolved: self._resolved(resolved.signal))
        deck.events.listen(TurnEnded, self._turn_ended)
        deck.events.listen(LimitChanged, lambda changed: self._limit_changed(changed.session))
        deck.events.listen(QueueChanged, lambda changed: self._queue_changed(changed.session_id))
        deck.events.listen(Closed, lambda closed: self._closed(closed.session))

    def _closed(self, session: Session) -> None:
        self._interrupted_at.pop(session.id, None)
        self._held_by_failure.pop(session.id, None)

    def _limit_changed(self, session: Session) -> None:
        """A turn may end before its error is known to be a limit. Only that hold ends with it."""
        if session.facts.limited:
            held = self._held_by_failure.pop(session.id, [])
            still = [one for one in held if one.held and one.session == session.id]
            self._queue.hold_these(still, LIMIT_HOLD)

    def _queue_changed(self, session_id: str) -> None:
        for lost in self._queue.having(session_id, PromptStatus.FAILED):
            if lost.key.startswith(LEADING_KEY):
                due = self._queue.due(session_id)
                behind = [one for one in due if one.queued_at <= lost.queued_at]
                self._queue.hold_these(behind, f"prompt {lost.id} was not submitted")

    def _resolved(self, signal: Signal) -> None:
        session = self._deck.sessions.open.get(signal.session)
        if not (session and self._is_denial(signal)):
            return
        # A policy is there to let work go on unattended. Its denial counts if it ends the turn.
        ended_turn = time.time() - self._interrupted_at.get(session.id, 0) < _SAME_EVENT_SECONDS
        if ended_turn or not signal.decided_by.startswith("policy"):
            self._hold_for_denial(session, signal)

    def _turn_ended(self, ended: TurnEnded) -> None:
        session, now = ended.session, time.time()
        recent = [one for one in self._signals.recent() if one.session == session.id]
        if ended.outcome is TurnOutcome.FAILED:
            if not session.guarded:
                due = self._held_by_failure[session.id] = self._queue.due(session.id)
                self._queue.hold_these(due, LIMIT_HOLD if session.facts.limited else FAILED_HOLD)
        elif ended.outcome is TurnOutcome.ABANDONED:
            self._hold(session, ENDED_HOLD, now)
        elif ended.outcome is TurnOutcome.INTERRUPTED:
            self._interrupted_at[session.id] = now
            since = max(ended.interrupted_at, now - _SAME_EVENT_SECONDS)
            denials = (one for one in recent if self._is_denial(one))
            if denial := next((one for one in denials if (one.decided_at or 0) >= since), None):
                self._hold_for_denial(session, denial)
            else:
                pressed_at = ended.interrupted_at or now
                self._hold(session, "a turn was interrupted", pressed_at)
        # Keys in the pane do not say what they answered, but the log does.
        for signal in recent:
            latest = (signal.decided_at or 0) + _SAME_EVENT_SECONDS
            in_pane = signal.decided_by == "pane" and (signal.decided_at or 0) > ended.began_at
            if in_pane and signal.created_at <= ended.denied_at <= latest:
                self._hold_for_denial(session, signal)
                break

    def _is_denial(self, signal: Signal) -> bool:
        """A marker's question comes after its turn, so dismissing it is no denial."""
        left_behind = self._signals.origin(signal).startswith(MARKER_ORIGIN)
        return signal.decision == "denied" and not left_behind

    def _hold_for_denial(self, session: Session, signal: Signal) -> None:
        reason = f"`{one_line(signal.text, _QUOTED_LENGTH)}` was denied"
        self._hold(session, reason, signal.decided_at or time.time())

    def _hold(self, session: Session, reason: str, queued_before: float) -> None:
        """A plan's worker is prompted by its run, which judges every turn for itself."""
        if not session.guarded:
            self._queue.hold(session.id, reason, queued_before)
