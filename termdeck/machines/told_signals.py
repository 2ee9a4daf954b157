"""Which signals the feed tells of. A request that a rule answers at once never shows as waiting."""

import time
from collections.abc import Callable
from typing import Any

from termdeck.config.sections.policy import PolicySettings
from termdeck.core.session import State
from termdeck.core.signal import Signal, SignalKind
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.inbox.policy.enforcer import PolicyEnforcer
from termdeck.inbox.signals import Raised, Signals

_RECENT = 100
_RULING_SECONDS = 5.0
_DIALOG_SECONDS = 1.5
"""A session is blocked a moment before its request is read, and a moment after it is answered."""
_SIGNS_OF_WAITING = ("state", "state_since", "attention", "requests")

Table = dict[str, dict[str, Any]]


class ToldSignals:
    def __init__(
        self, deck: Deck, run_title: Callable[[str], str], tell_by: Callable[[float], None]
    ) -> None:
        self._deck, self._run_title, self._tell_by = deck, run_title, tell_by
        self._judged: set[str] = set()

    def raised(self, event: Raised) -> None:
        signal = event.signal
        if signal.kind is SignalKind.APPROVAL and self._deck.settings[PolicySettings].rules:
            self._judged.add(signal.id)
            self._deck.events.spawn(self._await_ruling(signal))

    async def _await_ruling(self, signal: Signal) -> None:
        async with move_on_after(_RULING_SECONDS):
            await self._deck.part(PolicyEnforcer).ruled(signal)
        self._judged.discard(signal.id)
        self._tell_by(0)

    def table(self, before: Table) -> Table:
        """The signals to send: the latest, and any that waits or waited at the last sending."""
        recent = [one for one in self._deck.part(Signals).recent() if one.id not in self._judged]
        waited = {id for id, fields in before.items() if fields["pending"]}
        older = [one for one in recent[_RECENT:] if one.pending or one.id in waited]
        told = reversed([*recent[:_RECENT], *older])
        return {one.id: vars(one) | {"caption": self._caption(one)} for one in told}

    def _caption(self, signal: Signal) -> str:
        """The other machine knows nothing of a run, or of a session that is closed."""
        sessions = self._deck.sessions
        if signal.caption or signal.session in sessions.open:
            return signal.caption
        return self._run_title(signal.session) or sessions.label(signal.session)

    def hide_brief_waits(self, sessions: Table, before: Table, signals: Table) -> None:
        if not self._deck.settings[PolicySettings].rules:
            return
        for id, fields in sessions.items():
            if fields["state"] is not State.BLOCKED or id not in before:
                continue
            own = [one for one in signals.values() if one["session"] == id]
            if any(one["pending"] for one in own):
                continue
            since = max([fields["state_since"], *(one["decided_at"] or 0 for one in own)])
            left = since + _DIALOG_SECONDS - time.time()
            if left > 0 or any(one.session == id for one in self._deck.part(Signals).pending()):
                fields.update({name: before[id][name] for name in _SIGNS_OF_WAITING})
                self._tell_by(time.monotonic() + (left if left > 0 else _DIALOG_SECONDS))
