import os
from contextlib import closing
from pathlib import Path

from termdeck.admin.upkeep.opening import unheard_notice
from termdeck.admin.upkeep.pausing import without_server
from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, plural
from termdeck.store import backups
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.transcript_backup import back_up_transcripts, transcript_backup
from termdeck.transcripts.index import Transcripts

_MANUAL_KEPT = 20


def backup_list(context: Context) -> list[dict[str, object]]:
    found = backups.backups_of(context.paths.database)
    if (copy := transcript_backup(context.paths.transcript_database)).exists():
        found.append(backups.Backup(copy, copy.stat().st_mtime, "transcripts"))
    return [
        {
            "name": one.path.name,
            "created_at": one.taken_at,
            "reason": one.reason,
            "bytes": one.path.stat().st_size,
            "path": str(one.path),
        }
        for one in found
    ]


def backup_create(context: Context) -> str:
    if not context.paths.database.exists():
        raise TermdeckError("there is no database yet; `termdeck` makes one")
    made = backups.back_up(context.paths.database, "manual", _MANUAL_KEPT)
    if context.paths.transcript_database.exists():
        back_up_transcripts(context.paths.transcript_database)
    return str(made)


def backup_restore(context: Context, backup: str | None) -> str:
    if context.live:
        raise TermdeckError("this stops the server, so run `termdeck backup restore` in a shell")
    paths = context.paths
    copy = transcript_backup(paths.transcript_database)
    if backup and (backup == copy.name or Path(context.cwd, backup).resolve() == copy.resolve()):
        return _restore_transcripts(context)
    chosen = _chosen(context, backup)
    backups.check_restorable(chosen, len(MIGRATIONS))
    with without_server(paths):
        try:
            aside = backups.restore(paths.database, chosen)
        except OSError as error:
            raise TermdeckError(f"cannot restore {chosen}: {error.strerror}") from error
        unheard_notice(paths).unlink(missing_ok=True)
    kept = f"; the database that it replaces is kept as {aside}" if aside else ""
    return f"Restored {chosen.name}{kept}. `termdeck` opens it."


def _restore_transcripts(context: Context) -> str:
    """A sound database stays, and only gains what it lacks."""
    paths, kept = context.paths, ""
    if backups.damage_in(paths.transcript_database):
        with without_server(paths):
            aside = backups.set_aside(paths.transcript_database, "damaged")
        kept = f" The damaged database is kept as {aside}."
    with closing(Transcripts(paths)) as transcripts:
        restored = [id for id in transcripts.restore() if transcripts.conversation(id)]
    said = plural(len(restored), "conversation")
    return f"Restored {said}; the rest is read from the logs when it is needed.{kept}"


def _chosen(context: Context, word: str | None) -> Path:
    database = context.paths.database
    if word is None:
        if last := backups.last_sound_backup(database):
            return last.path
        raise TermdeckError("there is no sound backup; `termdeck backup create` makes one")
    named = [one.path for one in backups.backups_of(database) if one.path.name == word]
    for path in (*named, Path(context.cwd, os.path.expanduser(word))):
        if os.path.isfile(path):
            return path
    raise TermdeckError(f"no backup `{one_line(word)}`; `termdeck backup list` names them")
