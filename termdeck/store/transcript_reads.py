"""Read conversations and entries out of the transcript database."""

from collections.abc import Sequence
from typing import Literal

from termdeck.core.conversation import Conversation, Entry, Turn
from termdeck.core.dataclass import dataclass
from termdeck.core.text import one_line
from termdeck.store.database import Database
from termdeck.store.transcript_entries import StoredEntries
from termdeck.store.transcript_schema import (
    CONVERSATION_COLUMNS,
    POSITION_BITS,
    PROMPT_START,
    conversation_from,
    entry_from,
    entry_id,
    position_of,
    reading,
    rows,
    storable,
)


@dataclass(frozen=True)
class Filter:
    """Which conversations to take. What is left empty takes all."""

    folders: tuple[str, ...] = ()
    """Started in or under one of these: a project's workspaces, say."""
    agent: str = ""
    since: float | None = None
    until: float | None = None
    conversation: str = ""

    def sql(self) -> tuple[str, list[object]]:
        conditions, values = ["start < stop"], list[object]()
        for condition, value in (
            ("agent = ?", storable(self.agent) or None),
            ("id = ?", storable(self.conversation) or None),
            ("updated_at >= ?", self.since),
            ("started_at < ?", self.until),
        ):
            if value is not None:
                conditions.append(condition)
                values.append(value)
        if self.folders:
            under = " OR ".join("instr(folder || '/', ?) = 1" for _ in self.folders)
            conditions.append(f"({under})")
            values += [storable(folder).rstrip("/") + "/" for folder in self.folders]
        return " AND ".join(conditions), values


def conversations(
    database: Database, where: Filter, limit: int | None = None
) -> list[Conversation]:
    condition, values = where.sql()
    sql = f"""SELECT {CONVERSATION_COLUMNS} FROM conversation WHERE {condition}
        ORDER BY updated_at DESC LIMIT ?"""
    found = rows(database, sql, [*values, -1 if limit is None else limit])
    return [conversation_from(row) for row in found]


def count(database: Database) -> int:
    return int(rows(database, "SELECT count(*) FROM conversation")[0][0])


def in_use(database: Database, column: Literal["agent", "folder"]) -> list[str]:
    """The values of a column, the most recently active first."""
    sql = f"""SELECT {column} FROM conversation WHERE start < stop AND {column} != ''
        GROUP BY 1 ORDER BY max(updated_at) DESC"""
    return [value for (value,) in rows(database, sql)]


def ids_starting(database: Database, prefix: str, limit: int) -> list[str]:
    sql = """SELECT id FROM conversation WHERE id >= ?1 AND id < ?1 || char(1114111)
        AND start < stop ORDER BY id LIMIT ?2"""
    return [id for (id,) in rows(database, sql, (storable(prefix), limit))]


def entries(database: Database, conversation: str, start: int, stop: int) -> list[Entry]:
    first, last = _ids(database, conversation, start, stop)
    return _read(
        database, first >> POSITION_BITS, "WHERE id >= ? AND id < ? ORDER BY id", (first, last)
    )


def thread(
    database: Database, conversation: str, under: str, start: int, limit: int, backwards: bool
) -> list[Entry]:
    """The entries directly under the call `under`, from the position `start` on, or back."""
    positions = (0, start + 1) if backwards else (start, 1 << POSITION_BITS)
    first, stop = _ids(database, conversation, *positions)
    clauses = f"""INDEXED BY entry_thread
        WHERE conversation = ? AND under = ? AND id >= ? AND id < ?
        ORDER BY id {"DESC" if backwards else ""} LIMIT ?"""
    number = first >> POSITION_BITS
    return _read(database, number, clauses, (number, under, first, stop, limit))


def steps_under(database: Database, conversation: str) -> dict[str, int]:
    """By the key of each call that started a subagent, how many entries that has."""
    sql = """SELECT under, count(*) FROM entry INDEXED BY entry_thread
        WHERE conversation = (SELECT number FROM conversation WHERE id = ?) AND under > ''
        GROUP BY under"""
    return dict(rows(database, sql, (storable(conversation),)))


def route(database: Database, conversation: str, position: int) -> tuple[int, ...]:
    """The positions of the calls that an entry lies under, the outermost first, then its own."""
    sql = """SELECT call.id FROM entry JOIN entry AS call
        ON call.conversation = entry.conversation AND call.key = entry.under WHERE entry.id = ?"""
    id, positions = _ids(database, conversation, position, position + 1)[0], [position]
    while (found := rows(database, sql, (id,))) and position_of(id := found[0][0]) not in positions:
        positions.insert(0, position_of(id))
    return tuple(positions)


def turns(
    database: Database, conversation: str, start: int, stop: int, limit: int, backwards: bool
) -> list[Turn]:
    sql = f"""SELECT turn, id, time, substr(text, 1, {PROMPT_START}), rewound
        FROM entry INDEXED BY entry_prompt WHERE kind = 'user' AND id >= ? AND id < ?
        ORDER BY id {"DESC" if backwards else ""} LIMIT ?"""
    found = rows(database, sql, (*_ids(database, conversation, start, stop), limit))
    return [
        Turn(turn, position_of(id), time, one_line(text), bool(rewound))
        for turn, id, time, text, rewound in found
    ]


def _read(database: Database, number: int, clauses: str, values: Sequence[object]) -> list[Entry]:
    with reading(database):
        return list(map(entry_from, StoredEntries(database, number).select(clauses, values)))


def _ids(database: Database, conversation: str, start: int, stop: int) -> tuple[int, int]:
    sql = "SELECT number, start, stop FROM conversation WHERE id = ?"
    for number, first, end in rows(database, sql, (storable(conversation),)):
        return entry_id(number, max(start, first)), entry_id(number, min(stop, end))
    return 0, 0
