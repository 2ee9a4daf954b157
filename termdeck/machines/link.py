"""This end of a link: keep it up, say how it is, and make calls over it."""

import asyncio
import itertools
import time
from collections.abc import Callable, Mapping, Sized
from contextlib import suppress
from enum import StrEnum
from typing import Any

from termdeck import __version__
from termdeck.core import wire
from termdeck.core.errors import TermdeckError
from termdeck.core.machine import GREETING, Machine
from termdeck.core.text import one_line
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.machines.calls import NotSent, RemoteCall
from termdeck.machines.forwards import Forwards
from termdeck.machines.messages import (
    PING_SECONDS,
    PROTOCOL,
    SLOW_SECONDS,
    Call,
    Hello,
    Pong,
    checked,
)
from termdeck.machines.streams import CONTROL, StreamReader, StreamWriter
from termdeck.machines.transport import Transport, hang_up, last_error_line

_DEAD_SECONDS = 15.0
_IN_USE_SECONDS = 10.0
_LONGEST_PING_SECONDS = 20.0
"""The far end drops a link that has been silent for a minute."""
_CONNECT_SECONDS = 60.0
"""This covers a slow login, and the start of a server with many sessions."""
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0
_STEADY_SECONDS = 10.0
_NOISE_LIMIT = 1 << 20
_CONTROL_LIMIT = 256 << 10
_READ_BYTES = 32 << 10
_BUSY_SECONDS = 0.002
_REST = 3
"""After that much work without a break, a link rests this many times as long."""


class LinkState(StrEnum):
    CONNECTING = "connecting"
    UP = "up"
    SLOW = "slow"
    DOWN = "down"


class Link:
    def __init__(
        self, deck: Deck, machine: Machine, changed: Callable[[], None], links: Sized
    ) -> None:
        """`links` are all that this server has."""
        self._deck, self._changed, self._links = deck, changed, links
        self.transport = Transport(deck.paths, machine)
        self.forwards = Forwards(deck, self.transport, lambda: self.refusal)
        self.state = LinkState.CONNECTING
        self.problem = ""
        """Why it is down."""
        self.hello: Hello | None = None
        self.round_trip: float | None = None
        self.clock_ahead = 0.0
        """How many seconds the far clock is ahead of ours, less the time that a message takes."""
        self.greeted: Callable[[Hello], None] = lambda _: None
        """It may raise TermdeckError, to refuse the link."""
        self._calls: dict[int, RemoteCall] = {}
        self._numbers = itertools.count(CONTROL + 1)
        self._writer: StreamWriter | None = None
        self._reader = StreamReader(self._limit_of)
        self._heard_at = self._asked_at = 0.0
        self._may_start = True
        """False once the user has stopped the far server, which a reconnection must not undo."""
        self._hurry = asyncio.Event()
        self._used_at = 0.0
        self._used = asyncio.Event()
        self._task = deck.events.spawn(self._keep_up())

    @property
    def machine(self) -> Machine:
        return self.transport.machine

    @property
    def refusal(self) -> str:
        """Why it takes nothing now; empty while it is up."""
        name = self.machine.name
        return {
            LinkState.UP: "",
            LinkState.CONNECTING: f"{name} is not connected yet",
            LinkState.SLOW: f"{name} is not answering",
            LinkState.DOWN: f"the link to {name} is down ({self.problem})",
        }[self.state]

    def check_up(self) -> None:
        if self.refusal:
            raise NotSent(self.refusal)

    def offers(self, command: str) -> bool:
        return bool(self.hello and command in self.hello.commands)

    def open(self, call: Call, limit: int = wire.MAX_PAYLOAD) -> RemoteCall:
        """Begin a call. `limit` is the size of the longest reply that it will take."""
        if self._writer is None or self.hello is None:
            raise NotSent(self.refusal)
        _check_offered(self.machine.name, self.hello, call)
        stream, writer = next(self._numbers), self._writer

        def send(fields: Mapping[str, object]) -> None:
            self._used_at = time.monotonic()
            self._used.set()
            writer.send(stream, {**fields, "at": time.time() + self.clock_ahead})

        def ended() -> None:
            self._calls.pop(stream, None)
            self._reader.forget(stream)

        self._calls[stream] = opened = RemoteCall(self.machine.name, call, limit, send, ended)
        return opened

    def reconnect(self) -> None:
        """If it is down, try again now, and start the far server if need be."""
        self._may_start = True
        if self.state is LinkState.DOWN:
            self._become(LinkState.CONNECTING)
            self._hurry.set()

    async def close(self) -> None:
        self.forwards.close()
        self._task.cancel()
        await asyncio.wait([self._task])

    def _become(self, state: LinkState, problem: str = "") -> None:
        if (state, problem) != (self.state, self.problem):
            self.state, self.problem = state, problem
            self._changed()

    async def _keep_up(self) -> None:
        await self.forwards.restore()
        pause = _FIRST_PAUSE
        while True:
            began = time.monotonic()
            try:
                problem = await self._connect()
            except Exception as error:
                problem = self._deck.events.describe(error)
            self._become(LinkState.DOWN, one_line(problem, 300))
            lasted = self.hello and self._heard_at - began > _STEADY_SECONDS
            pause = _FIRST_PAUSE if lasted else min(2 * pause, _LONGEST_PAUSE)
            self._hurry.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._hurry.wait(), pause)

    async def _connect(self) -> str:
        """Returns why it has ended."""
        words = [self.machine.program, "machine", "serve"]
        words += [] if self._may_start else ["--if-running"]
        child = await self.transport.start(words)
        assert child.stdin and child.stdout
        writer = StreamWriter(child.stdin.write, child.stdin.drain)
        complaining = asyncio.create_task(last_error_line(child))
        duties = [
            asyncio.create_task(self._read(child.stdout, writer)),
            asyncio.create_task(self._feel_pulse()),
        ]
        try:
            done, _ = await asyncio.wait(duties, return_when=asyncio.FIRST_COMPLETED)
            self._fail_calls()
            if why := done.pop().result():
                return why
            await asyncio.wait([complaining], timeout=0.2)
            return (complaining.done() and complaining.result()) or "the connection was closed"
        finally:
            self._fail_calls()
            writer.close()
            for task in (*duties, complaining):
                task.cancel()
            hang_up(child)

    def _fail_calls(self) -> None:
        self._writer = self.round_trip = None
        if self.state is LinkState.UP:
            self._become(LinkState.SLOW)
        for call in list(self._calls.values()):
            call.cut_off()

    async def _read(self, pipe: asyncio.StreamReader, writer: StreamWriter) -> str:
        data, frames, busy = await _after_greeting(pipe), wire.FrameReader(), 0.0
        while data is not None:
            began = time.monotonic()
            busy, self._heard_at = max(0.0, busy - (began - self._heard_at) / (_REST + 1)), began
            for kind, payload in frames.feed(data):
                if kind == wire.MESSAGE:  # The far server has refused the link.
                    return str(wire.read_message(payload).get("error"))
                message = self._reader.take(kind, payload)
                if message and (why := self._hear(*message, writer)):
                    return why
            busy += time.monotonic() - began
            if busy > _BUSY_SECONDS:
                await asyncio.sleep(min(busy * _REST, 1.0))
            data = await pipe.read(_READ_BYTES) or None
        return ""

    def _limit_of(self, stream: int) -> int:
        call = self._calls.get(stream)
        return _CONTROL_LIMIT if stream == CONTROL else call.limit if call else 0

    def _hear(self, stream: int, fields: dict[str, Any], writer: StreamWriter) -> str:
        """Returns why the link ends, if it does."""
        if stream != CONTROL:
            self._calls[stream].hear(fields)
        elif "pong" in fields:
            self._ponged(checked(fields, Pong))
        elif "end" in fields:
            self._may_start = fields["end"] != "stop"
            return "its server is restarting" if self._may_start else "its server was stopped"
        elif "protocol" in fields and self._writer is None:
            if fields["protocol"] != PROTOCOL:
                return "its termdeck is too different from this one; upgrade the older"
            self.hello = hello = checked(fields, Hello)
            self.clock_ahead = hello.now - time.time()
            self._writer, self._asked_at, self._may_start = writer, 0.0, True
            self.greeted(hello)
            self._ping()
        return ""

    def _ping(self) -> None:
        if self._writer and not self._asked_at:
            self._asked_at = time.monotonic()
            self._writer.send(CONTROL, {"ping": self._asked_at})

    def _ponged(self, pong: Pong) -> None:
        if pong.pong != self._asked_at or not self._asked_at:
            return
        self.round_trip, self._asked_at = time.monotonic() - self._asked_at, 0.0
        if self.round_trip < SLOW_SECONDS:
            self.clock_ahead = pong.now - time.time()
            self._become(LinkState.UP)
        else:
            self._ping()

    async def _feel_pulse(self) -> str:
        began = time.monotonic()
        while True:
            await asyncio.sleep(PING_SECONDS)
            if self._writer is None:
                if time.monotonic() - began > _CONNECT_SECONDS:
                    return f"it gave no answer in {_CONNECT_SECONDS:g} s"
                continue
            if self._asked_at:
                # This server may have been the slow one, so give it time to read a waiting answer.
                await asyncio.sleep(SLOW_SECONDS - PING_SECONDS)
            if self._asked_at and time.monotonic() - self._asked_at >= SLOW_SECONDS:
                self._become(LinkState.SLOW)
                if time.monotonic() - max(self._heard_at, self._asked_at) > _DEAD_SECONDS:
                    return f"it gave no answer in {_DEAD_SECONDS:g} s"
            await self._await_turn()
            self._ping()

    async def _await_turn(self) -> None:
        """Links that are not in use take turns, so that ten wake an idle deck as often as one."""
        rest = min(PING_SECONDS * len(self._links), _LONGEST_PING_SECONDS) - PING_SECONDS
        if rest > 0 and not self._asked_at and time.monotonic() - self._used_at > _IN_USE_SECONDS:
            self._used.clear()
            async with move_on_after(rest):
                await self._used.wait()


def _check_offered(machine: str, hello: Hello, call: Call) -> None:
    known = hello.commands.get(call.command)
    missing = [
        f"--{name.replace('_', '-')}" for name in call.arguments if name not in (known or ())
    ]
    if known is None or missing:
        lacking = " ".join([call.command, *([] if known is None else missing[:1])])
        raise TermdeckError(
            f"{machine} has termdeck {one_line(hello.version, 20)}, which has no `{lacking}`; "
            f"`termdeck machine install {machine}` puts {__version__} there"
        )


async def _after_greeting(pipe: asyncio.StreamReader) -> bytes | None:
    noise = b""
    while data := await pipe.read(_READ_BYTES):
        noise += data
        _, greeted, rest = noise.partition(GREETING)
        if greeted:
            return rest
        if len(noise) > _NOISE_LIMIT:
            raise TermdeckError(f"its login prints over {_NOISE_LIMIT >> 20} MB")
    return None
