"""Ports of another machine, opened on this one's loopback.

This server listens, and each connection gets a pipe of its own from the transport. So a port keeps
its number while the link is down, nothing is left behind in an ssh, and a download does not
queue up ahead of keys.
"""

import asyncio
import errno
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import field
from functools import partial

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.machine import GREETING, Machine
from termdeck.core.text import one_line
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message
from termdeck.machines.scripts import run_script
from termdeck.machines.transport import Child, Transport, hang_up, last_error_line

_MOST_CONNECTIONS = 64
"""To one machine at a time, since each is a process. Further ones wait their turn."""
_NEARBY_PORTS = 20
_LAST_PORT = 65535
_CHUNK_BYTES = 64 << 10


@dataclass
class Forward:
    port: int
    local_port: int
    problem: str = ""
    """Why the last connection failed, if it did."""
    listeners: list[asyncio.Server] = field(default_factory=list)
    connections: set[asyncio.Task[None]] = field(default_factory=set)


class Forwards:
    def __init__(self, deck: Deck, transport: Transport, refusal: Callable[[], str]) -> None:
        """`refusal` says why the link takes nothing now."""
        self._deck, self._transport, self._refusal = deck, transport, refusal
        self.open: dict[int, Forward] = {}
        """By their ports there."""
        self._turns = asyncio.Semaphore(_MOST_CONNECTIONS)
        self._changing = asyncio.Lock()

    @property
    def pairs(self) -> tuple[tuple[int, int], ...]:
        return tuple((one.port, one.local_port) for one in self.open.values())

    async def restore(self) -> None:
        for port, local_port in self._transport.machine.forwards:
            if sockets := _bound(local_port) or _bound(0):
                await self._listen(port, sockets)

    async def add(self, port: int, local_port: int | None) -> Forward:
        """By default on the same number, or else the next that is free."""
        async with self._changing:
            if (known := self.open.get(port)) and local_port in (None, known.local_port):
                return known
            # If both machines share a loopback, a forward on the same number would take the port
            # from its program, and then connect to itself.
            barred = {port, *self.open} if await self._shares_loopback() else set()
            nearby = [*range(port, min(port + _NEARBY_PORTS, _LAST_PORT + 1)), 0]
            for number in [local_port] if local_port else nearby:
                if number not in barred and (sockets := _bound(number)):
                    self.cancel(port)
                    return await self._listen(port, sockets)
        raise TermdeckError(
            f"port {local_port or port} is taken here, or is only for root; "
            "name another with --local"
        )

    def cancel(self, port: int) -> None:
        if forward := self.open.pop(port, None):
            for listener in forward.listeners:
                listener.close()
            for connection in forward.connections:
                connection.cancel()

    def close(self) -> None:
        for port in list(self.open):
            self.cancel(port)

    async def _listen(self, port: int, sockets: list[socket.socket]) -> Forward:
        self.open[port] = forward = Forward(port, sockets[0].getsockname()[1])
        accept = partial(self._accept, forward)
        for one in sockets:
            forward.listeners.append(await asyncio.start_server(accept, sock=one))
        return forward

    async def _shares_loopback(self) -> bool:
        answers: list[str] = []
        here = Transport(self._deck.paths, Machine("here", via=("env",)))
        for transport in (here, self._transport):
            await run_script(transport, "network", lambda _, text: answers.append(text), 20)
        return len(set(answers)) == 1

    def _accept(
        self, forward: Forward, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        task = self._deck.events.spawn(self._serve(forward, reader, writer))
        forward.connections.add(task)
        task.add_done_callback(forward.connections.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(
        self, forward: Forward, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        try:
            async with self._turns:
                if refusal := self._refusal():
                    raise TermdeckError(refusal)
                child = await self._transport.dial(forward.port)
                problem = await _join(child, reader, writer, bool(self._transport.machine.via))
        except TermdeckError as error:
            problem = str(error)
        if "refused by peer" in problem:
            problem = "nothing listens there, or its sshd forbids forwarding"
        before, forward.problem = forward.problem, one_line(problem.removeprefix("termdeck: "))
        if forward.problem not in ("", before):
            where = f"port {forward.port} of {self._transport.machine.name}"
            self._deck.events.emit(Message(f"{where}: {forward.problem}", error=True))


async def _join(
    child: Child, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, greets: bool
) -> str:
    """Copy both ways until the far end closes. Returns the error if it never opened."""
    assert child.stdin and child.stdout
    complaint = asyncio.create_task(last_error_line(child))
    sending = asyncio.create_task(_copy(reader, child.stdin))
    try:
        with suppress(asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            if greets:
                await child.stdout.readuntil(GREETING)
            if await _copy(child.stdout, writer):
                return ""
        async with move_on_after(1):
            return await complaint if await child.wait() else ""
        return ""
    finally:
        sending.cancel()
        complaint.cancel()
        hang_up(child)


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> bool:
    """Copy all the data and then the end of file. Returns whether there was any data."""
    copied = False
    with suppress(OSError):
        while data := await source.read(_CHUNK_BYTES):
            copied = True
            target.write(data)
            await target.drain()
    with suppress(OSError):
        target.write_eof()
    return copied


def _bound(port: int) -> list[socket.socket]:
    """On both of localhost's addresses, or a browser may reach another program. Empty if taken."""
    with suppress(OSError), ExitStack() as undo:
        # macOS would let a loopback socket hide a program that listens on all addresses.
        _bind(socket.AF_INET, "", port).close()
        sockets = [undo.enter_context(_bind(socket.AF_INET, "127.0.0.1", port))]
        try:
            port = sockets[0].getsockname()[1]
            sockets.append(undo.enter_context(_bind(socket.AF_INET6, "::1", port)))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise
        undo.pop_all()
        return sockets
    return []


def _bind(family: socket.AddressFamily, host: str, port: int) -> socket.socket:
    with ExitStack() as undo:
        made = undo.enter_context(socket.socket(family))
        made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        made.bind((host, port))
        undo.pop_all()
    return made
