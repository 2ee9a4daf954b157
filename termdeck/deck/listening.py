"""Keep each session's `ports` true, with no timer in an idle deck that nobody looks at.

A server nearly always starts or ends after a key or with some output. So those cause a look, and a
few more follow for a server that starts slowly and says nothing. While a client is attached,
the looks go on, slowly.
"""

import asyncio
import time
from typing import TYPE_CHECKING

from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed, ClientAttached
from termdeck.deck.session_events import Ended, Printed, Seen, Started, Typed

if TYPE_CHECKING:
    from termdeck.deck.port_scan import PortScan

_SETTLE_SECONDS = 0.5
_LEAST_PAUSE_SECONDS = 2.0
_LATER_LOOKS_SECONDS = (1.0, 4.0, 10.0)
"""Each is waited for after the pause that follows the look before it."""
_WATCHED_SECONDS = 15.0
_CPU_SHARE = 0.005


class ListeningPorts:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._scan: PortScan | None = None
        self._stirred = asyncio.Event()
        self._following: asyncio.Task[None] | None = None
        self._looking = asyncio.Lock()
        self._fresh_until = 0.0
        for kind in (Started, Printed, Typed, Seen, Ended, ClientAttached):
            deck.events.listen(kind, self._stir)

    def _stir(self, _event: object) -> None:
        self._stirred.set()
        if self._following is None or self._following.done():
            self._following = self._deck.events.spawn(self._follow())

    async def _follow(self) -> None:
        later: list[float] = []
        while self._stirred.is_set() or later:
            if not self._stirred.is_set():
                async with move_on_after(later.pop(0)):
                    await self._stirred.wait()
            await asyncio.sleep(_SETTLE_SECONDS)
            if self._stirred.is_set():
                self._stirred.clear()
                later = list(_LATER_LOOKS_SECONDS)
            await self.refresh()
            if not later and self._deck.tabs.attached:
                later = [_WATCHED_SECONDS]
            await asyncio.sleep(self._fresh_until - time.monotonic())

    async def refresh(self) -> None:
        """Look now, unless the last look is recent. A slow look counts as recent for longer."""
        async with self._looking:
            sessions = list(self._deck.sessions)
            if not sessions or time.monotonic() < self._fresh_until:
                return
            programs = {one.id: one.program.pid if one.program else None for one in sessions}
            found, cost = await asyncio.to_thread(self._look, programs)
            self._fresh_until = time.monotonic() + max(_LEAST_PAUSE_SECONDS, cost / _CPU_SHARE)
        if changed := [one for one in sessions if one.ports != found.get(one.id, ())]:
            for session in changed:
                session.ports = found.get(session.id, ())
            self._deck.events.emit(Changed(sessions=()))

    def _look(self, programs: dict[str, int | None]) -> tuple[dict[str, tuple[int, ...]], float]:
        from termdeck.deck.port_scan import PortScan

        self._scan = self._scan or PortScan()
        began = time.thread_time()
        found = self._scan.listening(programs, self._deck.profiles.programs)
        return found, time.thread_time() - began
