"""Read a plain session's raw output log as batches of clean text."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from termdeck.agents.logs.base import BATCH_BYTES, Batch, Log
from termdeck.core.conversation import Details, Entry, EntryKind
from termdeck.keeper import protocol
from termdeck.keeper.log_reader import GAP, Record, read_log
from termdeck.keeper.segments import segments
from termdeck.transcripts.clean_text import CleanText
from termdeck.transcripts.sources import SessionOutput

_ENTRY_LINES = 100
_ENTRY_CHARACTERS = 16_000


def output_log(session: SessionOutput, folder: Path) -> Log | None:
    try:
        first, path = segments(folder)[-1]
        status = path.stat()
    except (IndexError, OSError):
        return None
    end = first + status.st_size
    stamp = f"{end}:{session.name!a}"
    return Log(session.conversation, folder, status.st_mtime, end, stamp)


def read_output(session: SessionOutput, log: Log, offset: int, cursor: str) -> Iterator[Batch]:
    """Each batch ends with the lines that may still change; the next one replaces that entry."""
    reading = _OutputPass(session, log.modified_at, cursor)
    batch_start = offset
    for record in read_log(log.path, offset):
        reading.take(record)
        offset = record.end
        if offset - batch_start >= BATCH_BYTES:
            yield reading.batch(offset)
            batch_start = offset
    yield reading.batch(offset)


class _OutputPass:
    def __init__(self, session: SessionOutput, time: float, cursor: str) -> None:
        state = json.loads(cursor or "{}")
        self._details = Details(session.name, session.folder)
        self._time = time
        self._number: int = state.get("number", 0)
        self._settled: list[str] = state.get("settled", [])
        self._text = CleanText(**state.get("text", {}))

    def take(self, record: Record) -> None:
        if record.kind == protocol.OUTPUT:
            self._settled += self._text.feed(record.payload)
        elif record.kind == protocol.RESIZE and len(record.payload) == protocol.SIZE.size:
            self._text.columns = protocol.SIZE.unpack(record.payload)[0]
        elif record.kind in (GAP, protocol.DIVIDER):
            note = record.payload.decode(errors="replace") or "some output was not kept"
            self._settled += [*self._text.finish(), f"── {note} ──"]

    def batch(self, offset: int) -> Batch:
        entries = []
        start = size = 0
        for end, line in enumerate(self._settled, 1):
            size += len(line)
            if end - start >= _ENTRY_LINES or size >= _ENTRY_CHARACTERS:
                entries.append(self._entry("\n".join(self._settled[start:end])))
                self._number += 1
                start, size = end, 0
        del self._settled[:start]
        if rest := "\n".join([*self._settled, *map(str.rstrip, self._text.open_lines)]).rstrip():
            entries.append(self._entry(rest))
        state = {"number": self._number, "settled": self._settled, "text": asdict(self._text)}
        return Batch(entries, self._details, json.dumps(state), offset)

    def _entry(self, text: str) -> Entry:
        return Entry(str(self._number), EntryKind.OUTPUT, text, self._time)
