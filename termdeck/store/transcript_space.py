"""The room that the transcript database takes: measure it, and give back what is free."""

from contextlib import suppress

from termdeck.store.database import Database, DiskFull, explained
from termdeck.store.transcript_schema import connection, rows

_SPARE_PAGES = 256
"""The next few writes would only take them again."""


def used_bytes(database: Database) -> int:
    """The size of the database, without its free pages."""
    sql = """SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    return int(rows(database, sql)[0][0])


def give_back_space(database: Database) -> bool:
    """Shrink the file and empty its write-ahead log. False if a reader keeps that log in use."""
    if _free_pages(database):
        rewrite_unless_it_shrinks(database)
        shrink(database, spare_pages=0)
    [(held_by_a_reader, _, _)] = rows(database, "PRAGMA wal_checkpoint(TRUNCATE)")
    return not held_by_a_reader


def shrink(database: Database, spare_pages: int = _SPARE_PAGES) -> None:
    """Cut its free pages off, if there are more than `spare_pages`. It waits for no reader."""
    if _free_pages(database) > spare_pages:
        with explained(database):
            connection(database).executescript("PRAGMA incremental_vacuum")


def rewrite_unless_it_shrinks(database: Database) -> None:
    """A file from 0.1.0 can shrink only by being written anew. From then on it shrinks in place."""
    if not rows(database, "PRAGMA auto_vacuum")[0][0]:
        # With no room for the copy, its free pages are still used again.
        with suppress(DiskFull), explained(database):
            connection(database).executescript("PRAGMA auto_vacuum = incremental; VACUUM")


def _free_pages(database: Database) -> int:
    return int(rows(database, "PRAGMA freelist_count")[0][0])
