"""Commands that the user has allowed for the rest of a conversation."""

import re
import shlex
from dataclasses import asdict

from termdeck.agents.logs.fields import string
from termdeck.core.dataclass import dataclass
from termdeck.core.shell import UnreadableCommand, simple_commands
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.guardrails.commands import is_granted

_CHECKERS = (
    "ruff|mypy|pyright|flake8|pylint|black|isort|eslint|prettier|tsc|jest|vitest|pytest|tox|"
    "rspec|rubocop|phpunit|shellcheck|gofmt"
)
_WITH_ANY_ARGUMENTS = re.compile(
    rf"(?:(?:python[\d.]* -m|(?:uv|poetry|pdm) run|bundle exec) )?(?:{_CHECKERS})"
    r"|(?:npm|pnpm|yarn|bun) run [\w:-]+"
    r"|(?:cargo|go|dotnet|mix|deno) (?:build|check|clippy|fmt|format|lint|test|vet)"
    r"|git (?:status|log|diff|show|blame|add)|alembic (?:upgrade|revision|current|history)"
    r"|ls|cat|head|tail|wc|grep|mkdir"
)
"""Further arguments do not turn these into another kind of action, as they would `git push`."""
_LONGEST_START = 3


@dataclass(frozen=True)
class Allowance:
    command: str
    folder: str
    open_ended: bool

    @classmethod
    def offered_for(cls, command: str, folder: str) -> "Allowance":
        try:
            words = simple_commands(command)[0]
        except (UnreadableCommand, IndexError):
            words = ()
        for length in range(1, _LONGEST_START + 1):
            wide = cls(shlex.join(words[:length]), folder, True)
            if _WITH_ANY_ARGUMENTS.fullmatch(wide.command) and wide.covers(command, folder):
                return wide
        return cls(command.strip(), folder, False)

    def covers(self, command: str, folder: str) -> bool:
        if self.open_ended:
            return folder == self.folder and is_granted(command, [f"{self.command}*"])
        return (command.strip(), folder) == (self.command, self.folder)

    def __str__(self) -> str:
        what = f"Commands that start with `{self.command}`" if self.open_ended else "This command"
        return f"{what}, for the rest of this conversation"


class Allowances:
    """A conversation's allowances. They are in its log, so they last through a resume."""

    def __init__(self, conversation: RalphConversation) -> None:
        self._conversation = conversation

    def cover(self, command: str, folder: str) -> bool:
        return any(
            Allowance(
                string(one.get("command")), string(one.get("folder")), one.get("open_ended") is True
            ).covers(command, folder)
            for one in self._conversation.records("allowance")
        )

    def add(self, allowance: Allowance) -> None:
        self._conversation.journal.append("allowance", **asdict(allowance))
