"""What is remembered of layouts: the session of each pane, and what the user has accepted."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict, field

from termdeck.core.dataclass import dataclass
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.store.documents import load_document, save_document

_DOCUMENT = "saved-layouts"
_VERSIONS_KEPT = 20
"""Worktrees of one project may each have another version of a file."""


@dataclass
class Remembered:
    sessions: dict[str, str] = field(default_factory=dict)
    """By a pane's key."""
    typed: dict[str, int] = field(default_factory=dict)
    """By session: the launch of its shell that has had the layout's line."""
    commands: dict[str, str] = field(default_factory=dict)
    """By session: the command that a layout has started there."""
    accepted: dict[str, list[str]] = field(default_factory=dict)
    """By project: the codes of its repository's layouts that may run."""

    def runs_its_command(self, session: Session) -> bool:
        """Whether all that it runs is a layout's command, such as a server, that holds no work."""
        line = self.commands.get(session.id)
        if not line or session.is_agent or session.terminal.screen.alternate:
            return False
        program = session.facts.job.partition(" ")[0]
        return not session.is_shell or bool(session.ports or (program and program in line))

    def accept(self, project: str, code: str) -> None:
        others = [one for one in self.accepted.get(project, ()) if one != code]
        self.accepted[project] = [*others, code][-_VERSIONS_KEPT:]


class LayoutMemory:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._turn = asyncio.Lock()

    async def read(self) -> Remembered:
        return Remembered(**await self._deck.store.run(load_document, _DOCUMENT) or {})

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[Remembered]:
        """One caller at a time, so that two who bring a layout up at once start it once."""
        async with self._turn:
            memory = await self.read()
            yield memory
            known = self._deck.sessions.records
            memory.sessions = {key: id for key, id in memory.sessions.items() if id in known}
            memory.typed = {id: launch for id, launch in memory.typed.items() if id in known}
            memory.commands = {id: line for id, line in memory.commands.items() if id in known}
            self._deck.store.later(save_document, _DOCUMENT, asdict(memory))
