"""One program's requests in the inbox, whether a channel brought them or the screen showed them."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import fields, replace

from termdeck.agents.request import Request
from termdeck.agents.targets import Targets, after_change, read_targets
from termdeck.core.answer import Answer
from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.core.signal import Particulars, Signal
from termdeck.deck.events import Changed
from termdeck.inbox.signals import GONE, Deliver, Signals, new_signal
from termdeck.watch.memory import REQUEST_ORIGIN
from termdeck.watch.program import Subject

_COMPARE_SECONDS = 1.0
"""How often the files that a waiting request would write are looked at."""


class Posting:
    """A request that waits. If a file that it would write changes, it becomes a new signal."""

    def __init__(
        self, subject: Subject, request: Request, origin: str, deliver: Deliver, kept: Signal | None
    ) -> None:
        """`kept` is the signal that the last server raised for it."""
        self._subject, self._request, self._origin, self._send = subject, request, origin, deliver
        self._signals = subject.deck.part(Signals)
        self.renewed: Callable[[], None] = lambda: None
        """Called when it has become a new signal."""
        self._withdrawn = False
        self._touched_at = time.monotonic()
        """Input that comes after this is the user's, and not termdeck's own keys."""
        if kept:
            self.signal = kept
            self._signals.deliveries[kept.id] = self._deliver
        else:
            self.signal = self._raise(request)
        self._first: Targets = {}
        self._shown: Targets = {}
        self._comparing = asyncio.Lock()
        self._watching = subject.deck.events.spawn(self._watch_files()) if request.writes else None

    @property
    def deciding(self) -> bool:
        return self.signal.id in self._signals.deciding

    def withdraw(self, denied: bool = False) -> None:
        """The program waits for it no more. An answer that is on its way has the last word."""
        self._withdrawn = True
        if self._watching:
            self._watching.cancel()
        if self.deciding:
            self._subject.deck.events.spawn(self._drop_if_undecided())
        elif self._subject.session.last_input > self._touched_at:
            self._signals.resolve(self.signal, "denied" if denied else "answered", "pane")
        else:
            self._signals.resolve(self.signal, GONE)

    async def _drop_if_undecided(self) -> None:
        await self._subject.deck.events.until(lambda: not self.deciding, Changed)
        self._signals.resolve(self.signal, GONE)

    def _raise(self, request: Request) -> Signal:
        blank = new_signal(self._subject.session.id, request.kind, request.text)
        particulars = {field.name: getattr(request, field.name) for field in fields(Particulars)}
        return self._signals.add(replace(blank, **particulars), self._deliver, self._origin)

    async def _deliver(self, answer: Answer) -> None:
        subject, signal = self._subject, self.signal
        try:
            if self._request.writes and answer.decision != "deny":
                await self._compare()
            if self.signal is not signal:
                raise TermdeckError(
                    f"a file that {signal.id} would write has changed; nothing was sent, "
                    f"and {self.signal.id} shows the new diff"
                )
            await self._send(answer)
        finally:
            self._touched_at = time.monotonic()
            subject.poke(0)

    async def _watch_files(self) -> None:
        while self.signal.pending:
            if not self.deciding:
                await self._compare(unless_deciding=True)
            await asyncio.sleep(_COMPARE_SECONDS)

    async def _compare(self, unless_deciding: bool = False) -> None:
        subject, request = self._subject, self._request
        folder = subject.process.cwd if subject.process else subject.session.record.cwd
        async with self._comparing:
            now = await asyncio.to_thread(read_targets, request, folder, self._shown)
            if unless_deciding and self.deciding:
                return  # The answer makes its own comparison before it sends anything.
            if self._shown:
                changed = [path for path in now if now[path].differs_from(self._shown[path])]
            else:
                # After a restart, only its time tells whether a file changed meanwhile.
                self._first, since = now, self.signal.created_at
                changed = [path for path in now if since < now[path].modified_at <= time.time()]
            self._shown = now
            if not changed:
                return
            changed += [p for p in now if p not in changed and now[p].differs_from(self._first[p])]
            renewed = await asyncio.to_thread(after_change, request, changed, self._first, now)
            if self.signal.pending and not self._withdrawn:
                self._signals.resolve(self.signal)
                self.signal = self._raise(renewed)
                self.renewed()


class Postings:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._signals = subject.deck.part(Signals)
        self._inherited = self.pending()
        """Raised by the last server, and not yet found again by this one."""

    def pending(self) -> list[Signal]:
        start, signals = self._origin(""), self._signals
        return [one for one in signals.pending() if signals.origin(one).startswith(start)]

    def is_inherited(self, key: str) -> bool:
        return any(self._signals.origin(one) == self._origin(key) for one in self._inherited)

    def post(self, request: Request, key: str, deliver: Deliver) -> Posting:
        """`key` is the same for one request under every server, so its signal keeps its id."""
        origin = self._origin(key)
        same = (
            signal
            for signal in self._inherited
            if signal.pending and self._signals.origin(signal) == origin and _is(request, signal)
        )
        if kept := next(same, None):
            self._inherited.remove(kept)
        return Posting(self._subject, request, origin, deliver, kept)

    def drop_inherited(self) -> None:
        while self._inherited:
            self._signals.resolve(self._inherited.pop())

    def unblock(self) -> None:
        """A script that goes on to wait for `blocked` means the next request, not this one."""
        subject, session = self._subject, self._subject.session
        others = any(one.id not in self._signals.deciding for one in self.pending())
        if subject.running and session.state is State.BLOCKED and not others:
            starting = session.is_agent and not subject.memory.in_turn
            subject.deck.sessions.set_state(session, State.STARTING if starting else State.WORKING)

    def _origin(self, key: str) -> str:
        return f"{REQUEST_ORIGIN}:{self._subject.program.key}:{key}"


def _is(request: Request, signal: Signal) -> bool:
    """A key made from the screen does not tell two edits of one file apart, nor two plans."""
    pairs = ((signal.diff, request.diff), (signal.plan, request.plan))
    if any(one and other and one != other for one, other in pairs):
        return False
    return request.source != "report" or signal.text == request.text
