"""Many streams of messages over one pipe. A long message goes in pieces, and delays no other."""

import asyncio
import json
import struct
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from termdeck.core import wire

CONTROL = 0
"""The stream that is about the link itself. Each call has the next number."""

_STREAM = struct.Struct("!I")
_PIECE_BYTES = 16 << 10
_BACKLOG_LIMIT = 128 << 20


class StreamWriter:
    def __init__(self, write: Callable[[bytes], None], drained: Callable[[], Awaitable[object]]):
        self._write, self._drained = write, drained
        self._waiting: dict[int, deque[bytes]] = {}
        self._backlog = 0
        self._pump: asyncio.Task[None] | None = None
        self._progress = asyncio.Event()

    def send(self, stream: int, fields: object) -> int:
        """Returns its size in bytes."""
        payload = json.dumps(fields, separators=(",", ":")).encode()
        self.send_encoded(stream, payload)
        return len(payload)

    def send_encoded(self, stream: int, payload: bytes) -> None:
        head = _STREAM.pack(stream)
        if len(payload) <= _PIECE_BYTES and stream not in self._waiting:
            self._write(wire.frame(wire.LAST_PIECE, head + payload))
            return
        if len(payload) > wire.MAX_PAYLOAD or self._backlog > _BACKLOG_LIMIT:
            raise wire.WireError(f"a link carries {wire.MAX_PAYLOAD >> 20} MB at once; send less")
        pieces = self._waiting.setdefault(stream, deque())
        for start in range(0, len(payload), _PIECE_BYTES):
            end = start + _PIECE_BYTES
            kind = wire.PIECE if end < len(payload) else wire.LAST_PIECE
            pieces.append(wire.frame(kind, head + payload[start:end]))
            self._backlog += len(pieces[-1])
        if self._pump is None or self._pump.done():
            self._pump = asyncio.create_task(self._take_turns())

    async def sent(self, stream: int) -> None:
        """Wait until what is sent next will arrive after all of this stream's messages."""
        while stream in self._waiting:
            self._progress.clear()
            await self._progress.wait()

    def close(self) -> None:
        self._write = lambda _: None
        self._waiting.clear()
        self._progress.set()
        if self._pump:
            self._pump.cancel()

    async def _take_turns(self) -> None:
        while self._waiting:
            stream = next(iter(self._waiting))
            pieces = self._waiting.pop(stream)
            self._backlog -= len(pieces[0])
            self._write(pieces.popleft())
            if pieces:
                self._waiting[stream] = pieces
            self._progress.set()
            try:
                await self._drained()
            except ConnectionError:
                self.close()
            await asyncio.sleep(0)


class StreamReader:
    def __init__(self, limit_of: Callable[[int], int]) -> None:
        """`limit_of` gives a stream's longest message. At 0 its messages are dropped unread."""
        self._limit_of = limit_of
        self._begun: dict[int, bytearray] = {}

    def take(self, kind: int, payload: bytes) -> tuple[int, dict[str, Any]] | None:
        """The stream and the message that this frame completes, if it completes one."""
        if kind not in (wire.PIECE, wire.LAST_PIECE) or len(payload) < _STREAM.size:
            return None
        (stream,) = _STREAM.unpack_from(payload)
        message = self._begun.pop(stream, None) or bytearray()
        if not (limit := self._limit_of(stream)):
            return None
        message += payload[_STREAM.size :]
        if len(message) > limit:
            raise wire.WireError(f"a message is over its limit of {limit >> 10} kB")
        if kind == wire.PIECE:
            self._begun[stream] = message
            return None
        return stream, wire.read_message(bytes(message))

    def forget(self, stream: int) -> None:
        self._begun.pop(stream, None)
