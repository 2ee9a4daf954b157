"""What the watch tells the layers above it. The events of turns are in `deck/turn_events.py`."""

from termdeck.core.dataclass import dataclass
from termdeck.deck.session import Session


@dataclass(frozen=True)
class AnsweredLate:
    """The user has answered questions whose turn is over, so `text` must go as the next prompt."""

    session_id: str
    text: str


@dataclass(frozen=True)
class LimitChanged:
    """The session's `Facts.limited` or `Facts.resets_at` is new, maybe only to this server."""

    session: Session
