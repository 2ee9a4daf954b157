"""Copies of a database, in `backups/` beside it, and the moves that replace a damaged one.

This uses SQLite directly, on connections of its own. Everything here blocks.
"""

import os
import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.files import sqlite_uri
from termdeck.core.paths import private_folder

KEPT = 3
"""How many backups to keep for each reason, by default."""
DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

_STAMP = "%Y%m%d-%H%M%S-%f"
_COMPANIONS = ("-wal", "-shm", "")
_BUSY_SECONDS = 30


@dataclass(frozen=True)
class Backup:
    path: Path
    taken_at: float
    reason: str


def backups_of(database: Path) -> list[Backup]:
    """Newest first."""
    pattern = re.escape(database.stem) + r"-(\d{8}-\d{6}-\d{6})-([a-z-]+)\.db"
    files = sorted(database.with_name("backups").glob("*.db"), reverse=True)
    return [
        Backup(path, datetime.strptime(match[1], _STAMP).replace(tzinfo=UTC).timestamp(), match[2])
        for path in files
        if (match := re.fullmatch(pattern, path.name))
    ]


def copies_of(database: Path) -> list[Path]:
    """Its backups, and the databases that `set_aside` has renamed."""
    asides = sorted(database.parent.glob(f"{database.name}.*-*[0-9]"))
    return [*(one.path for one in backups_of(database)), *asides]


def is_older_copy_without(copy: Path, newest_format: int, sessions: Collection[str]) -> bool:
    with suppress(sqlite3.Error), closing(_connect(copy)) as connection:
        if connection.execute("PRAGMA user_version").fetchone()[0] < newest_format:
            return not any(id in sessions for (id,) in connection.execute("SELECT id FROM session"))
    return False


def back_up(database: Path, reason: str, keep: int = KEPT) -> Path:
    """Older copies with the same reason go only once this one is whole and on the disk."""
    check_fit_to_back_up(database)
    folder = database.with_name("backups")
    target = folder / f"{database.stem}-{datetime.now(UTC):{_STAMP}}-{reason}.db"
    try:
        with _draft_in(folder) as draft:
            with closing(_connect(database)) as source:
                source.execute("VACUUM INTO ?", (str(draft),))
            _flushed(draft).rename(target)
    except (OSError, sqlite3.Error) as error:
        raise TermdeckError(f"cannot back up {database} ({error}); free some space") from error
    others = [one for one in backups_of(database) if one.reason == reason and one.path != target]
    for old in others[keep - 1 :]:
        old.path.unlink(missing_ok=True)
    return target


def check_fit_to_back_up(database: Path) -> None:
    if problem := damage_in(database):
        raise TermdeckError(
            f"{database} is damaged ({problem}), so it was not backed up; "
            "`termdeck doctor` says what to do"
        )


def damage_in(database: Path) -> str:
    """What is wrong with its content. A lock, a full disk or a missing file is no damage."""
    try:
        with closing(_connect(database)) as connection:
            verdict = str(connection.execute("PRAGMA quick_check(1)").fetchone()[0])
    except sqlite3.Error as error:
        return str(error) if error.sqlite_errorcode & 0xFF in DAMAGE_CODES else ""
    except UnicodeDecodeError:
        return "its schema is not text"
    return "" if verdict == "ok" else verdict.splitlines()[-1]


def last_sound_backup(database: Path) -> Backup | None:
    return next((one for one in backups_of(database) if not damage_in(one.path)), None)


def set_aside(database: Path, why: str) -> Path:
    """Rename it, together with its write-ahead log, which may hold the newest changes."""
    aside = Path(f"{database}.{why}-{datetime.now(UTC):{_STAMP}}")
    for suffix in _COMPANIONS:
        if os.path.exists(f"{database}{suffix}"):
            os.rename(f"{database}{suffix}", f"{aside}{suffix}")
    return aside


def pin(backup: Backup) -> Path:
    """Rename it out of the rotation, so that backups of a new, empty database do not evict it."""
    name = backup.path.name.removesuffix(f"{backup.reason}.db")
    return backup.path.rename(backup.path.with_name(f"{name}before-damage.db"))


def check_restorable(backup: Path, newest_format: int) -> None:
    if problem := damage_in(backup):
        raise TermdeckError(f"{backup} is damaged ({problem}); `termdeck backup list` has others")
    try:
        with closing(_connect(backup)) as connection:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            connection.execute("SELECT id, agent FROM session LIMIT 1")
    except sqlite3.Error as error:
        raise TermdeckError(f"{backup} is no backup of termdeck's database ({error})") from error
    if version > newest_format:
        raise TermdeckError(f"{backup} is from a newer termdeck; upgrade termdeck")


def restore(database: Path, backup: Path) -> Path | None:
    """Returns where the database that was there has gone. No server may be running."""
    with _draft_in(database.parent) as draft:
        draft.write_bytes(backup.read_bytes())
        with closing(_connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode = wal")
        _flushed(draft)
        existed = database.exists()
        aside = set_aside(database, "replaced")
        draft.rename(database)
    return aside if existed else None


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    import tempfile

    with tempfile.TemporaryDirectory(".partial", dir=private_folder(folder)) as scratch:
        draft = Path(scratch, "draft")
        draft.touch(mode=0o600)
        yield draft


def _flushed(path: Path) -> Path:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
    return path


def _connect(database: Path) -> sqlite3.Connection:
    return sqlite3.connect(sqlite_uri(database, "rw"), timeout=_BUSY_SECONDS, uri=True)
