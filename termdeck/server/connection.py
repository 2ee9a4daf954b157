"""One caller's connection: frames both ways, and maybe a terminal's descriptor."""

import asyncio
import os
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from termdeck.core import wire
from termdeck.ui.outlet import Outlet

_BACKLOG_LIMIT = 64 << 20
_FAREWELL_SECONDS = 10
_EARLY_FRAMES = 1024


class Connection:
    def __init__(self, peer: socket.socket) -> None:
        self._loop = asyncio.get_running_loop()
        self._peer = peer
        self._frames = wire.FrameReader()
        self._first: asyncio.Future[bytes | None] = self._loop.create_future()
        self.outlet = Outlet(peer.fileno())
        self.descriptors: list[int] = []
        self._listener: Callable[[int, bytes], None] | None = None
        self._early: deque[tuple[int, bytes]] = deque(maxlen=_EARLY_FRAMES)
        self.closed: asyncio.Future[None] = self._loop.create_future()
        """Done when the caller has nothing more to say."""

    async def __aenter__(self) -> Self:
        self._loop.add_reader(self._peer, self._read)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._hang_up()
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.outlet.drained(), _FAREWELL_SECONDS)
        finally:
            self.outlet.close()
            for descriptor in self.descriptors:
                os.close(descriptor)
            self._peer.close()

    async def first_message(self) -> dict[str, object] | None:
        payload = await self._first
        return None if payload is None else wire.read_message(payload)

    def listen(self, listener: Callable[[int, bytes], None]) -> None:
        """Hear the frames after the first, also those that arrived along with it."""
        self._listener = listener
        while self._early:
            listener(*self._early.popleft())

    def send(self, frame: bytes) -> None:
        """A caller that has stopped reading is dropped, never waited for."""
        if self.outlet.backlog > _BACKLOG_LIMIT:
            self._hang_up()
        else:
            self.outlet.write(frame)

    def _read(self) -> None:
        try:
            data, descriptors, _, _ = socket.recv_fds(self._peer, 1 << 16, 1)
            self.descriptors += descriptors
            for descriptor in descriptors:
                os.set_inheritable(descriptor, False)
            frames = self._frames.feed(data)
        except BlockingIOError:
            return
        except wire.WireError as error:
            self.send(wire.message(error=str(error), exit_code=1))
            data, frames = b"", []
        except OSError:
            data, frames = b"", []
        for kind, payload in frames:
            if not self._first.done():
                self._first.set_result(payload)
            elif self._listener:
                self._listener(kind, payload)
            else:
                self._early.append((kind, payload))
        if not data:
            self._hang_up()

    def _hang_up(self) -> None:
        self._loop.remove_reader(self._peer)
        if not self._first.done():
            self._first.set_result(None)
        if not self.closed.done():
            self.closed.set_result(None)
