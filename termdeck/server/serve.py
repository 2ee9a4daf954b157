"""Open the log, the settings and the database, which a server needs before all else."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from termdeck.admin.upkeep.opening import open_main_database, prepare_main_database
from termdeck.config.settings import load_settings
from termdeck.core.daemon import bound_log
from termdeck.core.paths import Paths, private_folder
from termdeck.core.secrets import masked


class _MaskingFormatter(logging.Formatter):
    """An error may quote the command that caused it, and people attach this log to reports."""

    def format(self, record: logging.LogRecord) -> str:
        return masked(super().format(record))


class _BoundedLog(logging.FileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            bound_log(Path(self.baseFilename))
        super().emit(record)


def serve(paths: Paths, lock: int, keeper_starting: int | None) -> bool:
    """Run until asked to stop. Returns whether to start again."""
    private_folder(paths.state)
    paths.server_log.touch(mode=0o600)
    log = _BoundedLog(paths.server_log, errors="backslashreplace")
    log.setFormatter(_MaskingFormatter("%(asctime)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[log])
    logging.raiseExceptions = False
    settings = load_settings(paths)
    # Checking a database is mostly SQLite's work and the disk's, so the imports go on meanwhile.
    with ThreadPoolExecutor(1) as beside:
        prepared = beside.submit(prepare_main_database, paths)
        from termdeck.server.running import run

    prepared.result()
    running = run(paths, settings, open_main_database(paths), lock, keeper_starting)
    return asyncio.new_event_loop().run_until_complete(running)
