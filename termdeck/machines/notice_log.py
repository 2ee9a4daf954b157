"""The far end of `machine notices`: keep this machine's notices for those that link to it.

Each has a number, and the other machine asks for those after the last that it has told. So none is
told twice, and none is lost while it is away.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import asdict, field, replace
from typing import Annotated, Any

import msgspec

from termdeck.core.dataclass import dataclass
from termdeck.core.erasure import Erasure
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.inbox.notifications import UserNotice
from termdeck.inbox.signals import Signals
from termdeck.machines.messages import Count, Time, checked
from termdeck.store.documents import save_document

KEPT = 200
_LOOKING_SECONDS = 2.0
_THIS_MACHINE = "here"


@dataclass(frozen=True)
class OfferedNotice:
    number: Count
    notice: UserNotice
    for_urls: bool = False
    """The receiver should post it to its URLs, because no other machine has posted it."""


@dataclass(frozen=True)
class NoticeBatch:
    latest: Count
    sent_at: Time
    notices: Annotated[list[OfferedNotice], msgspec.Meta(max_length=KEPT)]


@dataclass(frozen=True)
class LookQuery:
    """Asks whether the pane that a notice is about is being looked at."""

    query: Count
    session: str


@dataclass(frozen=True)
class NoticeInput:
    after: Count | None = None
    """Asks for one batch. At 0, the other machine is new, and is told nothing of the past."""
    url_key: str = ""
    """Its lasting, random name, if it has URLs to notify."""
    focused: list[str] | None = None
    """The sessions whose panes have the focus there."""
    heard: Count = 0
    looked_at: bool = False
    """These two answer a `LookQuery`."""


@dataclass
class _Entry:
    number: int
    notice: UserNotice
    posted_by: str = ""
    looked_at: bool = False


@dataclass(eq=False)
class _Listener:
    send: Callable[[object], object]
    asked: NoticeInput | None = None
    focused: list[str] = field(default_factory=list)
    heard: int = 0


@dataclass(frozen=True)
class _Heard:
    """A listener has answered, or has left."""


class NoticeLog:
    def __init__(self, deck: Deck, document: str, stored: dict[str, Any] | None) -> None:
        self._deck, self._document = deck, document
        self._entries = checked(stored["kept"], list[_Entry]) if stored else []
        self._latest: int = stored["latest"] if stored else 1
        self._listeners: list[_Listener] = []
        deck.events.listen(Erasure, self._erase)
        self._save()

    async def serve(self, inputs: asyncio.Queue[object], send: Callable[[object], object]) -> None:
        """Until it is cancelled."""
        self._listeners.append(listener := _Listener(send))
        try:
            while True:
                self._take(listener, checked(await inputs.get(), NoticeInput))
        finally:
            self._listeners.remove(listener)
            self._deck.events.emit(_Heard())

    def _take(self, listener: _Listener, given: NoticeInput) -> None:
        if given.focused is not None:
            listener.focused = given.focused
        for entry in self._entries:
            entry.looked_at |= given.looked_at and entry.number == given.heard
        listener.heard = max(listener.heard, given.heard)
        if given.after is not None:
            listener.asked = given
            self._offer(listener)
        self._deck.events.emit(_Heard())

    async def share(self, notice: UserNotice, posted_here: bool) -> bool:
        """Returns whether its pane is being looked at on another machine."""
        entry = _Entry(self._next_number(), notice, _THIS_MACHINE if posted_here else "")
        self._entries = [*self._entries[1 - KEPT :], entry]
        self._save()
        # It asks each time, since a laptop that falls asleep cannot say that it no longer looks.
        asked = [one for one in self._listeners if notice.session in one.focused]
        for listener in asked:
            listener.send(asdict(LookQuery(entry.number, notice.session)))
        for listener in self._listeners:
            self._offer(listener)

        def all_have_heard() -> bool:
            return all(one.heard >= entry.number for one in asked if one in self._listeners)

        async with move_on_after(_LOOKING_SECONDS):
            await self._deck.events.until(all_have_heard, _Heard)
        return entry.looked_at

    def _offer(self, listener: _Listener) -> None:
        if (asked := listener.asked) is None or asked.after == self._latest:
            return
        after = asked.after or self._latest
        due = [one for one in self._entries if one.number > after and self._is_news(one)]
        due = [*{_subject(one.notice): one for one in due}.values()]
        if asked.url_key and (unposted := [one for one in due if not one.posted_by]):
            for entry in unposted:
                entry.posted_by = asked.url_key
            self._save()
        offers = [
            OfferedNotice(one.number, one.notice, one.posted_by == asked.url_key != "")
            for one in due
        ]
        listener.asked = None
        listener.send(asdict(NoticeBatch(self._latest, time.time(), offers)))

    def _is_news(self, entry: _Entry) -> bool:
        """Whether the notice still needs telling, because nobody has seen or answered it."""
        if entry.looked_at:
            return False
        if entry.notice.signal:
            signal = self._deck.part(Signals).get(entry.notice.signal)
            return bool(signal and not signal.decision)
        session = self._deck.sessions.open.get(entry.notice.session)
        return bool(session and session.unseen)

    def _next_number(self) -> int:
        """From the clock, so that numbers still rise if the data folder is replaced."""
        self._latest = max(self._latest + 1, int(time.time() * 1000))
        return self._latest

    def _erase(self, _erasure: Erasure) -> None:
        for entry in self._entries:
            entry.notice = _without_words(entry.notice)

    def _save(self) -> None:
        kept = [asdict(replace(one, notice=_without_words(one.notice))) for one in self._entries]
        self._deck.store.later(
            save_document, self._document, {"latest": self._latest, "kept": kept}
        )


def _subject(notice: UserNotice) -> str:
    """Of one session's turns, only the last is news."""
    return notice.signal or notice.session


def _without_words(notice: UserNotice) -> UserNotice:
    return replace(notice, title=notice.bare, body="")
