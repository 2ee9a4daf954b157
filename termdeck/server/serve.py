"""Compose the one process, and take it apart in order."""

import asyncio
import gc
import logging
import signal
from contextlib import suppress
from pathlib import Path

from termdeck.admin.upkeep.opening import open_main_database
from termdeck.config.settings import load_settings
from termdeck.core.daemon import bound_log
from termdeck.core.paths import Paths, private_folder
from termdeck.core.secrets import masked
from termdeck.deck.deck import Deck
from termdeck.deck.events import StopAsked
from termdeck.deck.recovery import recover
from termdeck.deck.snapshots import Snapshots
from termdeck.server.control import ControlSocket
from termdeck.server.parts import PARTS
from termdeck.server.upgrade import UpgradeWatch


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
    return asyncio.new_event_loop().run_until_complete(_run(paths, lock, keeper_starting))


async def _run(paths: Paths, lock: int, keeper_starting: int | None) -> bool:
    loop = asyncio.get_running_loop()
    settings = load_settings(paths)
    database = open_main_database(paths)
    deck = Deck(paths, database, settings)
    loop.set_exception_handler(
        lambda _, info: deck.events.report(info.get("exception") or RuntimeError(info["message"]))
    )
    asked: list[StopAsked] = []
    deck.events.listen(StopAsked, asked.append)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, deck.events.emit, StopAsked())
    upgrade = UpgradeWatch(
        lambda: loop.call_soon_threadsafe(deck.events.emit, StopAsked(restart=True))
    )
    deck.start(*PARTS)
    await recover(deck, keeper_starting)
    control = ControlSocket(deck, upgrade, lock)
    upgrade.guard_imports()
    gc.freeze()
    gc.enable()

    await deck.events.until(lambda: asked, StopAsked)
    await control.close(min(asked, key=lambda stop: stop.restart))
    await deck.cleanup.aclose()
    saves = (deck.part(Snapshots).save(session) for session in deck.sessions)
    await asyncio.gather(*saves, return_exceptions=True)
    await deck.store.flush_to_stop()
    if any(stop.with_keeper for stop in asked):
        await deck.keeper.shutdown()
    if not all(stop.restart for stop in asked):
        deck.keeper.revive_with([], {})
    deck.keeper.close()
    await deck.events.cancel_tasks()
    await deck.store.close()
    database.close()  # This thread's own connection. The last one to close leaves a single file.
    return all(stop.restart for stop in asked)  # A stop that comes during a restart wins.
