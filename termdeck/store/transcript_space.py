"""The room that the transcript database takes: measure it, pack it, and give back what is free."""

from contextlib import suppress

from termdeck.store.database import Database, DiskFull, explained, writing
from termdeck.store.transcript_reads import rows
from termdeck.store.transcript_schema import (
    PACKED_COLUMNS,
    PACKED_FROM,
    connection,
    entry_id,
    is_due,
    mark_done,
)

_ENTRIES_PER_TRANSACTION = 2000


def used_bytes(database: Database) -> int:
    """Without its free pages."""
    sql = """SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    return int(rows(database, sql)[0][0])


def give_back_space(database: Database) -> bool:
    """Shrink the file and empty its write-ahead log. False if a reader keeps that log in use."""
    if rows(database, "PRAGMA freelist_count")[0][0]:
        if rows(database, "PRAGMA auto_vacuum")[0][0]:
            with explained(database):
                connection(database).executescript("PRAGMA incremental_vacuum")
        else:
            _rewrite(database)
    [(held_by_a_reader, _, _)] = rows(database, "PRAGMA wal_checkpoint(TRUNCATE)")
    return not held_by_a_reader


def pack_old_entries(database: Database) -> None:
    """Once: pack what was stored before entries were packed as they came."""
    if not is_due(database, "packing"):
        return
    changes = ", ".join(f"{column} = packed({column})" for column in PACKED_COLUMNS)
    unpacked = " OR ".join(
        f"(typeof({column}) = 'text' AND length({column}) >= {PACKED_FROM})"
        for column in PACKED_COLUMNS
    )
    sql = f"UPDATE entry SET {changes} WHERE id >= ? AND id < ? AND kind != 'user' AND ({unpacked})"
    for number, start, stop in rows(database, "SELECT number, start, stop FROM conversation"):
        for first in range(
            entry_id(number, start), entry_id(number, stop), _ENTRIES_PER_TRANSACTION
        ):
            with writing(database):
                connection(database).execute(sql, (first, first + _ENTRIES_PER_TRANSACTION))
    if not rows(database, "PRAGMA auto_vacuum")[0][0]:
        _rewrite(database)
    give_back_space(database)
    mark_done(database, "packing")


def _rewrite(database: Database) -> None:
    """A file from 0.1.0 can shrink only by being written anew. From then on it shrinks in place."""
    # With no room for the copy, its free pages are still used again.
    with suppress(DiskFull), explained(database):
        connection(database).executescript("PRAGMA auto_vacuum = incremental; VACUUM")
