"""Where each session's agent keeps its logs, as its own process said.

That may not be where the session's environment says: a wrapper, or the shell that the agent was
typed into, can set `CLAUDE_CONFIG_DIR` and the like. It is stored, so it outlasts the process.
"""

from collections.abc import Mapping

from termdeck.core.session import LOG_HOMES, SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.notes import Notes
from termdeck.deck.session import Closed


class LogHomes:
    def __init__(self, deck: Deck) -> None:
        self._notes: Notes[list[dict[str, str]]] = Notes(deck, LOG_HOMES)
        self._started_at: dict[str, float] = {}
        deck.events.listen(Closed, lambda closed: self._started_at.pop(closed.session.id, None))

    def saw(self, session_id: str, home: Mapping[str, str], started_at: float) -> None:
        """`home` is that part of an agent's environment which says where logs are."""
        self._started_at[session_id] = started_at
        others = (one for one in self.all_of(session_id) if one != home)
        self._notes.set(session_id, [*others, dict(home)])

    def all_of(self, session_id: str) -> list[dict[str, str]]:
        """The latest is last. A shell may have run agents of several accounts."""
        return self._notes.get(session_id) or []

    def of(self, record: SessionRecord) -> Mapping[str, str]:
        return next(reversed(self.all_of(record.id)), record.env)

    def started_at(self, session_id: str) -> float:
        """When its agent's process began, or 0 if that has not been seen."""
        return self._started_at.get(session_id, 0)
