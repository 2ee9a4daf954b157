"""Open the main database as the server starts, whatever state it and its disk are in."""

from contextlib import suppress
from pathlib import Path

from termdeck.config.settings import Settings
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.store.backups import damage_in, last_sound_backup, pin, set_aside
from termdeck.store.database import Database, DiskFull, open_database
from termdeck.store.migrations import MIGRATIONS

_RESERVE_BYTES = 256 << 10


def replacement_mark(paths: Paths) -> Path:
    """Exists from when the database is replaced until a server has dealt with that."""
    return paths.data / "database-replaced"


def unheard_notice(paths: Paths) -> Path:
    """Holds what the next client to attach must be told."""
    return paths.data / "notice"


def open_main_database(paths: Paths, settings: Settings) -> Database:
    if problem := damage_in(paths.database):
        raise TermdeckError(_put_away(paths, problem))
    database = _open_with_reserve(paths)
    if replacement_mark(paths).exists():
        from termdeck.admin.upkeep.strays import adopt_strays

        adopt_strays(paths, database, settings)
        replacement_mark(paths).unlink()
    return database


def _put_away(paths: Paths, problem: str) -> str:
    aside = set_aside(paths.database, "damaged")
    replacement_mark(paths).touch(mode=0o600)
    told = f"the database was damaged ({problem}) and is kept as {aside}; "
    if backup := last_sound_backup(paths.database):
        told += f"`termdeck backup restore {pin(backup).name}` brings back the last backup"
    else:
        told += "there is no backup"
    with suppress(OSError):
        unheard_notice(paths).write_text(told, errors="replace")
    return f"{told}; starting again begins with an empty one, and programs keep running"


def _open_with_reserve(paths: Paths) -> Database:
    """Even reading needs a little room, and with no server nobody could reach the panes."""
    reserve = paths.data / "reserve"
    try:
        database = open_database(paths.database, MIGRATIONS)
    except DiskFull:
        reserve.unlink(missing_ok=True)
        return open_database(paths.database, MIGRATIONS)
    with suppress(OSError):
        if not reserve.exists() or reserve.stat().st_size < _RESERVE_BYTES:
            reserve.touch(mode=0o600)
            reserve.write_bytes(b"\xff" * _RESERVE_BYTES)
    return database
