"""Write to a descriptor without ever waiting for it."""

import asyncio
import os
from collections.abc import Callable


class Outlet:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._loop = asyncio.get_running_loop()
        self._unsent = bytearray()
        self._empty = asyncio.Event()
        self._empty.set()
        self._open = True
        self.on_drained: Callable[[], None] = lambda: None
        """Called when a backlog has gone."""

    @property
    def backlog(self) -> int:
        return len(self._unsent)

    def write(self, data: bytes) -> None:
        if self._unsent:
            self._unsent += data
        elif (sent := self._try(data)) < len(data):
            self._unsent += data[sent:]
            self._empty.clear()
            self._loop.add_writer(self._descriptor, self._flush)

    async def drained(self) -> None:
        await self._empty.wait()

    def close(self) -> None:
        """Drop what is unsent. The descriptor stays its owner's."""
        self._open = False
        self._unsent.clear()
        self._loop.remove_writer(self._descriptor)
        self._empty.set()

    def _try(self, data: bytes | bytearray) -> int:
        try:
            return os.write(self._descriptor, data) if self._open else len(data)
        except BlockingIOError:
            return 0
        except OSError:
            return len(data)  # The other end is gone, and its reader will notice.

    def _flush(self) -> None:
        del self._unsent[: self._try(self._unsent)]
        if not self._unsent:
            self._loop.remove_writer(self._descriptor)
            self._empty.set()
            self.on_drained()
