"""Start a session in a new worktree."""

import asyncio
import shlex
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects
from termdeck.deck.reload import settings_for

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
        made = (one for id, one in deck.sessions.records.items() if id not in before)
        if not any(one.cwd == str(inside) for one in made):
            deck.part(Setups).pop(str(inside), None)
            await asyncio.to_thread(undo_worktree, Path(folder), record)
            deck.store.later(forget_worktree, record.path)
