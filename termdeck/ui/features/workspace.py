"""The keys that open the files and git of the focused pane's workspace."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from termdeck.turns.checkpoints.service import TurnCheckpoints
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.session_actions import focused, folder_here
from termdeck.ui.view import View


async def _root(client: Client) -> Path:
    from termdeck.workspace.root import workspace_root

    if (session := client.session) and session.is_agent:
        folder = client.deck.part(TurnCheckpoints).folder(session)
    else:
        folder = await folder_here(client)
    return await asyncio.to_thread(workspace_root, Path(folder))


def _open(client: Client, make_view: Callable[[Client, Path], View]) -> None:
    async def show() -> None:
        root = await _root(client)
        if loading := client.tasks_begun_by(lambda: client.open(make_view(client, root))):
            await asyncio.wait(loading)  # Keys that are typed ahead wait for this task.

    client.spawn_opening(show())


def _files(client: Client) -> None:
    from termdeck.ui.views.files.tree import TreeView

    _open(client, TreeView)


def _find_file(client: Client) -> None:
    from termdeck.ui.views.files.finder import Finder

    _open(client, Finder)


def _search_files(client: Client) -> None:
    from termdeck.ui.views.files.viewer import file_search

    _open(client, file_search)


def _git(client: Client) -> None:
    from termdeck.ui.views.git.view import GitView

    _open(client, GitView)


def _open_reference(client: Client, text: str, column: int) -> None:
    from termdeck.ui.views.files.references import open_in_pane

    client.spawn(open_in_pane(client, focused(client), text, column))


FEATURE = Feature(
    {
        "files": _files,
        "find-file": _find_file,
        "search-files": _search_files,
        "git": _git,
    },
    errands={"open-reference": _open_reference},
)
