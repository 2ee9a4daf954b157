"""The inbox: every signal, and the way to answer each one that waits."""

import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from termdeck.core.answer import Answer
from termdeck.core.dataclass import dataclass
from termdeck.core.erasure import Erasure
from termdeck.core.signal import ID_PREFIX, TEXTS, USUALLY_TAKES, Signal, SignalKind, is_abridged
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.store.signals import load_signals, save_signal

RECENT_LIMIT = 500
GONE = "gone"
_RESTORE_SECONDS = 10

Deliver = Callable[[Answer], Awaitable[None]]
"""Returns once the answer has arrived, and raises TermdeckError if it has not."""


@dataclass(frozen=True)
class Raised:
    """A signal is new. This comes once for each, however often the server restarts."""

    signal: Signal


@dataclass(frozen=True)
class Resolved:
    """A pending signal was decided, or is gone."""

    signal: Signal


class RemoteRaised(Raised):
    """Another machine's signal is new to this server. No rule or hook here acts on it."""


class RemoteResolved(Resolved):
    """Another machine's pending signal was decided, or is gone."""


def new_signal(session: str, kind: SignalKind, text: str) -> Signal:
    id, takes = ID_PREFIX + secrets.token_hex(4), USUALLY_TAKES.get(kind, ())
    return Signal(id, session, kind, text, time.time(), takes=takes)


def _by_age(signal: Signal) -> float:
    return signal.created_at


def _become(signal: Signal, other: Signal) -> None:
    """In place, since its raiser and the views hold the same object."""
    vars(signal).update(vars(other))


class Signals:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._signals: dict[str, Signal] = {}
        self._origins: dict[str, str] = {}
        self._pending: dict[str, Signal] = {}
        self._remote: dict[str, Signal] = {}
        """Those of other machines, as `MACHINE/ID`. Commands take their answers there."""
        self._remote_pending: dict[str, Signal] = {}
        self._arrivals: dict[str, float] = {}
        self.link_refusals: dict[str, Callable[[], str]] = {}
        """By machine: why no answer reaches it now, or "" while its link is up."""
        self._deliveries: dict[str, Deliver] = {}
        self.deciding: set[str] = set()
        """The signals whose answer is on its way."""
        deck.events.listen(Erasure, self._erase)
        self.loaded = deck.events.spawn(self._load())

    def pending(self) -> list[Signal]:
        """Longest wait first."""
        return sorted(self._pending.values(), key=_by_age)

    def pending_everywhere(self) -> list[Signal]:
        """With those of other machines. Those that no answer can reach come last."""
        cut_off = {machine for machine, refusal in self.link_refusals.items() if refusal()}
        every = (*self._pending.values(), *self._remote_pending.values())
        return sorted(every, key=lambda one: (one.machine in cut_off, one.created_at))

    def recent_everywhere(self) -> list[Signal]:
        """Newest first, with those of other machines."""
        return sorted((*self._signals.values(), *self._remote.values()), key=_by_age)[::-1]

    def recent(self) -> list[Signal]:
        """Newest first."""
        return list(reversed(self._signals.values()))

    def get(self, id: str) -> Signal | None:
        return self._signals.get(id) or self._remote.get(id)

    def refusal(self, signal: Signal) -> str:
        return self.link_refusals[signal.machine]() if signal.id in self._remote_pending else ""

    def arrival(self, signal: Signal) -> float:
        """When a remote request came here as it now reads, by `time.monotonic`. Otherwise 0."""
        return self._arrivals.get(signal.id, 0.0)

    def take_remote(self, signal: Signal) -> None:
        known = self._remote.setdefault(signal.id, signal)
        was_pending = known.pending
        if not signal.pending:
            self._remote_pending.pop(signal.id, None)
            self._arrivals.pop(signal.id, None)
        elif known is signal or known != signal:
            self._remote_pending[signal.id], self._arrivals[signal.id] = known, time.monotonic()
        _become(known, signal)
        if known is signal:
            self._deck.events.emit(RemoteRaised(signal))
        elif was_pending and not signal.pending:
            self._deck.events.emit(RemoteResolved(known))
        self._deck.events.emit(Changed())

    def forget_remote(self, id: str) -> None:
        if (signal := self._remote.pop(id, None)) and signal.pending:
            del self._remote_pending[id], self._arrivals[id]
            signal.pending, signal.decision, signal.decided_at = False, GONE, time.time()
            self._deck.events.emit(RemoteResolved(signal))
        self._deck.events.emit(Changed())

    def origin(self, signal: Signal) -> str:
        return self._origins.get(signal.id, "")

    def add(self, signal: Signal, deliver: Deliver | None = None, origin: str = "") -> Signal:
        """Raise a signal. With `deliver`, it is pending until decided or resolved.

        `origin` is stored with it, so that its raiser can find it among `pending` after a restart.
        """
        session = self._deck.sessions.open.get(signal.session)
        if session and session.guarded and not deliver:
            return signal  # What a worker says of itself is for its run to judge.
        if session:
            signal.caption = session.caption  # A run's pane goes on to other steps.
        if deliver:
            signal.pending = True
            self._deliveries[signal.id] = deliver
        else:
            _become(signal, signal.for_the_record())
        self._keep(signal, origin)
        self._announce(Raised(signal))
        return signal

    def reattach(self, signal: Signal, deliver: Deliver, real: Signal | None = None) -> None:
        """After a restart, whoever raised a pending signal gives it its way back again.

        It was stored with its secrets masked, so it takes its words from `real`: the same request,
        read anew.
        """
        if real and any(is_abridged(getattr(signal, name)) for name in TEXTS):
            words = {name: getattr(real, name) or getattr(signal, name) for name in TEXTS}
            vars(signal).update(words, complete=real.complete and not signal.changed)
        if real and any(map(is_abridged, signal.choices)):
            signal.choices = real.choices
        self._deliveries[signal.id] = deliver
        self._deck.events.emit(Changed())

    async def delivery(self, signal: Signal) -> Deliver | None:
        """The way to answer a pending signal. Just after a restart, this waits for `reattach`."""
        async with move_on_after(_RESTORE_SECONDS):
            await self._deck.events.until(
                lambda: not signal.pending or signal.id in self._deliveries, Changed
            )
        return self._deliveries.get(signal.id)

    def resolve(self, signal: Signal, decision: str = GONE, by: str = "") -> None:
        if self._pending.pop(signal.id, None):
            self._deliveries.pop(signal.id, None)
            signal.pending, signal.decided_at = False, time.time()
            signal.decision, signal.decided_by = decision, by
            _become(signal, signal.for_the_record())
            self._announce(Resolved(signal))

    def _announce(self, event: Raised | Resolved) -> None:
        self._deck.store.later(save_signal, replace(event.signal), self.origin(event.signal))
        self._deck.events.emit(event)
        self._deck.events.emit(Changed((event.signal.session,)))

    def _erase(self, erasure: Erasure) -> None:
        for signal in self._signals.values():
            if not signal.pending and erasure.covers(signal.session, signal.created_at):
                _become(signal, signal.without_words())
        self._deck.events.emit(Changed())

    def _keep(self, signal: Signal, origin: str) -> None:
        self._signals[signal.id], self._origins[signal.id] = signal, origin
        if signal.pending:
            self._pending[signal.id] = signal
        if len(self._signals) - len(self._pending) > RECENT_LIMIT:
            oldest = next(key for key in self._signals if key not in self._pending)
            del self._signals[oldest], self._origins[oldest]

    async def _load(self) -> None:
        stored = await self._deck.store.run(load_signals, RECENT_LIMIT)
        raised_meanwhile, self._signals = self._signals, {}
        for signal, origin in stored:
            if signal.id not in raised_meanwhile:
                self._keep(signal, origin)
        self._signals |= raised_meanwhile
        self._deck.events.emit(Changed())
