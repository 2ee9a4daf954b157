"""What goes out on a WebSocket. Nobody waits for a client, and none holds more than a megabyte."""

import asyncio
import json
from collections import deque
from collections.abc import Callable
from itertools import groupby

from aiohttp import WSCloseCode, web

BACKLOG_LIMIT = 1 << 20

_FIRST_SECONDS = 0.002
_ROUND_SECONDS = 0.02


class Rounds:
    """Lets the streams send one at a time, so a key never waits behind fifty of them."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._due: deque[asyncio.Event] = deque()
        self._running = False
        self._rested_at = 0.0

    def ask(self, turn: asyncio.Event) -> None:
        self._due.append(turn)
        if not self._running:
            self._running = True
            # Always wait a round, so that the user's own screen is drawn first.
            self._loop.call_at(
                max(self._loop.time() + _FIRST_SECONDS, self._rested_at), self._begin
            )

    def _begin(self) -> None:
        self._give(len(self._due))

    def _give(self, left: int) -> None:
        if left:
            self._due.popleft().set()
            self._loop.call_soon(self._give, left - 1)
            return
        self._rested_at = self._loop.time() + _ROUND_SECONDS
        self._running = bool(self._due)
        if self._running:
            self._loop.call_at(self._rested_at, self._begin)


class ResponseStream:
    def __init__(self, rounds: Rounds) -> None:
        self._rounds = rounds
        self._frames: list[str | bytes] = []
        self._size = 0
        self._turn = asyncio.Event()
        self._asked = self._behind = self._finishing = False
        self.sent = asyncio.Event()
        """Set while nothing waits to be sent."""
        self.resynchronise: Callable[[], None] | None = None
        """Starts afresh for a client that has fallen behind. Without it, that one is dropped."""
        self.ended: asyncio.Future[tuple[int, str]] = asyncio.get_running_loop().create_future()
        """The code and the reason to close with."""

    def tell(self, kind: str, /, **fields: object) -> None:
        self.put(json.dumps({"type": kind, **fields}))

    def put(self, frame: str | bytes) -> None:
        if self._behind or self._finishing or self.ended.done():
            return
        if self._size <= BACKLOG_LIMIT:
            self._frames.append(frame)
            self._size += len(frame)
            self.sent.clear()
            self._ask()
            return
        self._frames, self._size, self._behind = [], 0, True
        if not self.resynchronise:
            self.drop(WSCloseCode.TRY_AGAIN_LATER, "the client fell behind")

    async def room(self) -> None:
        """For a producer that can go at the client's pace."""
        if self._size > BACKLOG_LIMIT // 16:
            await self.sent.wait()

    def finish(self) -> None:
        """Close once everything is sent."""
        self._finishing = True
        self._ask()

    def drop(self, code: int, reason: str) -> None:
        if not self.ended.done():
            self.ended.set_result((code, reason))

    async def pump(self, socket: web.WebSocketResponse) -> None:
        while True:
            await self._turn.wait()
            self._turn.clear()
            if self._behind and self.resynchronise:
                self._behind = False
                self.resynchronise()
            frames, self._frames, self._size, self._asked = self._frames, [], 0, False
            for binary, run in groupby(frames, lambda frame: isinstance(frame, bytes)):
                if binary:
                    await socket.send_bytes(b"".join(one for one in run if isinstance(one, bytes)))
                    continue
                for frame in run:
                    await socket.send_str(str(frame))
            if not self._asked:
                self.sent.set()
                if self._finishing:
                    return

    def _ask(self) -> None:
        if not self._asked:
            self._asked = True
            self._rounds.ask(self._turn)
