"""Turn the API on and off, as the command line and the config say."""

from __future__ import annotations

import asyncio
import importlib
import os
import sys
from typing import TYPE_CHECKING

from termdeck.commands.api import Api
from termdeck.config.sections.http import HttpSettings
from termdeck.core.address import Address, is_loopback
from termdeck.core.errors import TermdeckError
from termdeck.core.http_flag import OFF, HttpFlag, read_http_flag, write_http_flag
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.events import StopAsked

if TYPE_CHECKING:
    from termdeck.server.http.site import HttpSite


def chosen_address(flag: HttpFlag | None, settings: HttpSettings) -> Address | None:
    """None when the API is to be off."""
    if flag.address == OFF if flag else not settings.enabled:
        return None
    address = Address.parse((flag and flag.address) or settings.address)
    if not (is_loopback(address.host) or settings.certificate):
        raise TermdeckError(
            f"{address} is beyond loopback, which needs TLS; "
            "set `http.certificate` and `http.key`, or use an SSH tunnel"
        )
    return address


class Switch:
    def __init__(self, deck: Deck) -> None:
        self._deck, self._api = deck, deck.part(Api)
        self._api.serve, self._api.take_tokens = self._serve, self._take_tokens
        self._flag = read_http_flag(deck.paths)
        self._site: HttpSite | None = None
        self._turn = asyncio.Lock()
        deck.events.listen(Reloaded, lambda _: deck.events.spawn(self._follow_settings()))
        deck.events.listen(StopAsked, self._stopping)
        deck.cleanup.push_async_callback(self._close)
        if self._flag or deck.settings[HttpSettings].enabled:
            deck.events.spawn(self._follow_settings())

    async def _serve(self, flag: HttpFlag) -> None:
        async with self._turn:
            await self._apply(flag)
            if self._site and flag.address:  # Port 0 is the same port after a restart.
                flag = flag._replace(address=str(self._site.address))
            self._flag = flag
            await asyncio.to_thread(write_http_flag, self._deck.paths, flag)

    async def _take_tokens(self) -> None:
        async with self._turn:
            if self._site:
                await self._site.access.take_tokens()

    async def _follow_settings(self) -> None:
        while self._deck.keeper.pid is None:  # The sessions are not known yet.
            await asyncio.sleep(0.01)
        async with self._turn:
            try:
                await self._apply(self._flag)
            except TermdeckError as error:
                self._api.problem = str(error)
                print(f"termdeck's API: {error}", file=sys.stderr, flush=True)
                raise

    async def _apply(self, flag: HttpFlag | None) -> None:
        settings = self._deck.settings[HttpSettings]
        address = chosen_address(flag, settings)
        if address is None:
            await self._close()
        else:
            if self._site is None:
                module = await asyncio.to_thread(
                    importlib.import_module, "termdeck.server.http.site"
                )
                self._site = module.HttpSite(self._deck)
            assert self._site
            try:
                folder = flag.folder if flag else os.path.expanduser("~")
                await self._site.listen(address, settings, folder)
            finally:
                self._api.url = self._site.url
        self._api.problem = None

    def _stopping(self, stop: StopAsked) -> None:
        if self._flag and not stop.restart:
            write_http_flag(self._deck.paths, None)

    async def _close(self) -> None:
        site, self._site, self._api.url = self._site, None, None
        if site:
            await site.close()
