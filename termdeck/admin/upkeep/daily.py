"""Start the daily chores, and tell the next client of any trouble that nobody saw."""

import asyncio
import logging
import time
from contextlib import suppress

from termdeck.admin.upkeep.opening import unheard_notice
from termdeck.core.daemon import python_module
from termdeck.core.paths import Paths
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed, Message
from termdeck.deck.session_events import Seen, Started

_DAY_SECONDS = 86400
_FIRST_SECONDS = 3600
"""A new data folder has nothing to back up yet."""
_SETTLE_SECONDS = 1
"""The chores wait this long, so that they do not slow the start or session that woke them."""


class Daily:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._stamp = deck.paths.data / "last-upkeep"
        try:
            self._due = self._stamp.stat().st_mtime + _DAY_SECONDS
        except FileNotFoundError:
            self._due = _first_due(deck.paths)
        with suppress(OSError):
            deck.events.spawn(self._tell(unheard_notice(deck.paths).read_text()))
        deck.events.spawn(self._run())

    async def _run(self) -> None:
        while True:
            # A timer stands still while a laptop sleeps, so the clock is also read at each use.
            async with move_on_after(min(self._due - time.time(), _DAY_SECONDS)):
                await self._deck.events.until(lambda: time.time() >= self._due, Started, Seen)
            await asyncio.sleep(_SETTLE_SECONDS)
            self._due = time.time() + _DAY_SECONDS
            chores = await asyncio.create_subprocess_exec(
                *python_module("termdeck.admin.upkeep.chores"),
                stdout=asyncio.subprocess.PIPE,
                start_new_session=True,  # Linux shares the CPU by session, whatever the nice.
            )
            if trouble := (await chores.communicate())[0].decode(errors="replace").strip():
                logging.getLogger("termdeck").error("%s", trouble)
                self._deck.events.spawn(self._tell(trouble))
            elif chores.returncode == 0:
                with suppress(OSError):
                    self._stamp.touch(mode=0o600)

    async def _tell(self, text: str) -> None:
        await self._deck.events.until(lambda: self._deck.tabs.attached, Changed, Seen)
        await asyncio.sleep(0)  # The client may still be setting itself up.
        self._deck.events.emit(Message(text, error=True))
        unheard_notice(self._deck.paths).unlink(missing_ok=True)


def _first_due(paths: Paths) -> float:
    return paths.server_lock.stat().st_mtime + _FIRST_SECONDS
