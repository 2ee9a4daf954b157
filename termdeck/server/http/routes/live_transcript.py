"""A transcript as it grows. It is read from the index at the client's pace, so none is dropped."""

import asyncio
import os
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import partial

from termdeck.commands.declaration import option
from termdeck.core.conversation import Conversation, Entry, ToolStatus
from termdeck.core.lookup import NoSuchSession
from termdeck.core.session import SessionRecord
from termdeck.deck.events import Changed
from termdeck.server.http.caller import HttpCaller
from termdeck.server.http.route import Route, Socket
from termdeck.server.http.stream import ResponseStream
from termdeck.transcripts.export import describe
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.sources import Source
from termdeck.turns.transcripts.library import Indexed, Library
from termdeck.ui.views.transcripts.live import LiveIndexing

_WINDOW = 100
"""Entries are read so many at a time, and so many of the last are watched for changes."""
_REST_SECONDS = 0.2


class _TranscriptTail:
    def __init__(self, library: Library, stream: ResponseStream, start: int) -> None:
        self._library, self._stream = library, stream
        self._conversation = ""
        self._start = self._next = start
        self._sent: dict[int, int] = {}
        self._pending: set[int] = set()
        """A call may get its result long after, when its subagent has done much."""

    async def catch_up(self, ids: list[str]) -> None:
        found = await self._library.read(partial(_first, ids))
        if found is None:
            return
        if found.id != self._conversation:
            if self._conversation:
                self._start, self._next, self._sent, self._pending = 0, 0, {}, set()
            self._conversation = found.id
            self._stream.tell("conversation", **describe(found))
        first = max(found.positions.start, self._start, self._next - _WINDOW)
        for position in sorted(at for at in self._pending if at < first):
            for entry in await self._library.read(partial(_window, found.id, position, 1)):
                if entry.tool and entry.tool.status is not ToolStatus.PENDING:
                    await self._send(entry)
        for start in range(first, found.positions.stop, _WINDOW):
            for entry in await self._library.read(partial(_window, found.id, start, _WINDOW)):
                await self._send(entry)
            self._sent = {at: mark for at, mark in self._sent.items() if at >= start - _WINDOW}
        self._next = found.positions.stop

    async def _send(self, entry: Entry) -> None:
        if entry.tool and entry.tool.status is ToolStatus.PENDING:
            self._pending.add(entry.position)
        else:
            self._pending.discard(entry.position)
        if self._sent.get(entry.position) != hash(entry):
            self._sent[entry.position] = hash(entry)
            await self._stream.room()
            # A client that knows nothing of subagents must not take their words for the agent's.
            self._stream.tell("subagent_entry" if entry.under else "entry", **asdict(entry))


def _first(ids: list[str], index: Transcripts) -> Conversation | None:
    return next(filter(None, map(index.conversation, ids)), None)


def _window(id: str, start: int, size: int, index: Transcripts) -> list[Entry]:
    return index.entries(id, start, start + size)


async def _live(caller: HttpCaller) -> Socket:
    library, word = caller.deck.part(Library), caller.arguments["transcript"]
    with suppress(NoSuchSession):
        return Socket(partial(_produce, caller, caller.deck.sessions.record(word), None))
    found = await library.find(word, os.environ)
    source = await asyncio.to_thread(library.origins().find_source, found)
    return Socket(partial(_produce, caller, found, source))


async def _produce(
    caller: HttpCaller,
    subject: SessionRecord | Conversation,
    source: Source | None,
    stream: ResponseStream,
) -> None:
    library, events = caller.deck.part(Library), caller.deck.events
    reader = _TranscriptTail(library, stream, caller.arguments["start"] or 0)
    live, woken, ids = LiveIndexing(library), asyncio.Event(), [subject.id]
    stale = True

    def indexed(event: Indexed) -> None:
        nonlocal stale
        if event.conversations is None or not {*ids}.isdisjoint(event.conversations):
            stale = True
            woken.set()

    with ExitStack() as cleanup:
        cleanup.callback(live.follow, None)
        cleanup.callback(events.listen(Indexed, indexed))
        cleanup.callback(events.listen(Changed, lambda _: woken.set()))
        while True:
            woken.clear()
            if isinstance(subject, SessionRecord):  # It may move on to another conversation.
                origins = library.origins()
                source, ids = origins.source(subject), origins.ids(subject)
            if live.follow(source) and source:
                await library.refresh(source)
                stale = True
            if stale:
                stale = False
                await reader.catch_up(ids)
            await asyncio.sleep(_REST_SECONDS)
            await woken.wait()


ROUTE = Route(
    "GET",
    "/v1/transcripts/{transcript}/live",
    "Stream a transcript's entries, the old and then the new.",
    _live,
    (option("start", "", "The position of the first entry to send.", "int"),),
    status=101,
    failure=404,
)
