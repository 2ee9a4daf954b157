"""Turn one program's requests into signals, whether they came by a channel or from the screen.

A signal keeps its id through a restart of the server. If a file that its request would write
changes, it is replaced by a new signal, so that nobody approves a diff that is out of date.
"""

import asyncio
import time
from dataclasses import field, fields, replace
from functools import partial

from termdeck.agents.request import Request
from termdeck.agents.target_files import Targets, after_change, read_targets
from termdeck.core.answer import Answer
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.signal import Particulars, Signal, recorded_text
from termdeck.deck.events import Changed
from termdeck.inbox.signals import GONE, Deliver, Signals, new_signal
from termdeck.watch import timing
from termdeck.watch.identity import AgentTracker
from termdeck.watch.memory import REQUEST_ORIGIN
from termdeck.watch.program import WatchedProgram


@dataclass(eq=False)
class Posting:
    """A request in the inbox. Only `Postings` looks inside."""

    request: Request
    origin: str
    send: Deliver
    denied_together: str
    signal: Signal
    touched_at: float = field(default_factory=time.monotonic)
    """Input that comes after this is the user's, and not termdeck's own keys."""
    first: Targets = field(default_factory=dict)
    shown: Targets = field(default_factory=dict)
    """The files that it would write: as they were at first, and as the signal shows them."""
    comparing: asyncio.Lock = field(default_factory=asyncio.Lock)
    watching: asyncio.Task[None] | None = None


class Postings:
    def __init__(self, program: WatchedProgram, agent: AgentTracker) -> None:
        self._program, self._agent = program, agent
        self._events, self._signals = program.deck.events, program.deck.part(Signals)
        self._prefix = f"{REQUEST_ORIGIN}:{program.kept.key}:"
        self._open: list[Posting] = []
        self._inherited = self.pending()
        """Raised by the last server, and not yet found again by this one."""

    def pending(self) -> list[Signal]:
        signals = self._signals
        return [one for one in signals.pending() if signals.origin(one).startswith(self._prefix)]

    def any_unanswered(self) -> bool:
        return any(one.id not in self._signals.deciding for one in self.pending())

    def is_being_answered(self, posting: Posting) -> bool:
        return posting.signal.id in self._signals.deciding

    def is_inherited(self, key: str) -> bool:
        return any(self._signals.origin(one) == self._prefix + key for one in self._inherited)

    def drop_inherited(self) -> None:
        while self._inherited:
            self._signals.resolve(self._inherited.pop())

    def post(self, request: Request, key: str, send: Deliver, denied_together: str = "") -> Posting:
        """`key` is the same for one request under every server. `send` takes the answer back."""
        origin = self._prefix + key
        inherited = self._take_inherited(request, origin)
        signal = inherited or self._signal_for(request)
        posting = Posting(request, origin, send, denied_together, signal)
        self._open = [*(one for one in self._open if one.signal.pending), posting]
        if inherited:
            self._signals.reattach(
                signal, partial(self._deliver, posting), self._signal_for(request)
            )
        else:
            self._signals.add(signal, partial(self._deliver, posting), origin)
        if request.writes:
            posting.watching = self._events.spawn(self._watch_files(posting))
        self._link_denials(denied_together)
        return posting

    def withdraw(self, posting: Posting, denied: bool = False) -> None:
        """The program waits for it no more. An answer that is on its way has the last word."""
        self._open = [one for one in self._open if one is not posting]
        if posting.watching:
            posting.watching.cancel()
        if self.is_being_answered(posting):
            self._events.spawn(self._drop_if_undecided(posting))
        elif self._program.session.last_input > posting.touched_at:
            self._signals.resolve(posting.signal, "denied" if denied else "answered", "pane")
        else:
            self._signals.resolve(posting.signal, GONE)
        self._link_denials(posting.denied_together)

    async def _drop_if_undecided(self, posting: Posting) -> None:
        await self._events.until(lambda: not self.is_being_answered(posting), Changed)
        self._signals.resolve(posting.signal, GONE)

    def _take_inherited(self, request: Request, origin: str) -> Signal | None:
        pending = [one for one in self._inherited if one.pending]
        keyed = [one for one in pending if self._signals.origin(one) == origin]
        found = [one for one in keyed if _fits(request, one)]
        if found := found or [one for one in pending if is_same_logged_command(request, one)]:
            self._inherited.remove(found[0])
            return found[0]
        return None

    def _signal_for(self, request: Request) -> Signal:
        blank = new_signal(self._program.session.id, request.kind, request.text)
        particulars = {one.name: getattr(request, one.name) for one in fields(Particulars)}
        return replace(blank, **particulars)

    def _link_denials(self, group: str) -> None:
        if group:
            linked = [one.signal for one in self._open if one.denied_together == group]
            for signal in linked:
                signal.also_denies = tuple(other.id for other in linked if other is not signal)
            self._events.emit(Changed())

    async def _deliver(self, posting: Posting, answer: Answer) -> None:
        signal = posting.signal
        try:
            if posting.request.writes and answer.decision != "deny":
                await self._compare_files(posting)
            if posting.signal is not signal:
                raise TermdeckError(
                    f"a file that {signal.id} would write has changed; nothing was sent, "
                    f"and {posting.signal.id} shows the new diff"
                )
            await posting.send(answer)
        finally:
            posting.touched_at = time.monotonic()
            self._program.look.within(0)

    async def _watch_files(self, posting: Posting) -> None:
        while posting.signal.pending:
            if not self.is_being_answered(posting):
                await self._compare_files(posting, unless_answered=True)
            await asyncio.sleep(timing.COMPARE_FILES)

    async def _compare_files(self, posting: Posting, unless_answered: bool = False) -> None:
        request, process = posting.request, self._agent.process
        folder = process.cwd if process else self._program.session.record.cwd
        async with posting.comparing:
            now = await asyncio.to_thread(read_targets, request, folder, posting.shown)
            if unless_answered and self.is_being_answered(posting):
                return  # The answer makes its own comparison before it sends anything.
            if posting.shown:
                changed = [path for path in now if now[path].differs_from(posting.shown[path])]
            else:
                # After a restart, only its time tells whether a file changed meanwhile.
                posting.first, since = now, posting.signal.created_at
                changed = [path for path in now if since < now[path].modified_at <= time.time()]
            posting.shown, first = now, posting.first
            if not changed:
                return
            changed += [p for p in now if p not in changed and now[p].differs_from(first[p])]
            renewed = await asyncio.to_thread(after_change, request, changed, first, now)
            if posting.signal.pending and posting in self._open:
                self._signals.resolve(posting.signal)
                posting.signal = self._signal_for(renewed)
                self._signals.add(posting.signal, partial(self._deliver, posting), posting.origin)
                self._link_denials(posting.denied_together)


def is_same_logged_command(request: Request, signal: Signal) -> bool:
    """A key made from the screen differs if one of two servers saw the dialog half redrawn."""
    both_exact = all(one.source == "log" and one.complete for one in (request, signal))
    asked = request.tool, request.subagent, request.command
    return (
        both_exact
        and bool(request.command)
        and asked == (signal.tool, signal.subagent, signal.command)
    )


def _fits(request: Request, signal: Signal) -> bool:
    """A key made from the screen does not tell two edits of one file apart, nor two plans."""
    pairs = ((signal.diff, request.diff), (signal.plan, request.plan))
    if any(one and other and recorded_text(one) != recorded_text(other) for one, other in pairs):
        return False
    return request.source != "report" or recorded_text(signal.text) == recorded_text(request.text)
