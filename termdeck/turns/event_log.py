"""What happens to the sessions, as JSON for scripts: `termdeck events` and the API's stream."""

import time
from collections import deque
from dataclasses import asdict
from typing import Any

from termdeck.core.dataclass import dataclass
from termdeck.core.erasure import Erasure
from termdeck.core.signal import Signal
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, Ended, Started, StateChanged
from termdeck.inbox.signals import Raised, Resolved

RECENT_LIMIT = 500


@dataclass(frozen=True)
class Logged:
    event: dict[str, Any]


class EventLog:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.recent: deque[dict[str, Any]] = deque(maxlen=RECENT_LIMIT)
        listen = deck.events.listen
        listen(Started, self._started)
        listen(StateChanged, self._changed)
        listen(Ended, self._ended)
        listen(Closed, lambda closed: self._about(closed.session, "closed"))
        listen(Raised, lambda raised: self._signal("signal", raised.signal))
        listen(Resolved, lambda done: self._signal("resolved", done.signal))
        listen(Erasure, self._erase)

    def add(self, kind: str, **fields: object) -> None:
        self.recent.append({"type": kind, "time": time.time(), **fields})
        self._deck.events.emit(Logged(self.recent[-1]))

    def _about(self, session: Session, kind: str, **fields: object) -> None:
        self.add(kind, session=session.id, name=session.name, **fields)

    def _started(self, started: Started) -> None:
        if not started.kept:
            kind = "started" if started.session.held_input is None else "woken"
            self._about(started.session, kind, agent=started.session.profile.name)

    def _changed(self, changed: StateChanged) -> None:
        self._about(changed.session, "state", state=changed.session.state, before=changed.before)

    def _ended(self, ended: Ended) -> None:
        session, record = ended.session, ended.session.record
        if session.asleep:
            self._about(session, "asleep")
        else:
            self._about(session, "exit", exit_code=record.exit_code, end_reason=record.end_reason)

    def _signal(self, kind: str, signal: Signal) -> None:
        record = self._deck.sessions.records.get(signal.session)
        name = record.name if record else ""
        self.add(kind, session=signal.session, name=name, signal=asdict(signal.for_the_record()))

    def _erase(self, erasure: Erasure) -> None:
        for event in self.recent:
            if (said := event.get("signal")) and erasure.covers(
                said["session"], said["created_at"]
            ):
                event["signal"] = asdict(Signal(**said).without_words())
