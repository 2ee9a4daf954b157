"""The `Dialect` protocol. An agent's `headless.py` provides one as `DIALECT`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from termdeck.agents.logs.fields import Json


@dataclass(frozen=True)
class WorkerRights:
    """What a worker may do without asking."""

    mode: Literal["read-only", "edits", "full"]
    folder: str
    """The hand-off folder, which lies outside its workspace."""
    commands: Sequence[str] = ()
    """Shell commands. A last `*` takes any arguments."""
    headless: bool = True


@dataclass(frozen=True)
class Grant:
    arguments: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass
class HeadlessResult:
    """What an agent's JSON has said so far."""

    finished: bool = False
    """Its turn has ended, with or without an error."""
    text: str = ""
    error: str = ""
    conversation: str = ""
    tokens: int = 0
    cost_usd: float = 0
    denied: list[str] = field(default_factory=list)


class Dialect(Protocol):
    def grant(self, access: WorkerRights) -> Grant:
        """Headless, this follows the profile's `headless` arguments, and sets the mode itself.

        With a screen, it adds to the profile's permission mode.
        """

    def read(self, event: Json, result: HeadlessResult) -> str:
        """Take one line of output into `result`. Returns what a person should see of it."""


def tool_line(name: str, arguments: Json) -> str:
    subjects = ("command", "file_path", "filePath", "path", "pattern", "url", "description")
    subject = next((arguments[key] for key in subjects if arguments.get(key)), "")
    return f"→ {name} {subject}".rstrip()
