"""The far end of `machine visit`. A guest waits for a while when its link drops."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.deck.restore.login import LoginEnvironment
from termdeck.machines.machines import Machines

if TYPE_CHECKING:
    from termdeck.commands.context import Context, LinkCaller
    from termdeck.ui.visits.stay import Stay

_WAITING_SECONDS = 30 * 60
_MOST_WAITING = 16


class Guests:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._stays: dict[str, Stay] = {}
        self._waiting: dict[str, asyncio.TimerHandle] = {}
        self._env: dict[str, str] = {}
        deck.part(Machines).receive = self._receive

    async def _receive(self, context: Context, link: LinkCaller, id: str) -> None:
        from termdeck.machines.messages import checked
        from termdeck.ui.visits.messages import VisitInput
        from termdeck.ui.visits.stay import Stay

        first = checked(await link.inputs.get(), VisitInput)
        if first.errand and first.late:
            raise TermdeckError("the link held this up for too long, so nothing was done")
        if first.errand:
            # A login can take seconds, so after the first, each visit reads it for the next.
            reading = self._deck.events.spawn(self._read_login())
            if not self._env:
                await asyncio.shield(reading)
            self._stays[id] = Stay(replace(context, env=self._env), first.errand)
        elif id not in self._stays:
            raise TermdeckError("the view is gone: its server has restarted, or waited too long")
        stay = self._stays[id]
        if timer := self._waiting.pop(id, None):
            timer.cancel()
        try:
            await stay.serve(link)
            self._end(id)
        finally:
            if id in self._stays and not (stay.is_served or id in self._waiting):
                self._wait(id)

    async def _read_login(self) -> None:
        self._env = await self._deck.part(LoginEnvironment).get()

    def _wait(self, id: str) -> None:
        self._waiting[id] = asyncio.get_running_loop().call_later(_WAITING_SECONDS, self._end, id)
        for oldest in list(self._waiting)[:-_MOST_WAITING]:
            self._end(oldest)

    def _end(self, id: str) -> None:
        if timer := self._waiting.pop(id, None):
            timer.cancel()
        if stay := self._stays.pop(id, None):
            stay.guest.leave()
