"""Open the main database as the server starts, whatever state it and its disk are in."""

from contextlib import suppress
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.store.backups import damage_in, last_sound_backup, pin, set_aside
from termdeck.store.database import Database, DiskFull, is_emptied, open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.reserve import keep_reserve, make_room_to_open


def unheard_notice(paths: Paths) -> Path:
    """Holds what the next client to attach must be told."""
    return paths.data / "notice"


def prepare_main_database(paths: Paths) -> None:
    """Create it, or check it and bring it up to date. A damaged one is put away."""
    if problem := damage_in_main(paths):
        raise TermdeckError(_put_away(paths, problem))
    open_main_database(paths).close()


def damage_in_main(paths: Paths) -> str:
    return "it is empty" if is_emptied(paths.database) else damage_in(paths.database)


def _put_away(paths: Paths, problem: str) -> str:
    aside = set_aside(paths.database, "damaged")
    told = f"the database was damaged ({problem}) and is kept as {aside}; "
    if backup := last_sound_backup(paths.database):
        told += f"`termdeck backup restore {pin(backup).name}` brings back the last backup"
    else:
        told += "there is no backup"
    with suppress(OSError):
        unheard_notice(paths).write_text(told, errors="replace")
    return f"{told}; starting again begins with an empty one, and programs keep running"


def open_main_database(paths: Paths) -> Database:
    try:
        database = open_database(paths.database, MIGRATIONS)
    except DiskFull:
        make_room_to_open(paths.database)
        database = open_database(paths.database, MIGRATIONS)
    keep_reserve(paths.database)
    return database
