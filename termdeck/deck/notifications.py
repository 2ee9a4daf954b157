"""Tell the user, once, of each signal from a pane that nobody is looking at."""

from dataclasses import dataclass

from termdeck.config.sections.notifications import NotificationSettings
from termdeck.core.signal import Signal, SignalKind
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message
from termdeck.deck.policy.enforcer import Enforcer
from termdeck.deck.session import Session
from termdeck.deck.signals import Raised

_BODY_LIMIT = 500
_BACKLOG_LIMIT = 50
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
    """Clients ring the bell and show a desktop notice. Title and body are each one safe line."""

    session: Session
    title: str
    body: str


class Notifications:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._enforcer = deck.part(Enforcer)
        self._unsent: list[tuple[str, str]] = []
        self._sending = False
        deck.events.listen(Raised, lambda raised: deck.events.spawn(self._consider(raised.signal)))

    def tell(self, session: Session, title: str, body: str) -> None:
        """Notify by every means, unless the session's pane is being looked at."""
        deck, tabs = self._deck, self._deck.tabs
        if any(view.looking and tabs.focused(view) == session.id for view in tabs.attached):
            return
        title, body = one_line(title), one_line(body, _BODY_LIMIT)
        deck.events.emit(Notify(session, title, body))
        settings = deck.settings[NotificationSettings]
        if settings.urls and len(self._unsent) < _BACKLOG_LIMIT:
            self._unsent.append((title, body if settings.send_text else ""))
            if not self._sending:
                self._sending = True
                deck.events.spawn(self._send())

    async def _consider(self, signal: Signal) -> None:
        await self._enforcer.ruled(signal)
        session = self._deck.sessions.open.get(signal.session)
        wanted = signal.kind in self._deck.settings[NotificationSettings].signals
        if session and wanted and not signal.decision:
            self.tell(session, f"{session.name} {_NEWS[signal.kind]}", signal.text)

    async def _send(self) -> None:
        """One process at a time takes all that has gathered, so a burst costs little."""
        from termdeck.deck.notify_urls import send_notices

        try:
            while notices := self._unsent:
                self._unsent = []
                urls = self._deck.settings[NotificationSettings].urls
                for delivery in await send_notices(urls, notices):
                    if delivery.problem:
                        failure = f"could not notify {delivery.target}: {delivery.problem}"
                        cure = "`termdeck notify test` tries again"
                        self._deck.events.emit(Message(f"{failure}; {cure}", error=True))
        finally:
            self._sending = False
