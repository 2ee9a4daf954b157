"""One request that has been let in, and the commands that it may run."""

import os
from collections.abc import Callable
from dataclasses import field
from typing import Any

from termdeck.commands.context import Context
from termdeck.commands.dispatch import run_command
from termdeck.commands.registry import Registry
from termdeck.core.dataclass import dataclass
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.restore.login import LoginEnvironment

UUID_TAIL = "-0000-4000-8000-000000000000"
"""RalphTerm's clients expect a UUID, whose first group is as long as a session's id."""

_STARTS_PROGRAMS = (
    "new",
    "resume",
    "handoff",
    "plan run",
    "plan resume",
    "plan retry",
    "plan skip",
)


@dataclass
class HttpCaller:
    deck: Deck
    registry: Registry
    folder: str
    check_may_change: Callable[[], None]
    """Asked each time, since a WebSocket outlasts a change of the settings."""
    arguments: dict[str, Any]
    """From the path, and from the query or the body. They have been checked."""
    progress: Callable[[Any], None] = field(default=lambda _: None)

    @property
    def record(self) -> SessionRecord:
        return self.deck.sessions.record(self.arguments["session"])

    def path(self, written: str | None) -> str:
        return os.path.normpath(os.path.join(self.folder, os.path.expanduser(written or ".")))

    async def run(self, command_name: str, /, **arguments: object) -> Any:
        command, deck = self.registry[command_name], self.deck
        if command.changes:
            self.check_may_change()
        starts = command_name in _STARTS_PROGRAMS
        env = await deck.part(LoginEnvironment).get() if starts else os.environ
        context = Context(
            deck.paths, self.folder, env, deck, only_here=True, progress=self.progress
        )
        return await run_command(command, context, arguments)
