"""Open an SQLite database that several processes share, and bring it up to date.

Models are bound to no database. Each query is given one (`query.execute(database)`), so a
process can hold several and a test needs no global state.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import peewee

from termdeck.core.control import NoServer, Restarting, call_server, reach_server
from termdeck.core.errors import TermdeckError
from termdeck.core.files import holding_lock
from termdeck.core.locks import noted_holder
from termdeck.core.paths import Paths, private_folder
from termdeck.store.backups import DAMAGE_CODES, back_up

Database = peewee.SqliteDatabase
Migration = Sequence[str]
"""The SQL statements that take a database from one version to the next."""

BUSY_TIMEOUT_SECONDS = 30
# A quota, or a limit on a file's size, is reported as a failed write.
_NO_ROOM_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)


class StoreError(TermdeckError):
    """The database cannot be read or written."""


class DiskFull(StoreError):
    def __init__(self, database: Database) -> None:
        super().__init__(f"the disk is full, so {database.database} is not saved; free some space")


def open_database(
    path: Path, migrations: Sequence[Migration], backed_up: bool = True, travels: bool = False
) -> Database:
    """Open or create `path`. Its version is the number of `migrations` that it has had.

    One that is `backed_up` is copied before it is migrated. Each thread gets a connection of its
    own, unless it `travels`: then there is one, which threads may use one after the other.
    """
    private_folder(path.parent)
    if backed_up and is_emptied(path):
        raise StoreError(f"the database {path} is empty; `termdeck doctor` says what to do")
    if not path.exists():
        path.touch(mode=0o600)
    database = Database(
        str(path),
        timeout=BUSY_TIMEOUT_SECONDS,
        pragmas={"foreign_keys": 1, "synchronous": "normal"},
        thread_safe=not travels,
        check_same_thread=not travels,
    )
    try:
        with explained(database):
            if _version(database, len(migrations)) < len(migrations):
                _migrate(database, path, migrations, backed_up)
    except BaseException:
        database.close()
        raise
    return database


def is_emptied(path: Path) -> bool:
    """SQLite takes an empty file for a new database, which it is not once there are sessions."""
    return path.exists() and not path.stat().st_size and any(path.parent.glob("sessions/*"))


@contextmanager
def explained(database: Database) -> Iterator[None]:
    """Turn SQLite's errors into one that names the file."""
    try:
        yield
    except (peewee.DatabaseError, sqlite3.DatabaseError) as error:
        codes = list(_codes(error))
        if any(code in _NO_ROOM_CODES for code in codes):
            raise DiskFull(database) from error
        damaged = any(code & 0xFF in DAMAGE_CODES for code in codes)
        cure = "; `termdeck doctor` says what to do" if damaged else ""
        raise StoreError(f"cannot use the database {database.database}: {error}{cure}") from error


def _codes(error: BaseException | None) -> Iterator[int]:
    """The SQLite codes of an error and its causes. A failed rollback can hide the first one."""
    while error:
        yield getattr(error, "sqlite_errorcode", sqlite3.SQLITE_OK)
        error = error.__context__


@contextmanager
def refusing_writes(database: Database) -> Iterator[None]:
    """Reads work, and a write fails as on a full disk."""
    database.pragma("query_only", 1)
    try:
        yield
    except StoreError as error:
        if sqlite3.SQLITE_READONLY in _codes(error):
            raise DiskFull(database) from error
        raise
    finally:
        database.pragma("query_only", 0)


@contextmanager
def writing(database: Database) -> Iterator[None]:
    """A transaction that takes the write lock at once, so it waits instead of failing midway."""
    with explained(database), database.atomic("IMMEDIATE"):
        yield


def _version(database: Database, newest: int) -> int:
    version = int(database.pragma("user_version"))
    if version > newest:
        raise StoreError(
            f"{database.database} is from a newer termdeck (format {version}; this one reads "
            f"up to {newest}) and was left untouched; upgrade termdeck"
        )
    return version


def _retire_older_server(path: Path) -> None:
    """A server from before an upgrade would go on writing in the old format, and lose data.

    Any request makes it restart as this version. One from another installation gives an error.
    """
    paths = Paths()
    if path != paths.database or noted_holder(paths.server_lock)[0] == os.getpid():
        return
    with suppress(NoServer):
        while True:
            with suppress(Restarting):
                call_server(reach_server(paths, start=False), "tab list", {})
                return


def _migrate(
    database: Database, path: Path, migrations: Sequence[Migration], backed_up: bool
) -> None:
    if database.pragma("user_version"):
        _retire_older_server(path)
    with holding_lock(f"{path}.lock"):
        version = _version(database, len(migrations))
        if backed_up and 0 < version < len(migrations):
            back_up(path, "migration")
        if version == 0:  # Only a new file takes it. Its free pages can then be given back.
            database.pragma("auto_vacuum", "incremental")
        database.pragma("journal_mode", "wal")
        for number, statements in enumerate(migrations[version:], version + 1):
            with writing(database):
                for statement in statements:
                    database.execute_sql(statement)
                database.pragma("user_version", number)
