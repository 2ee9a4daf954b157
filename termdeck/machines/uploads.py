"""Both ends of `machine receive`: copy files to another machine, without holding up its link."""

import asyncio
import base64
import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import BinaryIO

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.text import one_line
from termdeck.deck.events import Changed, Events
from termdeck.machines.calls import RemoteCall, Unreachable
from termdeck.machines.link import Link
from termdeck.machines.messages import Call, Caller, Reply, checked
from termdeck.prompts.pasted_files import SIZE_LIMIT, checked_sizes, discard, new_place

_PIECE_BYTES = 12_000
"""Encoded, it is still one frame of the link."""
_MOST_UNDER_WAY = 128
_QUEUEING_SECONDS = 0.05
"""How much a copy may add to the time that a key or a ping takes."""
_REPLY_LIMIT = 16 << 10


@dataclass(frozen=True)
class _Piece:
    data: bytes


async def copy_files(
    events: Events,
    link: Link,
    files: Sequence[str],
    progress: Callable[[int], None] = lambda _: None,
) -> list[str]:
    """Returns their paths there. `progress` hears the percentage that has been sent."""
    sizes, sent, copies = await asyncio.to_thread(checked_sizes, files), 0, []

    def count(size: int) -> None:
        nonlocal sent
        sent += size
        progress(100 * sent // sum(sizes))

    for file, size in zip(files, sizes, strict=True):
        name = os.fsencode(os.path.basename(file)).decode(errors="replace")
        link.check_up()
        call = link.open(
            Call("machine receive", {"name": name, "size": size}, Caller()), _REPLY_LIMIT
        )
        try:
            copies.append(await _Upload(events, link, call).run(file, size, count))
        except Unreachable:
            why = link.refusal or f"the link to {link.machine.name} was lost"
            raise Unreachable(f"{why}, so {one_line(name)} was not copied") from None
        except OSError as error:
            raise TermdeckError(f"cannot read {one_line(file)}: {error.strerror}") from error
    return copies


class _Upload:
    """Each piece is acknowledged. More go at once only while that makes none of them slower."""

    def __init__(self, events: Events, link: Link, call: RemoteCall) -> None:
        self._events, self._link, self._call = events, link, call
        self._sent_at: deque[float] = deque()
        self._window, self._quickest = 1.0, link.round_trip or 1.0
        self._room = asyncio.Event()
        call.on_reply = self._acknowledged

    async def run(self, file: str, size: int, count: Callable[[int], None]) -> str:
        call = self._call
        stop = self._events.listen(Changed, lambda _: call.cancel() if self._link.refusal else None)
        ending = asyncio.create_task(call.last_reply())
        ending.add_done_callback(lambda _: self._room.set())
        try:
            with await asyncio.to_thread(_opened, file) as source:
                await self._send(source, size, count)
            return checked((await ending).result, str)
        finally:
            stop()
            call.cancel()
            ending.cancel()
            ending.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def _send(self, source: BinaryIO, left: int, count: Callable[[int], None]) -> None:
        while left and self._call.is_open:
            if (free := int(self._window) - len(self._sent_at)) <= 0:
                self._room.clear()
                await self._room.wait()
                continue
            data = await asyncio.to_thread(source.read, min(left, min(free, 16) * _PIECE_BYTES))
            if not data:
                raise TermdeckError("the file changed while it was being copied; try again")
            for start in range(0, len(data), _PIECE_BYTES):
                self._sent_at.append(time.monotonic())
                self._call.send(data=base64.b64encode(data[start : start + _PIECE_BYTES]).decode())
            left -= len(data)
            count(len(data))

    def _acknowledged(self, _reply: Reply) -> None:
        if self._sent_at:
            took = time.monotonic() - self._sent_at.popleft()
            self._quickest = min(self._quickest, took)
            step = 0.5 if took < self._quickest + _QUEUEING_SECONDS else -0.5
            self._window = min(max(1, self._window + step), _MOST_UNDER_WAY)
            self._room.set()


def _opened(file: str) -> BinaryIO:
    """It does not hang if a pipe has taken the file's place."""
    return open(os.open(file, os.O_RDONLY | os.O_NONBLOCK), "rb")


async def receive_file(
    paths: Paths,
    name: str,
    size: int,
    inputs: asyncio.Queue[object],
    send: Callable[[object], object],
) -> str:
    if not 0 <= size <= SIZE_LIMIT:
        raise TermdeckError(f"a file may have at most {SIZE_LIMIT >> 20} MB")
    file = await asyncio.to_thread(new_place, paths, name)
    try:
        with open(file, "wb") as target:
            while size > 0:
                given = [await inputs.get(), *(inputs.get_nowait() for _ in range(inputs.qsize()))]
                data = b"".join(checked(one, _Piece).data for one in given)[:size]
                await asyncio.to_thread(target.write, data)
                size -= len(data)
                for _ in given:
                    send(True)
    except BaseException:
        discard(file)
        raise
    return str(file)
