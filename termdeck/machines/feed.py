"""The far end of `machine watch`: tell what changes in this machine's own sessions and signals."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session import Closed, StateChanged
from termdeck.inbox.signals import Raised, Resolved, Signals
from termdeck.machines.likeness import likeness_of

_CALM_SECONDS = 1.0
"""What an agent is busy with is told at most this often. A state or a signal is told at once."""
_URGENT_SECONDS = 0.005
_RECENT_SIGNALS = 100

_Table = dict[str, dict[str, Any]]


class Feed:
    def __init__(self, deck: Deck, send: Callable[[object], object]) -> None:
        self._deck, self._send = deck, send
        self._loop = asyncio.get_running_loop()
        self._sessions: _Table = {}
        self._signals: _Table = {}
        self._told_at = 0.0
        self._timer: asyncio.TimerHandle | None = None

    async def serve(self) -> None:
        """Until it is cancelled."""
        listen = self._deck.events.listen
        with ExitStack() as undo:
            undo.callback(self._stop_timer)
            undo.callback(listen(Changed, lambda _: self._tell_by(self._told_at + _CALM_SECONDS)))
            for kind in (StateChanged, Closed, Raised, Resolved):
                undo.callback(listen(kind, self._hurry))
            self.tell(whole=True)
            await asyncio.Event().wait()

    def _hurry(self, _event: object) -> None:
        self._tell_by(time.monotonic() + _URGENT_SECONDS)

    def _tell_by(self, when: float) -> None:
        if self._timer and self._timer.when() <= when:
            return
        self._stop_timer()
        self._timer = self._loop.call_at(when, self.tell)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def tell(self, whole: bool = False) -> None:
        self._stop_timer()
        self._told_at = time.monotonic()
        sessions = {one.id: likeness_of(self._deck, one) for one in self._deck.sessions}
        recent = self._deck.part(Signals).recent()[::-1]
        waited = {id for id, fields in self._signals.items() if fields["pending"]}
        older = [one for one in recent[:-_RECENT_SIGNALS] if one.pending or one.id in waited]
        signals = {one.id: dict(vars(one)) for one in (*older, *recent[-_RECENT_SIGNALS:])}
        news = {
            "sessions": _changes(self._sessions, sessions),
            "signals": _changes(self._signals, signals),
        }
        self._sessions, self._signals = sessions, signals
        if whole or any(news.values()):
            self._send({name: part for name, part in {"whole": whole, **news}.items() if part})


def _changes(before: _Table, now: _Table) -> dict[str, Mapping[str, Any] | None]:
    changes: dict[str, Mapping[str, Any] | None] = dict.fromkeys(before.keys() - now.keys())
    for id, fields in now.items():
        if fields != (old := before.get(id, {})):
            changes[id] = dict(one for one in fields.items() if one not in old.items())
    return changes
