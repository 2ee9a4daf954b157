"""A turn: all that an agent does for one prompt, with its requests and its subagents' work."""

from enum import StrEnum

from termdeck.core.dataclass import dataclass
from termdeck.deck.session import Session

_SIGNALLED = 128
"""Exit statuses above this stand for signals."""


class TurnOutcome(StrEnum):
    FINISHED = "finished"
    INTERRUPTED = "interrupted"
    """By a key, or by a denial that the agent took as the end of its turn."""
    FAILED = "failed"
    ABANDONED = "abandoned"
    """The agent was closed or restarted first, or it crashed."""
    LOST = "lost"
    """The agent went as it does in a shutdown, after which everything goes on where it was."""


def outcome_at_exit(session: Session) -> TurnOutcome:
    """For a turn whose agent has just ended. One that was typed into a shell leaves no status."""
    record = session.record
    crashed = 0 < (record.exit_code or 0) < _SIGNALLED
    for_good = session.program is None and (crashed or not record.interrupted)
    return TurnOutcome.ABANDONED if for_good else TurnOutcome.LOST


@dataclass(frozen=True)
class TurnStarted:
    """It comes before the session's state changes. A turn that outlives a server starts once."""

    session: Session


@dataclass(frozen=True)
class TurnEnded:
    """It comes after the state has changed: to `idle`, `error`, `exited` or `unknown`."""

    session: Session
    outcome: TurnOutcome
    began_at: float = 0
    interrupted_at: float = 0
    """When the key that interrupted it was pressed, if that is known."""
    denied_at: float = 0
    """When a call was last denied, by the agent's log. That may have been in an earlier turn."""
