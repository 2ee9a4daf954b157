"""A session's state as a shape and a word. Colour only repeats them."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from termdeck.core.session import EndReason, SessionRecord, State
from termdeck.core.text import age
from termdeck.deck.facts import Attention
from termdeck.deck.session import Session


class Badge(NamedTuple):
    urgency: int
    shape: str
    word: str
    role: str


WAITING = Badge(10, "▲", "waiting", "warning")
FAILED = Badge(9, "✗", "failed", "error")
LIMITED = Badge(8, "◷", "limited", "warning")
STALLED = Badge(7, "!", "stalled", "error")
INTERRUPTED = Badge(6, "‖", "interrupted", "warning")
FINISHED = Badge(5, "✓", "finished", "ok")
WORKING = Badge(3, "●", "working", "accent")
RUNNING = Badge(1, "▸", "running", "muted")
"""A program that is no agent may run all day, so it never counts as working."""
ASLEEP = Badge(0, "☾", "asleep", "muted")
OFFLINE = Badge(-1, "⊘", "offline", "muted")
"""Its machine is out of reach, so its state is not known."""
TROUBLES = (FAILED, LIMITED, STALLED, INTERRUPTED)
BY_ATTENTION = {
    Attention.WAITING: WAITING,
    Attention.FAILED: FAILED,
    Attention.LIMITED: LIMITED,
    Attention.STALLED: STALLED,
    Attention.INTERRUPTED: INTERRUPTED,
    Attention.FINISHED: FINISHED,
}
_BY_STATE = {
    # These two have an attention, unless a newer machine has sent one that is not known here.
    State.BLOCKED: WAITING,
    State.ERROR: FAILED,
    State.WORKING: WORKING,
    State.STARTING: Badge(2, "◌", "starting", "muted"),
    State.UNKNOWN: Badge(1, "?", "unknown", "muted"),
    State.IDLE: Badge(0, "○", "idle", "muted"),
}


def badge(session: Session) -> Badge:
    if session.offline:
        return OFFLINE
    if session.state is State.EXITED:
        return ended_badge(session.record)
    if attention := session.attention:
        return BY_ATTENTION[attention]
    if not session.is_agent and session.state in (State.WORKING, State.UNKNOWN):
        return RUNNING
    return ASLEEP if session.asleep else _BY_STATE[session.state]


def ended_badge(record: SessionRecord) -> Badge:
    if record.closed:
        return Badge(0, "·", "closed", "muted")
    if record.end_reason is EndReason.FAILED:
        return FAILED if record.failure else FAILED._replace(word=f"exit {record.exit_code}")
    word = "exit 0" if record.end_reason is EndReason.EXITED else str(record.end_reason)
    return Badge(0, "■", word, "muted")


def tally(sessions: Iterable[Session]) -> dict[Badge, int]:
    """Count the sessions that need attention or are working, by badge, the most urgent first."""
    counts: dict[Badge, int] = {}  # A Counter is slow to make, and each tab needs one a frame.
    for session in sessions:
        attention = session.attention
        found = BY_ATTENTION[attention] if attention else badge(session)
        if attention or found in (FAILED, WORKING):
            counts[found] = counts.get(found, 0) + 1
    return dict(sorted(counts.items(), reverse=True))


def rolled_up(sessions: Iterable[Session]) -> list[Badge]:
    """The badges of a tab or a project. Every trouble is among them, so a request hides none."""
    all_of_them = list(sessions)
    found = list(tally(all_of_them))
    shown = [one for one in found if one.urgency > FINISHED.urgency] or found[:1]
    return [*shown, OFFLINE] if any(one.offline for one in all_of_them) else shown


def since(moment: float) -> str:
    """In minutes at the finest, so that an idle screen is seldom redrawn."""
    seconds = time.time() - moment
    return age(seconds) if seconds >= 60 else "now"
