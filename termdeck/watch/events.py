"""What the watch tells the layers above it. The events of turns are in `deck/turn_events.py`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AnsweredLate:
    """The user has answered questions whose turn is over, so `text` must go as the next prompt."""

    session_id: str
    text: str
