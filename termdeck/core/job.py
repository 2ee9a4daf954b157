"""One program that works unattended in a pane, such as a worker or a check, and how it ended."""

from dataclasses import field
from enum import StrEnum

from termdeck.core.dataclass import dataclass
from termdeck.core.spending import Spending


class Ending(StrEnum):
    REPORTED = "reported"
    TIMED_OUT = "timed-out"
    CANCELLED = "cancelled"
    CRASHED = "crashed"
    NO_REPORT = "no-report"


class Trouble(StrEnum):
    """Why a worker failed, when that says nothing about the step."""

    LIMIT = "limit"
    OUTAGE = "outage"
    """The provider's server failed, or could not be reached."""
    CREDIT = "credit"
    CAP = "cap"
    """It was ended because a cap on spending was reached."""
    UNTRUSTED = "untrusted"
    """It asked whether its folder is trusted, and the user has not said so."""
    CONTEXT = "context"
    LOGIN = "login"
    MISSING = "missing"
    INTERRUPTED = "interrupted"


WAITED_OUT = (Trouble.LIMIT, Trouble.OUTAGE)


@dataclass
class Job:
    """One program under the keeper. It is stored before it starts, so a restart finds it."""

    name: str = ""
    session: str = ""
    launch: int = 0
    offset: int = 0
    """Where its output begins in the session's log."""
    started_at: float = 0
    counted: Spending = field(default_factory=Spending)
    """How much of its spending the attempt and the run hold already."""


@dataclass
class Outcome(Spending):
    """How a worker or a reviewer ended. Its texts may hold control characters."""

    ending: Ending
    report: str = ""
    problem: str = ""
    trouble: Trouble | None = None
    resets_at: float = 0
    """When the usage limit that stopped it ends, or 0 if the agent did not say."""
    conversation: str = ""
    denied: list[str] = field(default_factory=list)
    """What it asked to do, and was refused. A shell command starts with `$ `."""
    decisions: list[str] = field(default_factory=list)
