"""Read a log of JSON lines that is still being written, and may be damaged or rewritten."""

import hashlib
import json
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from termdeck.agents.logs.base import BATCH_BYTES, Batch, Log
from termdeck.agents.logs.fields import Json, parse_object, string
from termdeck.core.conversation import Details, Entry, Kind, Status

LONGEST_LINE = 64 * 1024 * 1024
TAIL_BYTES = 4 * 1024 * 1024
_ANCHOR_BYTES = 1024


@dataclass
class Cursor:
    """A place in a log, and all that must be remembered to read on from it."""

    offset: int = 0
    anchor: str = ""
    details: Details = field(default_factory=Details)
    calls: dict[str, Entry] = field(default_factory=dict)
    """The tool calls that may yet get a result, by key."""
    counted: dict[str, list[int]] = field(default_factory=dict)
    """The tokens of the latest responses, by id."""
    named_by_user: bool = False

    def dumps(self) -> str:
        # The title is told once, when it is read. Kept here, it would outlast being forgotten.
        return json.dumps(asdict(replace(self, details=replace(self.details, title=""))))

    @classmethod
    def loads(cls, source: str) -> "Cursor":
        fields = json.loads(source)
        calls = {key: Entry.from_json(call) for key, call in fields["calls"].items()}
        return cls(**fields | {"details": Details.from_json(fields["details"]), "calls": calls})


class Parser(ABC):
    """Turns one format's records into entries, keeping its state in the cursor."""

    opening: str
    """How the records that matter begin."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor

    @abstractmethod
    def entries(self, record: Json) -> Iterable[Entry]: ...

    def note(self, **details: object) -> None:
        """Keep those of the conversation's `details` that are text, and not empty."""
        known = self.cursor.details
        news: Json = {
            name: value
            for name, value in details.items()
            if string(value) and value != getattr(known, name)
        }
        if news:
            self.cursor.details = replace(known, **news)

    def abandon_calls(self) -> Iterator[Entry]:
        """End the calls that a finished turn left without a result."""
        calls, self.cursor.calls = self.cursor.calls, {}
        for entry in calls.values():
            if entry.tool and entry.tool.status is Status.PENDING:
                yield replace(entry, tool=replace(entry.tool, status=Status.INTERRUPTED))


def file_log(conversation: str, path: Path, title: str = "") -> Log | None:
    """None when `path` is gone, or is no regular file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    stamp = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{title and digest(title)}"
    return Log(conversation, path, status.st_mtime, status.st_size, stamp, title)


def digest(content: object) -> str:
    """A short name for `content`: the key of a record that has no id."""
    return hashlib.blake2b(repr(content).encode(), digest_size=8).hexdigest()


def tail_cursor(log: Log) -> str:
    if log.size <= TAIL_BYTES:
        return ""
    with log.path.open("rb") as file:
        offset = log.size - TAIL_BYTES
        return Cursor(offset, _anchor(file, offset)).dumps()


def resumed(path: Path, stored: str) -> Cursor:
    """The stored cursor, or a new one if the file no longer holds what was read from it."""
    if stored:
        cursor = Cursor.loads(stored)
        with path.open("rb") as file:
            if cursor.anchor == _anchor(file, cursor.offset):
                return cursor
    return Cursor()


def batches(path: Path, parser: Parser) -> Iterator[Batch]:
    """Read on from the parser's cursor. Yields at least one batch."""
    cursor = parser.cursor
    with path.open("rb") as file:
        file.seek(cursor.offset)
        more = True
        while more:
            entries: list[Entry] = []
            stop = cursor.offset + BATCH_BYTES
            while cursor.offset < stop and (more := _read_line(file, parser, entries)):
                cursor.offset = file.tell()
            cursor.anchor = _anchor(file, cursor.offset)
            yield Batch(entries, cursor.details, cursor.dumps(), cursor.offset)


def first_record(path: Path) -> Json:
    with path.open("rb") as file:
        return parse_object(file.readline(LONGEST_LINE).decode("utf-8-sig", "replace"))


def _read_line(file: BinaryIO, parser: Parser, entries: list[Entry]) -> bool:
    """False at the end of the file, and at a line that is still being written."""
    line = file.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE and not line.endswith(b"\n"):
        while line and not line.endswith(b"\n"):
            line = file.readline(BATCH_BYTES)
        if line:
            notice = f"A record of more than {LONGEST_LINE >> 20} MB was left out"
            entries.append(Entry(f"oversized:{file.tell()}", Kind.NOTICE, notice))
        return bool(line)
    text = line.decode(errors="replace").removeprefix("\ufeff")
    record = parse_object(text)
    if not record and not line.endswith(b"\n"):
        return False
    # A writer that died in mid-line leaves its successor's first record glued to the stump.
    if not record and (start := text.rfind(parser.opening)) > 0:
        record = parse_object(text[start:])
    if record:
        entries += filter(_says_something, parser.entries(record))
    return True


def _says_something(entry: Entry) -> bool:
    """An empty prompt still begins a turn."""
    return entry.kind in (Kind.TOOL, Kind.USER) or bool(entry.text.strip())


def _anchor(file: BinaryIO, offset: int) -> str:
    size = min(offset, _ANCHOR_BYTES)
    return digest([os.pread(file.fileno(), size, start) for start in (0, offset - size)])
