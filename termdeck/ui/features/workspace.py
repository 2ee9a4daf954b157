"""The keys that open the files and git of the focused pane's workspace."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import cast

from termdeck.core.discovery import resolve
from termdeck.turns.checkpoints.service import TurnCheckpoints
from termdeck.ui.client import Client
from termdeck.ui.feature import Action, Feature
from termdeck.ui.view import View


async def _root(client: Client) -> Path:
    from termdeck.workspace.root import workspace_root

    session, deck = client.session, client.deck
    folder = client.context.cwd
    if session and session.is_agent:
        folder = deck.part(TurnCheckpoints).folder(session)
    elif session:
        from termdeck.deck.foreground import current_folder

        folder = await current_folder(deck, session)
    return await asyncio.to_thread(workspace_root, Path(folder))


def _opens(view: str) -> Action:
    async def show(client: Client) -> None:
        kind = cast(Callable[[Client, Path], View], resolve(f"termdeck.ui.views.{view}"))
        root, before = await _root(client), set(client.running)
        client.open(kind(client, root))
        if loading := client.running - before:
            await asyncio.wait(loading)  # Keys that are typed ahead wait for this task.

    return lambda client: client.spawn(show(client))


def _open_path(client: Client) -> None:
    from termdeck.ui.views.files.references import pick_in_pane

    client.spawn(pick_in_pane(client))


FEATURE = Feature(
    {
        "files": _opens("files.tree:TreeView"),
        "find-file": _opens("files.finder:Finder"),
        "search-files": _opens("files.search:SearchView"),
        "git": _opens("git.view:GitView"),
        "open-path": _open_path,
    }
)
