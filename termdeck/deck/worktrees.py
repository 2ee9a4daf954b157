"""Start a session in a new worktree."""

import asyncio
import shlex
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects
from termdeck.deck.reload import settings_for
from termdeck.deck.session import Session

# In the session's own pane, so that it can be watched, can ask, and outlives the server.
_SETUP_FIRST = """
printf 'Setting up: %s\\n' "$1"
sh -c "$1" || {
    printf '\\nSetup failed (exit %s). Enter starts the session anyway; Ctrl+C ends it. ' "$?"
    read -r _ || exit 1
}
shift
exec "$@"
"""
_SETUP_LOOK_SECONDS = 0.25


@dataclass(frozen=True)
class WorktreeOpened:
    """A new worktree has its first session, which may not have started yet."""

    session: Session
    env: Mapping[str, str]


async def await_setup(session: Session) -> None:
    """The setup's shell becomes the session's own program, and only its arguments show when."""
    from termdeck.deck.processes import arguments_of

    while (program := session.program) and _SETUP_FIRST in await asyncio.to_thread(
        arguments_of, program.pid
    ):
        await asyncio.sleep(_SETUP_LOOK_SECONDS)


class Setups(dict[str, str]):
    """By folder: the command that must run before the first program there."""

    def __init__(self, _deck: Deck) -> None:
        super().__init__()

    def before(self, command: Sequence[str], folder: str) -> list[str]:
        setup = self.get(folder, "")
        return ["/bin/sh", "-c", _SETUP_FIRST, "sh", setup, *command] if setup else list(command)


@asynccontextmanager
async def new_worktree(
    deck: Deck, env: Mapping[str, str], folder: str, name: str, carry: bool
) -> AsyncIterator[str]:
    """Gives the folder to start in. If no session comes of it, the worktree is taken back."""
    from termdeck.config.projects import project_settings
    from termdeck.store.projects import forget_worktree
    from termdeck.workspace.worktrees.making import undo_worktree
    from termdeck.workspace.worktrees.registry import add_worktree

    projects, settings = deck.part(Projects), await settings_for(deck, env)
    project = await projects.of_folder(folder)
    setup = (await asyncio.to_thread(project_settings, settings, project, env)).setup
    record, inside = await projects.blocking(
        lambda database: add_worktree(database, deck.paths, project, Path(folder), name, carry)
    )
    if setup:
        at_top = f"cd {shlex.quote(record.path)} || exit; " if str(inside) != record.path else ""
        deck.part(Setups)[str(inside)] = at_top + setup
    before = set(deck.sessions.records)
    try:
        await projects.of_folder(record.path)
        yield str(inside)
    finally:
        new = (one for id, one in deck.sessions.records.items() if id not in before)
        made = next((one for one in new if one.cwd == str(inside)), None)
        if made and (session := deck.sessions.open.get(made.id)):
            deck.events.emit(WorktreeOpened(session, env))
        if made is None:
            deck.part(Setups).pop(str(inside), None)
            await asyncio.to_thread(undo_worktree, Path(folder), record)
            deck.store.later(forget_worktree, record.path)
