"""This end of `machine notices`: tell another machine's news once, and not too often."""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import Sequence

from termdeck.config.sections.notifications import NotificationSettings
from termdeck.core.machine import qualified
from termdeck.core.text import listed, one_line
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.events import Changed
from termdeck.inbox.notifications import Notifications, UserNotice
from termdeck.machines.calls import RemoteCall
from termdeck.machines.link import Link
from termdeck.machines.messages import STALE_SECONDS, Call, Caller, Reply, checked
from termdeck.machines.notice_log import LookQuery, NoticeBatch, OfferedNotice
from termdeck.store.documents import delete_document, load_document, save_document

_COMMAND = "machine notices"
_BATCH_LIMIT = 2 << 20
_BURST, _PAUSE_SECONDS = 8, 10.0
"""After this many notices in a row, each such pause allows one more, for all the rest."""
_COUNTED = {"approval": "to approve", "question": "to answer", "completed": "finished"}


class RemoteNotices:
    def __init__(self, deck: Deck, link: Link) -> None:
        self._deck, self._link, self._name = deck, link, link.machine.name
        self._document = f"notices of {self._name}"
        self._task: asyncio.Task[None] | None = None
        self._focused: list[str] = []
        self._rested_at = 0.0
        """When a whole burst is allowed again."""

    def follow(self) -> None:
        """Call for each new connection."""
        self._stop()
        if self._link.offers(_COMMAND):
            call = self._link.open(Call(_COMMAND, {}, Caller()), _BATCH_LIMIT)
            self._task = self._deck.events.spawn(self._listen(call))

    def forget(self) -> None:
        self._stop()
        self._deck.store.later(delete_document, self._document)

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()

    async def _listen(self, call: RemoteCall) -> None:
        deck, self._focused, is_asking = self._deck, [], False
        batches: asyncio.Queue[NoticeBatch] = asyncio.Queue(1)

        def hear(reply: Reply) -> None:
            if "query" in checked(reply.item, dict[str, object]):
                query = checked(reply.item, LookQuery)
                call.send(heard=query.query, looked_at=self._is_looked_at(query.session))
            elif batches.empty():  # Only one was asked for.
                batches.put_nowait(checked(reply.item, NoticeBatch))

        def ask(_event: object = None) -> None:
            has_urls = deck.settings[NotificationSettings].urls
            if is_asking:
                call.send(after=after, url_key=key if has_urls else "")

        async def next_batch() -> NoticeBatch:
            nonlocal is_asking
            is_asking = True
            ask()
            batch, is_asking = await batches.get(), False
            return batch

        stored = await deck.store.run(load_document, self._document) or {}
        key, after = stored.get("key") or secrets.token_hex(8), stored.get("after", 0)
        call.on_reply = hear
        stops = [
            deck.events.listen(Changed, lambda _: self._tell_focus(call)),
            deck.events.listen(Reloaded, ask),
        ]
        try:
            self._tell_focus(call)
            while True:
                batch = await next_batch()
                if time.time() + self._link.clock_ahead - batch.sent_at > STALE_SECONDS:
                    batch = await next_batch()  # This machine has slept, and there may be more.
                new = [one for one in batch.notices if one.number > after]
                after = batch.latest
                deck.store.later(save_document, self._document, {"key": key, "after": after})
                self._tell(new)
                due = self._rested_at - (_BURST - 1) * _PAUSE_SECONDS
                await asyncio.sleep(max(0.05, due - time.monotonic()))
        finally:
            for stop in stops:
                stop()

    def _tell_focus(self, call: RemoteCall) -> None:
        tabs, mirrors = self._deck.tabs, self._deck.sessions.remote
        shown = (mirrors.get(tabs.focused(view) or "") for view in tabs.attached)
        focused = [one.id_there for one in shown if one and one.machine == self._name]
        if focused != self._focused:
            self._focused = focused
            call.send(focused=focused)

    def _is_looked_at(self, session: str) -> bool:
        return self._deck.part(Notifications).is_looked_at(qualified(self._name, session))

    def _tell(self, offers: list[OfferedNotice]) -> None:
        notifications = self._deck.part(Notifications)
        kinds = self._deck.settings[NotificationSettings].signals
        wanted = (one for one in offers if one.notice.kind in kinds)
        if offers := [one for one in wanted if not self._is_looked_at(one.notice.session)]:
            self._rested_at = max(self._rested_at, time.monotonic()) + _PAUSE_SECONDS
            notifications.ring(self._as_one(offers))
        if for_urls := [one for one in offers if one.for_urls]:
            notifications.post(self._as_one(for_urls))

    def _as_one(self, offers: Sequence[OfferedNotice]) -> UserNotice:
        """It begins with the machine's name, which is this machine's word and not its own."""
        notices = [one.notice for one in offers]
        if len(notices) == 1:
            title, bare = (
                qualified(self._name, one) for one in (notices[0].title, notices[0].bare)
            )
            return UserNotice.of("", "", title, notices[0].body, bare)
        counts = Counter(one.kind for one in notices).items()
        figures = ", ".join(f"{count} {_COUNTED.get(kind, kind)}" for kind, count in counts)
        body = listed([one_line(one.title, 80) for one in notices], joint="; ")
        return UserNotice.of("", "", f"{self._name}: {figures}", body)
