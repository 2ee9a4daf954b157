"""A session's state as a shape and a word. Colour only repeats them."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from termdeck.core.session import EndReason, SessionRecord, State
from termdeck.core.text import age
from termdeck.deck.session import Session


class Badge(NamedTuple):
    urgency: int
    shape: str
    word: str
    role: str


WAITING = Badge(7, "▲", "waiting", "warning")
_BY_STATE = {
    State.BLOCKED: WAITING,
    State.ERROR: Badge(6, "✗", "error", "error"),
    State.WORKING: Badge(3, "●", "working", "accent"),
    State.STARTING: Badge(2, "◌", "starting", "muted"),
    State.UNKNOWN: Badge(1, "?", "unknown", "muted"),
    State.IDLE: Badge(0, "○", "idle", "muted"),
}
FINISHED = Badge(5, "✓", "finished", "ok")
INTERRUPTED = Badge(5, "‖", "interrupted", "warning")


def badge(session: Session) -> Badge:
    if session.state is State.EXITED:
        return ended_badge(session.record)
    if session.was_cut_off:
        return INTERRUPTED
    return FINISHED if session.unseen and session.state is State.IDLE else _BY_STATE[session.state]


def ended_badge(record: SessionRecord) -> Badge:
    if record.closed:
        return Badge(0, "·", "closed", "muted")
    if record.end_reason is EndReason.FAILED:
        return Badge(4, "✗", "failed" if record.failure else f"exit {record.exit_code}", "error")
    return Badge(
        0,
        "■",
        "exit 0" if record.end_reason is EndReason.EXITED else str(record.end_reason),
        "muted",
    )


def most_urgent(sessions: Iterable[Session]) -> Badge | None:
    """What a tab shows for its sessions; None when none has anything to say."""
    top = max(map(badge, sessions), default=None)
    return top if top and top.urgency >= _BY_STATE[State.WORKING].urgency else None


def since(moment: float) -> str:
    """In minutes at the finest, so that an idle screen is seldom redrawn."""
    seconds = time.time() - moment
    return age(seconds) if seconds >= 60 else "now"
