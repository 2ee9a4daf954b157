"""Read a log of JSON lines that is still being written, and may be damaged or rewritten."""

import hashlib
import io
import json
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import asdict, field, replace
from pathlib import Path
from typing import BinaryIO

from termdeck.agents.logs.base import BATCH_BYTES, Batch, ConversationState, Log, rewind_notice
from termdeck.agents.logs.fields import Json, parse_object, string
from termdeck.core.conversation import Charge, Details, Entry, EntryKind, Rewind, ToolStatus, Usage
from termdeck.core.dataclass import dataclass
from termdeck.core.gauges import ContextUse, UsageWindow, latest_windows

LONGEST_LINE = 64 * 1024 * 1024
TAIL_BYTES = 4 * 1024 * 1024
COMPRESSED = ".zst"
_ANCHOR_BYTES = 1024
_PROMPTS_REMEMBERED = 500


@dataclass
class LogCursor:
    """A place in one thread's log, and all that must be remembered to read on from it."""

    offset: int = 0
    anchor: str = ""
    """A digest of the bytes at the start and before `offset`, to detect a rewritten file."""
    details: Details = field(default_factory=Details)
    calls: dict[str, Entry] = field(default_factory=dict)
    """The tool calls that may yet get a result, by key."""
    prompts: dict[str, list[str]] = field(default_factory=dict)
    """The prompts that a rewind may take back: by key, the format's own marks of their places."""
    spawned: dict[str, str] = field(default_factory=dict)
    """For each subagent that it started, by id, the key of that call."""
    reported: dict[str, tuple[bool, float]] = field(default_factory=dict)
    """By subagent's id, what this log last said of it: whether it was working, and when."""
    busy: bool = False
    active_at: float = 0
    interrupted: bool = False
    compacted_at: float = 0
    denied_at: float = 0
    total: Usage = field(default_factory=Usage)
    """The agent's own count for the whole conversation, where it writes one."""
    last_charge: tuple[float, int] = (0, 0)
    """The time of the last charge, and how many others came before it at that same time."""
    context: ContextUse = field(default_factory=ContextUse)
    windows: tuple[UsageWindow, ...] = ()
    memory: Json = field(default_factory=dict)
    """For the parser's use. It survives `transcript forget`, so it must hold no message text."""

    def dumps(self) -> str:
        # Leave the title out, since a stored cursor survives `transcript forget`.
        details = replace(self.details, title="")
        return json.dumps(vars(self) | {"details": details}, default=asdict)

    @classmethod
    def loads(cls, source: str) -> "LogCursor":
        fields = json.loads(source)
        fields["calls"] = {key: Entry.from_json(call) for key, call in fields["calls"].items()}
        fields["details"] = Details.from_json(fields["details"])
        fields["context"] = ContextUse(**fields.get("context", {}))
        fields["windows"] = tuple(UsageWindow(**one) for one in fields.get("windows", ()))
        return cls(**fields | {"total": Usage(**fields["total"])})


class RecordParser(ABC):
    """Turns one format's records into entries, keeping its state in the cursor."""

    opening: str
    """How a record begins, to find one that follows a damaged one on the same line."""

    def __init__(self, cursor: LogCursor) -> None:
        self.cursor = cursor
        self.rewinds: list[Rewind] = []
        self.charges: dict[str, Charge] = {}

    @abstractmethod
    def entries(self, record: Json) -> Iterable[Entry]: ...

    def note_details(self, **details: object) -> None:
        """Keep those of the conversation's `details` that are text, and not empty."""
        known = self.cursor.details
        news: Json = {
            name: value
            for name, value in details.items()
            if string(value) and value != getattr(known, name)
        }
        if news:
            self.cursor.details = replace(known, **news)

    def add_usage(self, usage: Usage, model: str = "") -> None:
        """Count it as spent at `cursor.active_at`, on `model` or else the conversation's."""
        cursor = self.cursor
        cursor.details = replace(cursor.details, usage=cursor.details.usage + usage)
        if usage.tokens or usage.cost_usd:
            # The key is the same when a rewritten log is read again.
            time, (last_time, before) = cursor.active_at, cursor.last_charge
            cursor.last_charge = time, before + 1 if time == last_time else 0
            key = f"{time}:{cursor.last_charge[1]}"
            self.charges[key] = Charge(time, model or cursor.details.model, usage)

    def note_context(self, tokens: int, size: int = 0) -> None:
        """`tokens` are those of the latest request and its response. A 0 keeps what is known."""
        known = self.cursor.context
        self.cursor.context = ContextUse(tokens or known.tokens, size or known.size)

    def note_windows(self, windows: Iterable[UsageWindow]) -> None:
        self.cursor.windows = latest_windows([*self.cursor.windows, *windows])

    def prompt(self, entry: Entry, marks: list[str]) -> Entry:
        prompts = self.cursor.prompts
        prompts.setdefault(entry.key, marks)
        if len(prompts) > _PROMPTS_REMEMBERED:
            del prompts[next(iter(prompts))]
        self.cursor.interrupted = False
        return entry

    def rewind(self, first: str, time: float) -> Iterator[Entry]:
        """Take back the prompt whose key is `first`, and all that followed it."""
        yield from self.abandon_calls()
        keys = list(self.cursor.prompts)
        undone = keys[keys.index(first) :]
        for key in undone:
            del self.cursor.prompts[key]
        notice = rewind_notice(first, len(undone), time)
        self.rewinds.append(Rewind(first, notice.key))
        yield notice

    def interruption(self, key: str, time: float) -> Iterator[Entry]:
        yield from self.abandon_calls()
        self.cursor.interrupted, self.cursor.busy = True, False
        yield Entry(key, EntryKind.NOTICE, "Interrupted", time)

    def compaction(self, key: str, time: float) -> Entry:
        self.cursor.compacted_at = time
        self.cursor.context = replace(self.cursor.context, tokens=0)
        return Entry(key, EntryKind.NOTICE, "Conversation compacted", time)

    def abandon_calls(self) -> Iterator[Entry]:
        """End the calls that a finished turn left without a result."""
        calls, self.cursor.calls = self.cursor.calls, {}
        for entry in calls.values():
            if entry.tool and entry.tool.status is ToolStatus.PENDING:
                yield replace(entry, tool=replace(entry.tool, status=ToolStatus.INTERRUPTED))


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


def opened(path: Path) -> BinaryIO:
    """A compressed log reads as its content."""
    if path.suffix != COMPRESSED:
        return path.open("rb")
    from termdeck.agents.logs.compressed import Decompressed

    return io.BufferedReader(Decompressed(path))


def tail_cursor(path: Path, length: int | None = None) -> str:
    """A cursor `length` bytes before the end, or "" to read it all."""
    offset = path.stat().st_size - (length or TAIL_BYTES)
    if offset <= 0 or path.suffix == COMPRESSED:
        return ""
    with path.open("rb") as file:
        return LogCursor(offset, _anchor(path, file, offset)).dumps()


def resumed(path: Path, stored: str) -> LogCursor:
    """The stored cursor, or a new one if the file no longer holds what was read from it."""
    if stored:
        cursor = LogCursor.loads(stored)
        with path.open("rb") as file:
            if cursor.anchor == _anchor(path, file, cursor.offset):
                return cursor
    return LogCursor()


def batches(path: Path, parser: RecordParser) -> Iterator[Batch]:
    """Read on from the parser's cursor. Yields at least one batch."""
    cursor = parser.cursor
    with opened(path) as file:
        file.seek(cursor.offset)
        more = True
        while more:
            entries: list[Entry] = []
            ends: dict[str, float] = {}
            stop = cursor.offset + BATCH_BYTES
            while cursor.offset < stop and (more := _read_line(file, parser, entries, ends)):
                cursor.offset = file.tell()
            cursor.anchor = _anchor(path, file, cursor.offset)
            rewinds, parser.rewinds = parser.rewinds, []
            charges, parser.charges = parser.charges, {}
            state = ConversationState(
                cursor.interrupted,
                cursor.compacted_at,
                cursor.denied_at,
                context=cursor.context,
                windows=cursor.windows,
            )
            stored, offset = cursor.dumps(), cursor.offset
            yield Batch(entries, cursor.details, stored, offset, rewinds, state, ends, charges)


def first_record(path: Path) -> Json:
    with opened(path) as file:
        return parse_object(file.readline(LONGEST_LINE))


def _read_line(
    file: BinaryIO, parser: RecordParser, entries: list[Entry], ends: dict[str, float]
) -> bool:
    """False at the end of the file, and at a line that is still being written."""
    line = file.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE and not line.endswith(b"\n"):
        while line and not line.endswith(b"\n"):
            line = file.readline(BATCH_BYTES)
        if line:
            notice = f"A record of more than {LONGEST_LINE >> 20} MB was left out"
            entries.append(Entry(f"oversized:{file.tell()}", EntryKind.NOTICE, notice))
        return bool(line)
    text = line.decode(errors="replace")
    record = parse_object(text)
    if not record and not line.endswith(b"\n"):
        return False
    # If the agent died in mid-line, its next process's first record is on that same line.
    if not record and (start := text.rfind(parser.opening)) > 0:
        record = parse_object(text[start:])
    for entry in filter(_says_something, parser.entries(record) if record else ()):
        entries.append(entry)
        if entry.tool and entry.tool.status is not ToolStatus.PENDING:
            ends[entry.key] = parser.cursor.active_at
    return True


def _says_something(entry: Entry) -> bool:
    """An empty prompt still begins a turn."""
    return entry.kind in (EntryKind.TOOL, EntryKind.USER) or bool(entry.text.strip())


def _anchor(path: Path, file: BinaryIO, offset: int) -> str:
    if path.suffix == COMPRESSED:
        # It is never appended to, and an offset in its content says nothing about its bytes.
        return str(path.stat().st_size)
    size = min(offset, _ANCHOR_BYTES)
    return digest([os.pread(file.fileno(), size, start) for start in (0, offset - size)])
