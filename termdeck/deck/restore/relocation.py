"""Where a conversation goes on when its folder is gone, and how its agent is told."""

import asyncio
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.agents.launch import Launch
from termdeck.agents.profile import Profile
from termdeck.core.errors import TermdeckError
from termdeck.core.project import Project, project_holding
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message
from termdeck.deck.projects import Projects


async def surviving_folder(deck: Deck, folder: str) -> str | None:
    """`folder`; or, if that is gone, the same place in its project's checkout, or else its top."""
    if await asyncio.to_thread(os.path.isdir, folder):
        return folder
    projects = deck.part(Projects)
    await projects.settled()
    return await asyncio.to_thread(_in_checkout, list(projects.known.values()), folder)


async def folder_instead(deck: Deck, folder: str, name: str, command: str) -> str:
    """Like `surviving_folder`, and the user is told. `command` is the one that takes `--cwd`."""
    found = await surviving_folder(deck, folder)
    gone = f"the folder {folder or 'of this conversation'} is gone"
    if found is None:
        raise TermdeckError(f"{gone}; `{command} --cwd DIR` goes on in another")
    if found != folder:
        deck.events.emit(Message(f"{name} goes on in {found}, since {gone}"))
    return found


def _in_checkout(projects: Iterable[Project], folder: str) -> str | None:
    from termdeck.workspace.root import holds_home

    if not os.path.isabs(folder):
        return None
    gone = Path(os.path.realpath(folder))
    project = project_holding(projects, str(gone))
    for up in (gone, *gone.parents):
        if os.path.isdir(up):
            # A folder that only happens to lie above it, such as the home, is no place to work in.
            if os.path.exists(up / ".git") and not holds_home(up):
                return str(up)
        elif project and str(up) in project.workspaces:
            places = (Path(project.folder, gone.relative_to(up)), Path(project.folder))
            if found := next(filter(os.path.isdir, places), None):
                return str(found)
    return None


async def relocate_for(
    profile: Profile, launch: Launch, folder: str, env: Mapping[str, str]
) -> None:
    """Tell an agent that would go back to the conversation's old folder of the new one."""
    from termdeck.agents.find_program import locate
    from termdeck.agents.logs.formats import log_format

    def relocate(conversation: str) -> None:
        program, whole = profile.command, dict(env)
        with suppress(TermdeckError):  # It may exist only in a container, and may not be needed.
            found = locate(program[0], profile, folder, env)
            program[0], whole["PATH"] = found.program, found.search_path or env.get("PATH", "")
        log_format(profile.log_format).relocate(conversation, folder, program, whole)

    conversation = launch.resume or (launch.fork if profile.tied_to_folder else None)
    if conversation and profile.log_format:
        await asyncio.to_thread(relocate, conversation)
