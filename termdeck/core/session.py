"""What is stored about a session."""

from collections.abc import Mapping
from dataclasses import asdict, field, replace
from enum import StrEnum

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError

HELPER_NAME = "termdeck"
"""The `$0` of each shell line that termdeck runs for the user, so that the next server can tell.

The pane of such a line goes when it succeeds.
"""
HELPER_SHELL = ["/bin/sh", "-c", 'exec "$@"', HELPER_NAME]
"""That line for a program of termdeck's own choosing, which is also left out of the history."""
NO_FALLBACK = "none"

_SAME_LIMIT_SECONDS = 600
"""An agent may retry for minutes before it reports that its limit is still there."""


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


@dataclass(frozen=True)
class Image:
    """The container image that a session's programs run in."""

    name: str
    with_key: bool = False
    """The user chose to pass their model's API key in."""


@dataclass(frozen=True)
class TypedAgent:
    """An agent that the user started by typing its command into a shell."""

    agent: str
    command: list[str]
    cwd: str
    env: dict[str, str]
    conversation: str | None


@dataclass(frozen=True)
class UsageLimit:
    """The limit that has stopped an agent's conversation."""

    agent: str
    conversation: str | None
    met_at: float
    resets_at: float | None
    go_on: bool | None = None
    """Whether the user wants it told to go on at the reset. None leaves that to the setting."""
    tries: int = 0
    """How often in a row it was told to go on, and met the limit again."""
    told_at: float = 0
    """When it was told to go on, if it has been since it met the limit."""
    waited_in: int = 0
    """The launch in which the agent said that it will go on by itself."""

    @property
    def spent_until(self) -> float:
        """Until when no work should go to this agent. A stated time may be wrong, or missing."""
        return max(self.resets_at or self.met_at + 3600, self.met_at + _SAME_LIMIT_SECONDS)

    def lasts(self, now: float) -> bool:
        """Whether a limit that is met now is still this one."""
        return not self.told_at or now - self.told_at < _SAME_LIMIT_SECONDS


@dataclass(frozen=True)
class HandedFrom:
    """Whose work a session has taken over."""

    session: str
    agent: str
    transcript: str
    """The id of that session's transcript; empty if it had none."""
    folder: str
    """Where the copy of that transcript lies, for the new agent to read."""
    unattended: bool = False
    """It is called off if the first agent stops waiting for its limit before the work moves."""
    edited: bool = False
    """The user wrote or changed the brief."""
    spent_until: float = 0
    """Until when the first agent counts as limited."""
    done_at: float = 0
    """When the work moved. Until then the new agent is starting."""
    successor: str = ""
    """The id of the transcript in which the work went on, once that is known."""


@dataclass
class SessionRecord:
    """Replace a list or a dict here, and never change it: the store's thread may be reading it."""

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
    asleep: bool = False
    """Its agent's process was ended while idle, and is started again when it is needed."""
    worker: bool = False
    """A plan ran its workers and checks in it. Its run has the record of those."""
    project: str = ""
    """The id of the project that it started in; empty until that is known."""
    image: Image | None = None
    container_removal: list[str] = field(default_factory=list)
    """The command that removes its program's container, which may outlive the server."""
    typed_agent: TypedAgent | None = None
    """The agent in this shell, or the one that a shutdown stopped there."""
    log_homes: list[dict[str, str]] = field(default_factory=list)
    """For each agent that has run here, the variables that say where it logs. The latest is last.

    They come from the agent's process: a wrapper or a shell can set them otherwise than `env` does.
    """
    used_conversation: str | None = None
    """The last conversation that had a turn here, and so can be resumed."""
    fork_parent: str | None = None
    fork_conversation: str | None = None
    """The conversation that it was forked from, and the copy. Its first turn clears both."""
    pid: int | None = None
    """That of its last program, which may outlive its terminal when the keeper dies."""
    cut_off_conversation: str | None = None
    """The conversation in which a shutdown cut a turn short, until the next turn."""
    last_state: State | None = None
    last_state_since: float | None = None
    """So that the next server knows how long a kept program has been in its state."""
    topic: str = ""
    """Its agent's title or first prompt, as last seen."""
    task: str = ""
    """The start of the latest prompt."""
    limit: UsageLimit | None = None
    handed_from: HandedFrom | None = None
    fallback_agent: str = ""
    """Who takes over at a limit. Empty leaves that to the setting, which `NO_FALLBACK` does not."""

    @property
    def is_helper(self) -> bool:
        return self.command[: len(HELPER_SHELL)] == HELPER_SHELL

    @property
    def is_history(self) -> bool:
        """It is closed, and was the user's own, so it is offered to be opened again."""
        return self.closed and not (self.worker or self.is_helper)

    @property
    def label(self) -> str:
        """What to call it on screen once it is closed. An open one has `Session.label`."""
        return self.name if self.named else self.topic or self.name

    @property
    def log_home(self) -> Mapping[str, str]:
        """The environment in which to look for its agent's log."""
        return self.log_homes[-1] if self.log_homes else self.env

    def check_started(self) -> None:
        """Raises the reason why its program could not start, if there is one."""
        if self.failure:
            raise TermdeckError(self.failure)

    def with_typed_agent(self) -> "SessionRecord":
        """The record that it would have if termdeck had started its typed agent."""
        return replace(self, **asdict(self.typed_agent)) if self.typed_agent else self
