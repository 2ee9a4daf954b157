"""The tables of the transcript database, and the rows that are read from them.

An entry's id is its conversation's number followed by its position, so any window of any
conversation is one seek. Its texts are in `transcript_blocks`, and its words in
`transcript_shards`; `transcript_entries` keeps the three together.

The queries are SQL, not models: building a model query takes longer than running most of them.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from termdeck.core.conversation import (
    Conversation,
    Details,
    Entry,
    EntryKind,
    ToolCall,
    ToolStatus,
    Usage,
)
from termdeck.store.database import Database, Migration, explained, open_database, writing

Row = tuple[Any, ...]
Chore = Literal["restoring", "packing"]

POSITION_BITS = 32
PROMPT_START = 400
"""So many characters of a prompt stay in its row, for the list of turns."""
_LOG_BYTES = 8 << 20

MIGRATIONS: tuple[Migration, ...] = (
    (
        """CREATE TABLE conversation (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            agent TEXT NOT NULL,
            plain INTEGER NOT NULL,
            title TEXT NOT NULL DEFAULT '',
            folder TEXT NOT NULL DEFAULT '',
            model TEXT NOT NULL DEFAULT '',
            parent TEXT NOT NULL DEFAULT '',
            input_tokens INTEGER NOT NULL DEFAULT 0,
            output_tokens INTEGER NOT NULL DEFAULT 0,
            cache_read_tokens INTEGER NOT NULL DEFAULT 0,
            cache_write_tokens INTEGER NOT NULL DEFAULT 0,
            cost_usd REAL,
            started_at REAL NOT NULL DEFAULT 0,
            updated_at REAL NOT NULL DEFAULT 0,
            turns INTEGER NOT NULL DEFAULT 0,
            start INTEGER NOT NULL DEFAULT 0,
            stop INTEGER NOT NULL DEFAULT 0,
            characters INTEGER NOT NULL DEFAULT 0,
            forgotten_at REAL,
            needs_scrub INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX conversation_recent ON conversation (updated_at) WHERE start < stop",
        """CREATE TABLE bookmark (
            conversation INTEGER PRIMARY KEY REFERENCES conversation,
            revision INTEGER NOT NULL DEFAULT 0,
            stamp TEXT NOT NULL DEFAULT '',
            read_to INTEGER NOT NULL DEFAULT 0,
            cursor TEXT NOT NULL DEFAULT ''
        )""",
        """CREATE TABLE entry (
            id INTEGER PRIMARY KEY,
            conversation INTEGER NOT NULL,
            turn INTEGER NOT NULL,
            time REAL NOT NULL,
            key TEXT NOT NULL,
            kind TEXT NOT NULL,
            status TEXT NOT NULL,
            tool TEXT NOT NULL,
            subject TEXT NOT NULL,
            text TEXT NOT NULL,
            input TEXT NOT NULL,
            diff TEXT NOT NULL
        )""",
        "CREATE UNIQUE INDEX entry_key ON entry (conversation, key)",
        "CREATE INDEX entry_prompt ON entry (id) WHERE kind = 'user'",
    ),
    (
        "ALTER TABLE entry ADD COLUMN subagent TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE entry ADD COLUMN under TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE entry ADD COLUMN rewound INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX entry_thread ON entry (conversation, under)",
        "ALTER TABLE conversation ADD COLUMN home TEXT NOT NULL DEFAULT '[]'",
        # Agents' logs hold more than was taken from them, so each that still exists is read again.
        "ALTER TABLE conversation ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0",
        "UPDATE conversation SET outdated = NOT plain",
        """UPDATE bookmark SET stamp = '', read_to = 0, cursor = '', revision = revision + 1
        WHERE conversation IN (SELECT number FROM conversation WHERE outdated)""",
        # What followed a Codex rewind was a transcript of its own, `<id>_<rollout id>`. If that was
        # forgotten, it must not come back as a part of `<id>`, which keeps what it has.
        """UPDATE conversation SET forgotten_at = (
            SELECT max(forgotten_at) FROM conversation AS part WHERE part.id = conversation.id
            OR (part.id > conversation.id || '_' AND part.id < conversation.id || '`')
        ) WHERE outdated""",
    ),
    (
        "CREATE TABLE due (chore TEXT PRIMARY KEY)",
        "INSERT INTO due SELECT 'restoring' WHERE NOT EXISTS (SELECT 1 FROM conversation)",
        "INSERT INTO due SELECT 'packing' WHERE EXISTS (SELECT 1 FROM conversation)",
    ),
    (
        "CREATE TABLE block (id INTEGER PRIMARY KEY, texts BLOB NOT NULL)",
        "ALTER TABLE entry ADD COLUMN block INTEGER",
        "ALTER TABLE entry ADD COLUMN block_start INTEGER",
        "ALTER TABLE entry ADD COLUMN block_size INTEGER",
        # The new names also stop an older process that still has the file open.
        "ALTER TABLE entry RENAME COLUMN subject TO old_subject",
        "ALTER TABLE entry RENAME COLUMN input TO old_input",
        "ALTER TABLE entry RENAME COLUMN diff TO old_diff",
        "INSERT OR IGNORE INTO due SELECT 'packing' WHERE EXISTS (SELECT 1 FROM conversation)",
    ),
)

CONVERSATION_COLUMNS = """id, agent, plain, title, folder, model, parent, input_tokens,
    output_tokens, cache_read_tokens, cache_write_tokens, cost_usd, started_at, updated_at, turns,
    home, start, stop"""


def open_transcripts(path: Path) -> Database:
    # A copy would be gigabytes, and would keep whatever is forgotten later.
    database = open_database(path, MIGRATIONS, backed_up=False)
    with explained(database):
        # On every connection: a page freed long before a text is forgotten may hold its words.
        database.pragma("secure_delete", 1, permanent=True)
        database.pragma("journal_size_limit", _LOG_BYTES, permanent=True)
    return database


def is_due(database: Database, chore: Chore) -> bool:
    with explained(database):
        found = connection(database).execute("SELECT 1 FROM due WHERE chore = ?", (chore,))
        return bool(found.fetchall())


def mark_done(database: Database, chore: Chore) -> None:
    with writing(database):
        connection(database).execute("DELETE FROM due WHERE chore = ?", (chore,))


def connection(database: Database) -> sqlite3.Connection:
    """The calling thread's SQLite connection."""
    opened: sqlite3.Connection = database.connection()
    return opened


def rows(database: Database, sql: str, values: Sequence[object] = ()) -> list[Row]:
    with explained(database):
        return connection(database).execute(sql, values).fetchall()


@contextmanager
def reading(database: Database) -> Iterator[None]:
    """Within it, no other process's writes are seen, so an entry's row and its block agree."""
    with explained(database):
        if (sql := connection(database)).in_transaction:
            yield
            return
        sql.execute("BEGIN")
        try:
            yield
        finally:
            sql.rollback()


def entry_id(number: int, position: int) -> int:
    return (number << POSITION_BITS) + position


def position_of(entry_id: int) -> int:
    return entry_id & ((1 << POSITION_BITS) - 1)


def storable(text: str) -> str:
    """SQLite takes no lone surrogate, and its pattern matching ends at a NUL."""
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return text.replace("\0", "\u2400")


def conversation_from(row: Row) -> Conversation:
    id, agent, plain, title, folder, model, parent, *usage, started, updated, turns = row[:-3]
    details = Details(title, folder, model, parent, Usage(*usage))
    positions, home = range(*row[-2:]), tuple(map(tuple, json.loads(row[-3])))
    return Conversation(id, agent, details, started, updated, turns, positions, bool(plain), home)


def entry_from(row: Row) -> Entry:
    id, turn, time, rewound, key, kind, subagent, under, status, tool, subject, *texts = row
    text, input, diff = texts
    call = ToolCall(tool, subject, input, text, diff, ToolStatus(status)) if status else None
    text, position = "" if call else text, position_of(id)
    return Entry(
        key, EntryKind(kind), text, time, call, position, turn, subagent, under, bool(rewound)
    )


def entry_content(entry: Entry) -> tuple[str, ...]:
    """What its row holds from `key` on."""
    if call := entry.tool:
        said = (str(call.status), call.name, call.subject, call.result, call.input, call.diff)
    else:
        said = ("", "", "", entry.text, "", "")
    return tuple(map(storable, (entry.key, str(entry.kind), entry.subagent, entry.under, *said)))
