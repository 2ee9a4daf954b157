"""The far end of `machine watch`: tell what changes in this machine's own sessions and signals."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from termdeck.core.timers import Alarm
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session_events import Closed, StateChanged
from termdeck.inbox.signals import Raised, Resolved
from termdeck.machines.likeness import likeness_of
from termdeck.machines.meters import meter_of
from termdeck.machines.told_signals import Table, ToldSignals

_CALM_SECONDS = 1.0
"""What an agent is busy with is told at most this often. A state or a signal is told at once."""
_URGENT_SECONDS = 0.005


class Feed:
    def __init__(
        self,
        deck: Deck,
        send: Callable[[object], object],
        run_title: Callable[[str], str],
        standing: Callable[[str], dict[str, Any]],
    ) -> None:
        """`standing` gives the fields that say how a session does in a comparison."""
        self._deck, self._send, self._standing = deck, send, standing
        self._sessions: Table = {}
        self._signals: Table = {}
        self._meter: dict[str, Any] = {}
        self._told = ToldSignals(deck, run_title, self._tell_by)
        self._told_at = 0.0
        self._is_over = False
        self._alarm = Alarm(self.tell)

    async def serve(self) -> None:
        """Until it is cancelled."""
        listen = self._deck.events.listen
        with ExitStack() as undo:
            undo.callback(setattr, self, "_is_over", True)
            undo.callback(self._alarm.cancel)
            undo.callback(listen(Raised, self._told.raised))
            undo.callback(listen(Changed, lambda _: self._tell_by(self._told_at + _CALM_SECONDS)))
            for kind in (StateChanged, Closed, Raised, Resolved):
                undo.callback(listen(kind, self._hurry))
            self.tell(whole=True)
            await asyncio.Event().wait()

    def _hurry(self, _event: object) -> None:
        self._tell_by(time.monotonic() + _URGENT_SECONDS)

    def _tell_by(self, when: float) -> None:
        if not self._is_over:
            self._alarm.by(when)

    def tell(self, whole: bool = False) -> None:
        self._alarm.cancel()
        self._told_at = time.monotonic()
        sessions = {
            one.id: likeness_of(self._deck, one) | self._standing(one.id)
            for one in self._deck.sessions
        }
        signals = self._told.table(self._signals)
        self._told.hide_brief_waits(sessions, self._sessions, signals)
        meter = meter_of(self._deck)
        news = {
            "meter": {name: one for name, one in meter.items() if one != self._meter.get(name)},
            "sessions": _changes(self._sessions, sessions),
            "signals": _changes(self._signals, signals),
        }
        self._sessions, self._signals, self._meter = sessions, signals, meter
        if whole or any(news.values()):
            self._send({name: part for name, part in {"whole": whole, **news}.items() if part})


def _changes(before: Table, now: Table) -> dict[str, Mapping[str, Any] | None]:
    changes: dict[str, Mapping[str, Any] | None] = dict.fromkeys(before.keys() - now.keys())
    for id, fields in now.items():
        if fields != (old := before.get(id, {})):
            changes[id] = dict(one for one in fields.items() if one not in old.items())
    return changes
