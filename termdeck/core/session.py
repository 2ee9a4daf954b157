"""What is stored about a session."""

from dataclasses import dataclass, field
from enum import StrEnum


class State(StrEnum):
    STARTING = "starting"
    WORKING = "working"
    BLOCKED = "blocked"
    IDLE = "idle"
    ERROR = "error"
    UNKNOWN = "unknown"
    EXITED = "exited"


class EndReason(StrEnum):
    EXITED = "exited"
    FAILED = "failed"
    CANCELLED = "cancelled"
    TIMED_OUT = "timed-out"
    LOST = "lost"


LOG_HOMES = "log-homes"
"""The kind of a session's note that says where its agents have kept their logs."""


@dataclass
class SessionRecord:
    id: str
    name: str
    agent: str
    cwd: str
    """The folder it started in; for a shell, the one it was last seen in."""
    created_at: float
    columns: int
    lines: int
    named: bool = False
    """The user chose the name, so the program's titles do not replace it on screen."""
    command: list[str] = field(default_factory=list)
    """The command that the user gave, if any. The profile adds to it at each launch."""
    model: str | None = None
    permission: str | None = None
    env: dict[str, str] = field(default_factory=dict)
    """The variables that are safe to write down. The keeper has the whole environment."""
    conversation: str | None = None
    launches: int = 0
    ended_at: float | None = None
    exit_code: int | None = None
    end_reason: EndReason | None = None
    failure: str = ""
    """Why it could not start, and what to do."""
    interrupted: bool = False
    """Its program ended without the user asking, as at a shutdown."""
    closed: bool = False
    worker: bool = False
    """A plan ran its workers and checks in it. Its run has the record of those."""
    project: str = ""
    """The id of the project that it started in; empty until that is known."""
