import os
from pathlib import Path

from termdeck.admin.upkeep.opening import unheard_notice
from termdeck.admin.upkeep.pausing import without_server
from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.store import backups
from termdeck.store.migrations import MIGRATIONS

_MANUAL_KEPT = 20


def backup_list(context: Context) -> list[dict[str, object]]:
    return [
        {
            "name": one.path.name,
            "created_at": one.taken_at,
            "reason": one.reason,
            "bytes": one.path.stat().st_size,
            "path": str(one.path),
        }
        for one in backups.backups_of(context.paths.database)
    ]


def backup_create(context: Context) -> str:
    if not context.paths.database.exists():
        raise TermdeckError("there is no database yet; `termdeck` makes one")
    return str(backups.back_up(context.paths.database, "manual", _MANUAL_KEPT))


def backup_restore(context: Context, backup: str | None) -> str:
    if context.live:
        raise TermdeckError("this stops the server, so run `termdeck backup restore` in a shell")
    paths, chosen = context.paths, _chosen(context, backup)
    backups.check_restorable(chosen, len(MIGRATIONS))
    with without_server(paths):
        try:
            aside = backups.restore(paths.database, chosen)
        except OSError as error:
            raise TermdeckError(f"cannot restore {chosen}: {error.strerror}") from error
        unheard_notice(paths).unlink(missing_ok=True)
    kept = f"; the database that it replaces is kept as {aside}" if aside else ""
    return f"Restored {chosen.name}{kept}. `termdeck` opens it."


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
