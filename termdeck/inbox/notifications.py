"""Tell the user, once, of each signal from a pane that nobody is looking at."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from termdeck.config.sections.notifications import NotificationSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.session import EndReason, State
from termdeck.core.signal import Signal, SignalKind, recorded_text
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message
from termdeck.deck.facts import Attention
from termdeck.deck.session import Session
from termdeck.deck.summaries import Summaries
from termdeck.deck.turn_events import TurnEnded
from termdeck.inbox.policy.enforcer import PolicyEnforcer
from termdeck.inbox.signals import Raised, Signals

_BODY_LIMIT = 500
_BACKLOG_LIMIT = 50
_RETRY_SECONDS = (30.0, 300.0, 1800.0)
_AFTERMATH_SECONDS = 1.5
"""Signals this close to the end of a turn or a program are the same event."""
_WORKER_SECONDS = 5.0
"""Long enough for a run to answer its worker's request, unless it is leaving that to the user."""
_TOPIC_LIMIT = 48
_TROUBLES = (SignalKind.FAILED, SignalKind.STALLED)
_NEWS = {
    SignalKind.APPROVAL: "needs approval",
    SignalKind.QUESTION: "has a question",
    SignalKind.COMPLETED: "has finished",
    SignalKind.FAILED: "has failed",
    SignalKind.PLAN_READY: "has a plan ready",
    SignalKind.REVIEW_DONE: "has finished its review",
    SignalKind.STALLED: "has stalled",
    SignalKind.EXITED: "has exited",
}


@dataclass(frozen=True)
class Notify:
    """Clients ring the bell and show a desktop notice. Title and body are each one masked line."""

    title: str
    body: str


@dataclass(frozen=True)
class UserNotice:
    session: str
    kind: str
    title: str
    body: str
    bare: str
    """The title for URLs that get no text, since `title` may quote a prompt."""
    signal: str = ""
    """Empty for the end of a turn."""

    @classmethod
    def of(
        cls, session: str, kind: str, title: str, body: str, bare: str = "", signal: str = ""
    ) -> "UserNotice":
        """With each text as one masked line."""
        title, bare = (one_line(recorded_text(one)) for one in (title, bare or title))
        return cls(session, kind, title, one_line(recorded_text(body), _BODY_LIMIT), bare, signal)


def _who(session: Session) -> str:
    """Its label, short enough to leave the news in sight, and led by its project."""
    if session.caption or session.record.named:
        return session.label
    label = one_line(session.topic, _TOPIC_LIMIT) + session.label.removeprefix(session.topic)
    return ": ".join(filter(None, (session.facts.project, label)))


class Notifications:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._enforcer = deck.part(PolicyEnforcer)
        self._unsent: list[tuple[str, str]] = []
        self._sending = False
        self.share: Callable[[UserNotice, bool], Awaitable[bool]] | None = None
        """Offers a notice to other machines, saying whether it goes to this one's URLs.

        Returns whether its pane is being looked at on one of them.
        """
        deck.events.listen(Raised, lambda raised: deck.events.spawn(self._consider(raised.signal)))
        deck.events.listen(
            TurnEnded, lambda ended: deck.events.spawn(self._consider_turn(ended.session))
        )

    def ring(self, notice: UserNotice) -> None:
        self._deck.events.emit(Notify(notice.title, notice.body))

    def post(self, notice: UserNotice) -> None:
        settings = self._deck.settings[NotificationSettings]
        if settings.urls and len(self._unsent) < _BACKLOG_LIMIT:
            words = (notice.title, notice.body) if settings.send_text else (notice.bare, "")
            self._unsent.append(words)
            if not self._sending:
                self._sending = True
                self._deck.events.spawn(self._send())

    async def _tell(self, notice: UserNotice) -> None:
        """Notify by every means, unless the session's pane is being looked at."""
        if self.is_looked_at(notice.session):
            return
        settings = self._deck.settings[NotificationSettings]
        is_wanted = notice.kind in settings.signals
        seen_afar = self.share and await self.share(notice, is_wanted and bool(settings.urls))
        if is_wanted and not seen_afar:
            self.ring(notice)
            self.post(notice)

    async def _consider(self, signal: Signal) -> None:
        await self._enforcer.ruled(signal)
        session = self._deck.sessions.open.get(signal.session)
        if session and session.guarded:
            await asyncio.sleep(_WORKER_SECONDS)
        if signal.session not in self._deck.sessions.records:  # It is a run's.
            title = f"{signal.caption or signal.session} {_NEWS[signal.kind]}"
            await self._tell(UserNotice.of("", signal.kind, title, signal.text, signal=signal.id))
        if session is None or signal.decision:
            return
        if signal.kind is SignalKind.EXITED:
            # Nobody needs to hear of a reboot from every session.
            lost = session.record.end_reason in (EndReason.LOST, None)
            if lost or self._is_already_told(session, signal):
                return
        await self._announce(session, signal.kind, signal.text, signal.id)

    async def _consider_turn(self, session: Session) -> None:
        if session.state is not State.IDLE or session.guarded or self.is_looked_at(session.id):
            return
        since = session.state_since
        await asyncio.sleep(_AFTERMATH_SECONDS)
        summary = await self._deck.part(Summaries).of(session)
        # With another turn under way, as from the queue, there is nothing to come back for yet.
        if session.state_since == since and session.unseen and not self._is_already_told(session):
            reply = summary.last_reply if summary else ""
            await self._announce(session, SignalKind.COMPLETED, reply)

    def _is_already_told(self, session: Session, besides: Signal | None = None) -> bool:
        """Whether the user knows of this end already, from another signal or their own denial."""
        since = session.state_since - _AFTERMATH_SECONDS
        return any(
            signal.session == session.id
            and signal is not besides
            and (signal.decided_at or signal.created_at) > since
            and (not signal.decision or (signal.decision, signal.decided_by) == ("denied", "user"))
            for signal in self._deck.part(Signals).recent()
        )

    async def _announce(
        self, session: Session, kind: SignalKind, text: str, signal: str = ""
    ) -> None:
        limited = kind in _TROUBLES and session.attention is Attention.LIMITED
        news = "has hit a usage limit" if limited else _NEWS[kind]
        title, bare = f"{_who(session)} {news}", f"{session.caption or session.name} {news}"
        await self._tell(UserNotice.of(session.id, kind, title, text, bare, signal))

    def is_looked_at(self, session_id: str) -> bool:
        tabs = self._deck.tabs
        return any(view.looking and tabs.focused(view) == session_id for view in tabs.attached)

    async def _send(self) -> None:
        """One child process at a time sends all the unsent notices, so a burst costs little."""
        from termdeck.inbox.notify_urls import send_notices

        try:
            while notices := self._unsent:
                self._unsent = []
                urls = self._deck.settings[NotificationSettings].urls
                for url, delivery in zip(urls, await send_notices(urls, notices), strict=True):
                    if delivery.problem:
                        self._deck.events.spawn(self._send_again(url, delivery.unsent))
                        failure = f"could not notify {delivery.target}: {delivery.problem}"
                        cure = "it will be tried again, and `termdeck notify test` checks the URL"
                        self._deck.events.emit(Message(f"{failure}; {cure}", error=True))
        finally:
            self._sending = False

    async def _send_again(self, url: str, notices: Sequence[tuple[str, str]]) -> None:
        """Whoever relies on a URL is away, and would not see the message that it failed."""
        from termdeck.inbox.notify_urls import send_notices

        for pause in _RETRY_SECONDS:
            await asyncio.sleep(pause)
            if url not in self._deck.settings[NotificationSettings].urls:
                return
            (delivery,) = await send_notices([url], notices)
            if not (notices := delivery.unsent):
                return
