"""What each column of the overview shows of an agent, and how it sorts."""

from collections.abc import Callable
from typing import Any, NamedTuple

from termdeck.core.dataclass import dataclass
from termdeck.core.session import State
from termdeck.core.signal import Signal
from termdeck.core.text import one_line
from termdeck.deck.session import Session
from termdeck.plans.comparison.candidates import Candidate
from termdeck.turns.usage import Figures
from termdeck.ui import session_spans as who
from termdeck.ui.badges import badge, since
from termdeck.ui.gauge_spans import context_use
from termdeck.ui.text.spans import Line

_CHECKS = {
    "passed": ("ok", "✓ {}passed"),
    "failed": ("error", "✗ {}failed"),
    "running": ("accent", "◌ {}running"),
    "none": ("muted", "no check"),
    "": ("muted", "unchecked"),
}
_SAME_START = 20
"""A label that begins as the task does is that task, cut short."""


class AgentRow(NamedTuple):
    session: Session
    request: Signal | None
    """The one that has waited longest."""
    figures: Figures
    candidate: Candidate | None


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    cell: Callable[[AgentRow, int], Line]
    """Takes the room that there is. What it gives is clipped anyway."""
    widest: int = 0
    """0 for one that shares whatever room the others leave."""
    order: Callable[[AgentRow], Any] | None = None
    """The key to sort by. The most important row has the smallest key."""
    to_the_right: bool = False


def urgency(row: AgentRow) -> tuple[int, float]:
    """Among equals the longest wait comes first, but of those at rest the latest."""
    session, rank = row.session, badge(row.session).urgency
    began = row.request.created_at if row.request else session.state_since
    return -rank, began if rank else -began


def check_result(candidate: Candidate | None, subject: str = "check ") -> Line:
    """`✗ check failed`. Under a heading it needs no subject."""
    if candidate is None:
        return []
    role, words = _CHECKS[candidate.check]
    return [(role, words.format(subject))]


def cost(figures: Figures) -> Line:
    return [("text", figures.cost_text)] if figures.cost_text else []


def _task(row: AgentRow, room: int) -> Line:
    session = row.session
    label = who.label(session, room, "strong" if session.attention else "text", marked=False)
    is_label = session.facts.task.startswith(session.topic[:_SAME_START])
    return who.joined(label, [] if is_label else who.task(session, "muted"), joint=" › ")


def _now(row: AgentRow, _room: int) -> Line:
    session, request = row.session, row.request
    if session.offline:
        return who.activity(session)
    if request:
        text = one_line(who.request_text(session, request))
        return [("warning", f"$ {text}" if request.command else text)]
    resets = [("warning", who.reset_time(session.resets_at))] if session.resets_at else []
    ended = [(badge(session).role, badge(session).word)] if session.state is State.EXITED else []
    return (
        who.joined(who.ports(session), resets, who.at_reset(session), who.activity(session))
        or ended
    )


def _queue(row: AgentRow, _room: int) -> Line:
    return [("accent", str(row.session.facts.queued))] if row.session.facts.queued else []


def _project_and_now(row: AgentRow, room: int) -> Line:
    return who.joined(who.project(row.session), _now(row, room))


STATE = Column("STATE", lambda row, _: who.state(row.session, timed=False), 13, urgency)
SHAPE = Column("", lambda row, _: who.shape(row.session), 1, urgency)
PROJECT = Column(
    "PROJECT",
    lambda row, _: who.project(row.session),
    20,
    lambda row: row.session.facts.project.lower(),
)
BRANCH = Column(
    "BRANCH", lambda row, _: who.branch(row.session), 16, lambda row: row.session.facts.branch
)
AGENT = Column(
    "AGENT",
    lambda row, _: [] if row.session.caption else [("muted", row.session.profile.name)],
    8,
    lambda row: row.session.profile.name,
)
TASK = Column("TASK", _task, order=lambda row: row.session.topic.lower())
NOW = Column("NOW", _now)
PROJECT_AND_NOW = Column("NOW", _project_and_now)
LINES = Column(
    "LINES",
    lambda row, _: who.changes(row.session),
    11,
    lambda row: -row.session.facts.added - row.session.facts.removed,
    to_the_right=True,
)
QUEUE = Column("QUEUE", _queue, 6, lambda row: -row.session.facts.queued, to_the_right=True)
QUEUED = Column("QUEUE", lambda row, _: who.queued(row.session), 10, QUEUE.order, to_the_right=True)
CHECK = Column("CHECK", lambda row, _: check_result(row.candidate, ""), 9)
AGE = Column(
    "AGE",
    lambda row, _: [("muted", since(row.session.state_since))],
    4,
    lambda row: -row.session.state_since,
    to_the_right=True,
)
COST = Column(
    "COST",
    lambda row, _: cost(row.figures),
    10,
    lambda row: -(row.figures.cost_usd or 0),
    to_the_right=True,
)
CONTEXT = Column(
    "CTX",
    lambda row, _: context_use(row.figures.context),
    5,
    lambda row: (-(row.figures.context.percent or 0), -row.figures.context.tokens),
    to_the_right=True,
)
BLANK = Column("", lambda row, _: [], 1)

SORTED_BY = (STATE, PROJECT, AGE, COST, LINES, QUEUE, TASK, AGENT, BRANCH, CONTEXT)
"""In the order in which a key steps through them."""
