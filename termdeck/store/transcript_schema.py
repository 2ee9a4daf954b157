"""The tables of the transcript database, and the rows that are read from them.

An entry's id is its conversation's number followed by its position, so any window of any
conversation is one seek. The full-text index is cut into shards of conversations: a search can
stop at the newest ones, and scrubbing forgotten words out of it rewrites one shard, not all.

The queries are SQL, not models: building a model query takes longer than running most of them.
"""

import sqlite3
from pathlib import Path
from typing import Any

from termdeck.core.conversation import Conversation, Details, Entry, Kind, Status, ToolCall, Usage
from termdeck.store.database import Database, Migration, explained, open_database

Row = tuple[Any, ...]

POSITION_BITS = 32
CONVERSATIONS_PER_SHARD = 64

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
)

CONVERSATION_COLUMNS = """id, agent, plain, title, folder, model, parent, input_tokens,
    output_tokens, cache_read_tokens, cache_write_tokens, cost_usd, started_at, updated_at, turns,
    start, stop"""
ENTRY_COLUMNS = "id, turn, time, key, kind, status, tool, subject, text, input, diff"


def open_transcripts(path: Path) -> Database:
    database = open_database(path, MIGRATIONS)
    with explained(database):
        # On every connection: a page freed long before a text is forgotten may hold its words.
        database.pragma("secure_delete", 1, permanent=True)
    return database


def connection(database: Database) -> sqlite3.Connection:
    """The calling thread's own."""
    opened: sqlite3.Connection = database.connection()
    return opened


def entry_id(number: int, position: int) -> int:
    return (number << POSITION_BITS) + position


def position_of(entry_id: int) -> int:
    return entry_id & ((1 << POSITION_BITS) - 1)


def shard(number: int) -> str:
    """The name of the full-text table that holds a conversation."""
    return f"words_{number // CONVERSATIONS_PER_SHARD}"


def create_shard(database: Database, number: int) -> None:
    connection(database).execute(
        f"""CREATE VIRTUAL TABLE IF NOT EXISTS {shard(number)}
        USING fts5(text, content='', columnsize=0, tokenize='unicode61 remove_diacritics 0')"""
    )


def storable(text: str) -> str:
    """SQLite takes no lone surrogate, and its pattern matching ends at a NUL."""
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return text.replace("\0", "\u2400")


def conversation_from(row: Row) -> Conversation:
    id, agent, plain, title, folder, model, parent, *usage, started, updated, turns = row[:-2]
    details = Details(title, folder, model, parent, Usage(*usage))
    return Conversation(id, agent, details, started, updated, turns, range(*row[-2:]), bool(plain))


def entry_from(row: Row) -> Entry:
    id, turn, time, key, kind, status, tool, subject, text, input, diff = row
    call = ToolCall(tool, subject, input, text, diff, Status(status)) if status else None
    return Entry(key, Kind(kind), "" if call else text, time, call, position_of(id), turn)


def entry_content(entry: Entry) -> tuple[str, ...]:
    """The columns from `key` on."""
    call = entry.tool
    if call is None:
        content = (entry.key, entry.kind, "", "", "", entry.text, "", "")
    else:
        content = (
            *(entry.key, entry.kind, call.status, call.name),
            *(call.subject, call.result, call.input, call.diff),
        )
    return tuple(storable(str(column)) for column in content)
