"""The daily work, in a process of its own. It prints what the user must be told."""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import closing

from termdeck.config.schema import ConfigError
from termdeck.config.sections.transcripts import TranscriptSettings
from termdeck.config.sections.upkeep import UpkeepSettings
from termdeck.config.settings import load_settings
from termdeck.core.daemon import bound_log
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.session import SessionRecord
from termdeck.prompts.pasted_files import prune_pasted
from termdeck.store.backups import back_up
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.sessions import load_sessions
from termdeck.store.signals import prune_signals
from termdeck.store.transcript_backup import back_up_transcripts
from termdeck.transcripts.erasing import erase_output
from termdeck.transcripts.index import Transcripts
from termdeck.workspace.files.trash import prune_trash


def do_chores(paths: Paths) -> None:
    """What frees space comes first, but the backup is taken even if that fails."""
    for log in (paths.server_log, paths.keeper_log):
        bound_log(log)
    try:
        settings = load_settings(paths)
    except ConfigError:  # The settings that say what to keep cannot be read, so remove nothing.
        _back_up(paths, keep=sys.maxsize)
        return
    upkeep = settings[UpkeepSettings]
    try:
        with closing(open_database(paths.database, MIGRATIONS)) as database:
            _erase_old_output(paths, load_sessions(database), upkeep)
            prune_signals(database, upkeep.signals)
        prune_trash(paths, upkeep.trash_days)
        prune_pasted(paths)
        if paths.transcript_database.exists():
            with closing(Transcripts(paths)) as transcripts:
                transcripts.tidy(settings[TranscriptSettings].total_megabytes << 20)
    finally:
        _back_up(paths, upkeep.backups)


def _back_up(paths: Paths, keep: int) -> None:
    try:
        back_up(paths.database, "daily", keep)
    finally:
        if paths.transcript_database.exists():
            back_up_transcripts(paths.transcript_database)


def _erase_old_output(
    paths: Paths, records: Iterable[SessionRecord], settings: UpkeepSettings
) -> None:
    cutoff = time.time() - settings.output_days * 86400 if settings.output_days else 0
    room = settings.output_megabytes << 20
    closed = ((one.ended_at or one.created_at, one.id) for one in records if one.closed)
    for ended_at, id in sorted(closed, reverse=True):
        folder = paths.session_folder(id)
        room -= sum(path.stat().st_size for path in folder.glob("*") if path.is_file())
        if ended_at < cutoff or room < 0:
            erase_output(folder)


if __name__ == "__main__":
    os.nice(10)
    try:
        do_chores(Paths())
    except (TermdeckError, OSError) as error:
        print(f"the daily backup and tidying failed: {error}")
