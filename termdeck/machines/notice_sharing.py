"""Make the `NoticeLog` once another machine has asked for notices. Until then it costs nothing."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from termdeck.deck.deck import Deck
from termdeck.inbox.notifications import Notifications, UserNotice
from termdeck.inbox.signals import Signals
from termdeck.store.documents import load_document

if TYPE_CHECKING:
    from termdeck.machines.notice_log import NoticeLog

_DOCUMENT = "notices"


class NoticeSharing:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._log: NoticeLog | None = None
        self._stored = deck.store.run(load_document, _DOCUMENT)
        deck.part(Notifications).share = self._share

    async def log(self) -> NoticeLog:
        from termdeck.machines.notice_log import NoticeLog

        await asyncio.wait([self._stored, self._deck.part(Signals).loaded])
        self._log = self._log or NoticeLog(self._deck, _DOCUMENT, self._stored.result())
        return self._log

    async def _share(self, notice: UserNotice, posted_here: bool) -> bool:
        await asyncio.wait([self._stored])
        is_wanted = self._log or (not self._stored.exception() and self._stored.result())
        return bool(is_wanted) and await (await self.log()).share(notice, posted_here)
