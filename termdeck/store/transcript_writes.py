"""Add to the transcript database. Several processes may, at once."""

import json
import re
import time
import zlib
from collections.abc import Sequence
from dataclasses import astuple

from termdeck.core.conversation import Details, Entry, EntryKind, Rewind, ToolCall, ToolStatus
from termdeck.core.dataclass import dataclass
from termdeck.core.text import one_line
from termdeck.store.database import Database, writing
from termdeck.store.transcript_entries import StoredEntries
from termdeck.store.transcript_revising import mark_rewound
from termdeck.store.transcript_schema import (
    CONVERSATION_COLUMNS,
    connection,
    conversation_from,
    entry_content,
    entry_from,
    entry_id,
    rows,
    storable,
)
from termdeck.store.transcript_words import entry_text


@dataclass(frozen=True)
class Bookmark:
    """How far a conversation's source has been read."""

    revision: int = 0
    """Counts the writes, so that of two readers of the same stretch only one stores it."""
    stamp: str = ""
    """The state of the source when it was last read to its end."""
    offset: int = 0
    cursor: str = ""


@dataclass(frozen=True)
class Addition:
    conversation: str
    agent: str
    entries: Sequence[Entry]
    details: Details
    time: float
    """The time to give the entries that have none."""
    size_cap: int | None = None
    """For a program's output: the characters to keep. The oldest entries make room."""
    renames_agent: bool = False
    rewinds: Sequence[Rewind] = ()
    home: tuple[tuple[str, str], ...] = ()


class BookmarkMoved(Exception):
    """Another process has moved the bookmark."""


def bookmark(database: Database, conversation: str) -> Bookmark:
    sql = """SELECT revision, stamp, read_to, cursor FROM bookmark
        WHERE conversation = (SELECT number FROM conversation WHERE id = ?)"""
    for revision, stamp, offset, cursor in rows(database, sql, (storable(conversation),)):
        try:
            text = cursor if isinstance(cursor, str) else zlib.decompress(cursor).decode()
        except zlib.error:
            return Bookmark(revision)  # It is damaged, so the source is read from its start.
        return Bookmark(revision, stamp, offset, text)
    return Bookmark()


def forgotten_at(database: Database, conversation: str) -> float:
    """Nothing from before this time is stored any more."""
    sql = "SELECT forgotten_at FROM conversation WHERE id = ?"
    return next((at or 0 for (at,) in rows(database, sql, (storable(conversation),))), 0)


def number_of(database: Database, conversation: str) -> int | None:
    sql = "SELECT number FROM conversation WHERE id = ?"
    return next((number for (number,) in rows(database, sql, (storable(conversation),))), None)


def stamps(database: Database) -> dict[str, str]:
    sql = "SELECT id, stamp FROM conversation JOIN bookmark ON conversation = number"
    return dict(rows(database, sql))


def add(database: Database, addition: Addition, reached: Bookmark | None = None) -> bool:
    """Store entries and bookmark in one transaction. Tells whether the transcript changed.

    `reached` carries the revision at which reading began, and is stored as the next one.
    """
    sql = connection(database)
    with writing(database):
        if reached and bookmark(database, addition.conversation).revision != reached.revision:
            raise BookmarkMoved
        writer = _Writer(database, addition)
        changed = writer.write()
        if reached:
            # A cursor holds text too, so none is kept for a conversation that is wholly forgotten.
            cursor = "" if writer.is_forgotten else zlib.compress(reached.cursor.encode(), 1)
            sql.execute(
                "INSERT OR REPLACE INTO bookmark VALUES (?, ?, ?, ?, ?)",
                (writer.number, reached.revision + 1, reached.stamp, reached.offset, cursor),
            )
    return changed


class _Writer:
    """One addition to one conversation, within a transaction."""

    def __init__(self, database: Database, addition: Addition) -> None:
        self._database, self._sql, self._addition = database, connection(database), addition
        id, agent = storable(addition.conversation), storable(addition.agent)
        self._sql.execute(
            "INSERT OR IGNORE INTO conversation (id, agent, plain) VALUES (?, ?, ?)",
            (id, agent, addition.size_cap is not None),
        )
        self.number, self._characters, self._forgotten_at, *row = self._sql.execute(
            f"""SELECT number, characters, forgotten_at, {CONVERSATION_COLUMNS}
            FROM conversation WHERE id = ?""",
            (id,),
        ).fetchone()
        self._stored = StoredEntries(database, self.number)
        self._before = before = conversation_from(tuple(row))
        self._agent = agent if addition.renames_agent else before.agent
        self._start, self._stop = before.positions.start, before.positions.stop
        self._turns, self._title = before.turns, before.details.title
        self._times = [before.started_at, before.updated_at] if before.positions else []

    @property
    def is_forgotten(self) -> bool:
        return self._forgotten_at is not None and self._start == self._stop

    def write(self) -> bool:
        latest: dict[str, Entry] = {}
        for entry in self._addition.entries:
            if entry.key not in latest or _supersedes(entry, latest[entry.key]):
                latest[entry.key] = entry
        with self._stored:
            changes = [self._put(entry) for entry in latest.values()]
            self._trim()
        if self.is_forgotten:
            return False
        changes.append(mark_rewound(self._database, self.number, self._addition.rewinds))
        details = self._details()
        self._sql.execute(
            """UPDATE conversation SET agent = ?, title = ?, folder = ?, model = ?, parent = ?,
            input_tokens = ?, output_tokens = ?, cache_read_tokens = ?, cache_write_tokens = ?,
            cost_usd = ?, started_at = ?, updated_at = ?, turns = ?, start = ?, stop = ?,
            characters = ?, home = ? WHERE number = ?""",
            (
                *(self._agent, details.title, details.folder, details.model, details.parent),
                *astuple(details.usage),
                *(min(self._times, default=0), max(self._times, default=0)),
                *(self._turns, self._start, self._stop, self._characters),
                *(json.dumps(self._addition.home or self._before.home), self.number),
            ),
        )
        return any(changes) or (self._start < self._stop and details != self._before.details)

    def _put(self, entry: Entry) -> bool:
        if self._forgotten_at is not None and entry.time <= self._forgotten_at:
            return False
        turn, rewound = self._turns + (entry.kind is EntryKind.USER), False
        if entry.under:
            if (call := self._call_above(entry)) is None:
                return False
            turn, rewound = call
        content = entry_content(entry)
        row = self._stored.with_key(content[0])
        when = entry.time or self._addition.time or time.time()
        old = entry_from(row) if row else None
        if row and old and old.position >= self._start:
            if entry_content(old) == content or not _supersedes(entry, old):
                return False
            self._remove(old.position)
            row = (*row[:4], *content)
        else:
            if row:
                self._stored.remove(row[0])
            self._turns += entry.kind is EntryKind.USER
            row = (entry_id(self.number, self._stop), turn, when, rewound, *content)
            self._stop += 1
        stored = self._stored.insert(row)
        self._characters += len(stored.text)
        self._times.append(when)
        if not self._title and entry.kind is EntryKind.USER:
            self._title = re.sub(r"^#+ ", "", one_line(entry_text(stored), 100))
        return True

    def _call_above(self, entry: Entry) -> tuple[int, bool] | None:
        """The turn of the call that started a subagent, and whether that was rewound."""
        sql = "SELECT turn, rewound FROM entry WHERE conversation = ? AND key = ?"
        if found := self._sql.execute(sql, (self.number, storable(entry.under))).fetchone():
            return found[0], found[1]
        if self._forgotten_at is not None:
            return None  # A subagent is forgotten with its call, even if it works on.
        # The parent's log is behind its subagent's. The real call will take this one's place.
        self._put(
            Entry(entry.under, EntryKind.TOOL, "", entry.time, ToolCall("Subagent", entry.subagent))
        )
        return self._turns, False

    def _remove(self, position: int) -> None:
        row = self._stored.remove(entry_id(self.number, position))
        self._characters -= len(entry_from(row).text)

    def _trim(self) -> None:
        cap = self._addition.size_cap
        while cap is not None and self._characters > cap and self._stop - self._start > 1:
            self._remove(self._start)
            self._start += 1

    def _details(self) -> Details:
        """The new details over the stored ones, since a log that has lost its start lacks some."""
        old, new = self._before.details, self._addition.details
        # An agent's title could reveal the forgotten turns. A plain session's name cannot.
        title = new.title if self._forgotten_at is None or self._before.plain else ""
        return Details(
            one_line(title, 100) or self._title,
            storable(new.folder) or old.folder,
            one_line(new.model) or old.model,
            storable(new.parent) or old.parent,
            new.usage.at_least(old.usage),
        )


def _supersedes(new: Entry, old: Entry) -> bool:
    """A log that is read again, cut short, must not take a call's result away."""
    if new.tool is None or old.tool is None or old.tool.status is ToolStatus.PENDING:
        return True
    return bool(new.tool.result) or new.tool.status not in (
        ToolStatus.PENDING,
        ToolStatus.INTERRUPTED,
    )
