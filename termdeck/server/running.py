"""Compose the one process, and take it apart in order."""

import asyncio
import gc
import signal
import sys

from termdeck.config.settings import Settings
from termdeck.core.paths import Paths
from termdeck.deck.deck import Deck
from termdeck.deck.events import StopAsked
from termdeck.deck.recovery import recover
from termdeck.deck.snapshots import Snapshots
from termdeck.server.control import ControlSocket
from termdeck.server.parts import PARTS
from termdeck.server.upgrade import UpgradeWatch
from termdeck.store.database import Database


async def run(
    paths: Paths, settings: Settings, database: Database, lock: int, keeper_starting: int | None
) -> bool:
    """Returns whether to start again."""
    loop = asyncio.get_running_loop()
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
    # A key would otherwise wait 5 ms for a busy thread, after each system call on its way.
    sys.setswitchinterval(0.0005)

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
