"""What a `Dialect` does. An agent's `headless.py` provides one as `DIALECT`."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, field
from pathlib import Path
from typing import Literal

from termdeck.agents.logs.fields import Json
from termdeck.core.conversation import ToolCall, Usage
from termdeck.core.dataclass import dataclass

RIGHTS_VARIABLE = "TERMDECK_WORKER_RIGHTS"

SANDBOX_SIGN = re.compile(
    "Read-only file system|Operation not permitted|Could not resolve host|in name resolution"
)
"""What a program says when a sandbox keeps it from a file or from the network."""

WhyNot = Callable[[str, str], str]
"""From a command and its folder to the reason why it may not run, or ""."""


@dataclass(frozen=True)
class WorkerRights:
    """What a worker may do without asking. `agents.guard` adds the ordinary commands."""

    mode: Literal["read-only", "edits", "full"]
    folder: str
    """The hand-off folder, which lies outside its workspace."""
    commands: Sequence[str] = ()
    """Shell commands. A last `*` takes any arguments."""
    headless: bool = True
    checks: Sequence[str] = ()
    """It may run these as they are written, and their programs with any arguments."""
    forbidden: Sequence[str] = ()
    """Commands that the user's policy denies or asks about, however ordinary they are."""
    policies: Sequence[Sequence[Json]] = ()
    """The policy's rules about files and tools, as an ordered list for each agent binding it."""
    workspace: str = ""
    repository: str = ""
    """The git folder that its workspace shares with the user's checkout."""
    contained: bool = False
    budget_usd: float = 0
    """What is left under the caps; 0 when there is none."""

    @property
    def any_command(self) -> bool:
        """A container is a sandbox, so a worker may run anything inside it."""
        return self.mode == "full" or (self.contained and self.mode == "edits")

    @property
    def patterns(self) -> list[str]:
        """The commands for an agent's own rules, where a check's `*` would match any text."""
        return [*(check for check in self.checks if "*" not in check), *self.commands]

    def variables(self) -> dict[str, str]:
        return {RIGHTS_VARIABLE: json.dumps(asdict(self))}

    @classmethod
    def given_in(cls, env: Mapping[str, str]) -> "WorkerRights | None":
        return cls(**json.loads(env[RIGHTS_VARIABLE])) if RIGHTS_VARIABLE in env else None


@dataclass(frozen=True)
class Grant:
    arguments: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    conversation: str | None = None
    """The id that the arguments choose, for an agent that would name its own only at the end."""


@dataclass
class HeadlessResult:
    """What an agent's JSON has said so far."""

    finished: bool = False
    """Its turn has ended, with or without an error."""
    text: str = ""
    error: str = ""
    retrying: str = ""
    """The error of a request that it keeps trying by itself."""
    resets_at: float = 0
    """When its limit ends, or when it will next try."""
    conversation: str = ""
    model: str = ""
    usage: Usage = field(default_factory=Usage)
    responses: set[str] = field(default_factory=set)
    """The ids of the responses that `usage` counts, since an agent may print one several times."""
    calls: dict[str, Json] = field(default_factory=dict)
    """By id, the arguments of each call under way, where its result will not repeat them."""
    denied: list[str] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return self.usage.tokens

    @property
    def cost_usd(self) -> float:
        return self.usage.cost_usd or 0

    def deny(self, name: str, arguments: Json) -> str:
        """Note a refused call. Returns what a person should see of it."""
        command = arguments.get("command")
        self.denied.append(f"$ {command}" if command else tool_line(name, arguments)[2:])
        return f"denied: {self.denied[-1]}"


class Dialect:
    sandboxed = False
    """Its own sandbox decides what runs, so whatever it asks for is outside that."""
    advice = ""
    """What a worker in that sandbox has to know."""
    driver = ""
    """A module that runs in front of the agent, if that wants more on stdin than a prompt."""
    files: Sequence[Path] = ()
    """What its grant needs. For a container, they are copied into the hand-off folder."""

    def grant(self, access: WorkerRights, env: Mapping[str, str]) -> Grant:
        """Headless, this follows the profile's `headless` arguments, and sets the mode itself.

        With a screen, it adds to the profile's permission mode. `env` is the worker's.
        """
        raise NotImplementedError

    def read(self, event: Json, result: HeadlessResult) -> str:
        """Take one line of output into `result`. Returns what a person should see of it."""
        raise NotImplementedError

    def answer(self, request: Json, why_not: WhyNot) -> Json:
        """Answer the agent's question about a command, if its grant has it ask `guard.hook`."""
        raise NotImplementedError

    def blocked(self, call: ToolCall) -> str:
        """The entry for `denied`, if this call in its log was stopped by its sandbox. Or ""."""
        return ""

    def needs_trust(self, project: Path, env: Mapping[str, str], headless: bool) -> bool:
        """Whether working there takes a trust that the user has not given the agent. It blocks."""
        return False


def tool_line(name: str, arguments: Json) -> str:
    subjects = ("command", "file_path", "filePath", "path", "pattern", "url", "description")
    subject = next((arguments[key] for key in subjects if arguments.get(key)), "")
    return f"→ {name} {subject}".rstrip()
