"""Another machine's transcript beside the list: the hit, and the entries around it."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from termdeck.core.conversation import Entry
from termdeck.core.errors import TermdeckError
from termdeck.machines.machines import Machines
from termdeck.machines.questions import ask_for_rows
from termdeck.ui.text.blocks import marked
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.text.transcript import entry_lines, header_lines
from termdeck.ui.view import View
from termdeck.ui.views.transcripts.results import FoundTranscript

_PAUSE_SECONDS = 0.1
"""While the selection is on the move, nothing is asked for."""
_MOST_ENTRIES = 16
_MOST_CHARACTERS = 2000


class RemotePreview:
    def __init__(self, view: View) -> None:
        self._client = view.client
        self._key: object = None
        self._entries: list[Entry] = []
        self._reading: asyncio.Task[None] | None = None
        view.cleanup.callback(self._stop)

    def lines(
        self, found: FoundTranscript, pattern: re.Pattern[str] | None, width: int
    ) -> Iterator[Line]:
        if found.key != self._key:
            self._stop()
            self._key, self._entries = found.key, []
            self._reading = self._client.deck.events.spawn(self._read(found))
        yield from (*header_lines(found.conversation, width)[1:], [])
        previous = None
        for entry in self._entries:
            for line in entry_lines(entry, width, previous=previous):
                yield marked(line, pattern) if pattern else line
            previous = entry.kind
        if found.hit and pattern and not self._entries:
            yield from wrap(marked([("text", found.hit.snippet)], pattern), width)

    async def _read(self, found: FoundTranscript) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        with suppress(TermdeckError):  # The snippet stays.
            entries = await ask_for_rows(
                self._client.deck.part(Machines)[found.machine].link,
                "transcript excerpt",
                Entry,
                _MOST_ENTRIES,
                conversation=found.conversation.id,
                position=found.hit and found.hit.position,
            )
            self._entries = [replace(one.shortened(_MOST_CHARACTERS), time=0) for one in entries]
            self._client.redraw()

    def _stop(self) -> None:
        if self._reading:
            self._reading.cancel()
