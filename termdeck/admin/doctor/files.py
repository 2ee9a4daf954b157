"""The databases and the disk. Nothing is started, and nothing repaired."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from termdeck.admin.doctor.finding import Finding
from termdeck.admin.upkeep.opening import damage_in_main
from termdeck.checkpoints.space import size_and_cap
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.config.sections.transcripts import TranscriptSettings
from termdeck.config.settings import Settings
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.text import age
from termdeck.store.backups import backups_of, check_restorable, damage_in, last_sound_backup
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.transcript_backup import transcript_backup

_FULL_MEGABYTES = 20
_LOW_MEGABYTES = 500


def check_databases(paths: Paths) -> Iterator[Finding]:
    yield _check_main(paths)
    yield from _check_transcripts(paths.transcript_database)
    for aside in sorted(paths.data.glob(f"{paths.database.name}.damaged-*[0-9]")):
        cure = "`termdeck backup list` shows what can be restored; delete it when you are done"
        yield Finding("database", "note", f"a damaged one is kept as {aside}", cure)


def check_sizes(paths: Paths, settings: Settings) -> Iterator[Finding]:
    size, cap = size_and_cap(paths, settings[CheckpointSettings])
    cure = (
        "`termdeck checkpoint forget` removes a named one; or raise `checkpoints.store_megabytes`"
    )
    yield _sized("checkpoints", size, cap, "", cure)
    size, cap = (
        _bytes_of(paths.transcript_database),
        settings[TranscriptSettings].total_megabytes << 20,
    )
    backup = transcript_backup(paths.transcript_database)
    besides = f", and a backup of {_megabytes(_bytes_of(backup))}" if backup.exists() else ""
    cure = (
        "no conversation is removed unasked: `termdeck transcript forget --older-than DAYS` "
        "does that; or raise `transcripts.total_megabytes`"
    )
    yield _sized("transcripts", size, cap, besides, cure)


def _sized(store: str, size: int, cap: int, besides: str, cure: str) -> Finding:
    detail = f"{_megabytes(size)} of {_megabytes(cap)}{besides}"
    return Finding(store, "note", detail, cure) if size > cap > 0 else Finding(store, "ok", detail)


def _bytes_of(database: Path) -> int:
    size = 0
    for file in (database, f"{database}-wal"):
        with suppress(OSError):
            size += os.path.getsize(file)
    return size


def _megabytes(size: int) -> str:
    return f"{size / 2**20:,.1f}".removesuffix(".0") + " MB"


def check_disk(paths: Paths) -> Finding:
    folder = next(up for up in (paths.data, *paths.data.parents) if os.path.exists(up))
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        cure = "make it a folder of yours, or set XDG_DATA_HOME"
        return Finding("disk", "fail", f"you cannot write in {folder}", cure)
    free = shutil.disk_usage(folder).free >> 20
    detail = f"{free:,} MB free for {paths.data}"
    if free < _LOW_MEGABYTES:
        cure = "free some space; `termdeck transcript forget --older-than 30` may help"
        return Finding("disk", "fail" if free < _FULL_MEGABYTES else "warn", detail, cure)
    if folder == paths.data and folder.stat().st_mode & 0o077:
        return Finding("disk", "warn", f"others may look into {folder}", f"chmod 700 {folder}")
    return Finding("disk", "ok", detail)


def _check_transcripts(database: Path) -> Iterator[Finding]:
    backup = transcript_backup(database)
    backup_damage = damage_in(backup)
    if problem := damage_in(database):
        cure = f"`termdeck backup restore {backup.name}` keeps the damaged one, and builds another "
        if backup.exists() and not backup_damage:
            cure += "from the backup and the logs"
        else:
            cure += (
                "from the logs alone. There is no sound backup, so a conversation whose log is "
                "gone is lost, and one that you forgot returns"
            )
        yield Finding("transcripts", "fail", f"damaged: {problem}", cure)
    elif backup_damage:
        detail = f"their backup is damaged: {backup_damage}"
        yield Finding("transcripts", "warn", detail, "`termdeck backup create` makes it anew")
    for aside in sorted(database.parent.glob(f"{database.name}.damaged-*[0-9]")):
        cure = "delete it when you miss nothing; `transcript forget` cannot erase from it"
        yield Finding("transcripts", "note", f"a damaged database is kept as {aside}", cure)


def _check_main(paths: Paths) -> Finding:
    database = paths.database
    if not os.path.exists(database):
        return Finding("database", "ok", "none yet")
    if problem := damage_in_main(paths):
        cure = "there is no backup; `termdeck server restart` sets it aside, and begins a new one"
        if backup := last_sound_backup(database):
            cure = f"`termdeck backup restore {backup.path.name}`; the damaged one is kept"
        return Finding("database", "fail", f"damaged: {problem}", cure)
    try:
        check_restorable(database, len(MIGRATIONS))
    except TermdeckError:
        cure = "check its permissions; if a newer termdeck wrote it, upgrade"
        return Finding("database", "fail", f"this termdeck cannot read {database}", cure)
    ages = [f"last backup {age(time.time() - one.taken_at)} ago" for one in backups_of(database)]
    return Finding("database", "ok", f"sound; {ages[0] if ages else 'no backup yet'}")
