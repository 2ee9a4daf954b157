"""The project switcher, layouts, worktrees, and the settings screen."""

import asyncio
from pathlib import Path

from termdeck.config.themes import theme_files
from termdeck.core.errors import TermdeckError
from termdeck.core.overrides import adds_overrides
from termdeck.deck.projects import Projects
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.keynames import chord
from termdeck.ui.session_actions import focused, folder_here


async def _switch(client: Client) -> None:
    from termdeck.ui.views.projects import open_switcher

    await open_switcher(client)


async def _step(client: Client, which: str) -> None:
    was_narrow = client.viewpoint.one_project
    name = await client.call(f"project {which}")
    if not was_narrow:
        key = chord(client.keymap, "switch-project") or "the palette"
        client.say(f"showing only {name}; {key} shows all projects again")


async def _set_up(client: Client) -> None:
    from termdeck.ui.views.projects import open_setup

    await open_setup(client)


async def _layouts(client: Client) -> None:
    from termdeck.ui.views.layouts import open_layouts

    await open_layouts(client)


def _save_layout(client: Client) -> None:
    from termdeck.ui.views.layouts import ask_to_save

    ask_to_save(client)


async def _worktrees(client: Client) -> None:
    from termdeck.ui.views.git.view import GitView
    from termdeck.ui.views.git.worktrees import Worktrees

    project = await client.deck.part(Projects).of_folder(await folder_here(client))
    client.open(GitView(client, Path(project.folder), Worktrees))


async def _finish(client: Client) -> None:
    from termdeck.ui.views.git.finish import WorktreeActions, open_finish
    from termdeck.ui.views.git.view import GitView
    from termdeck.workspace.worktrees.registry import NoSuchWorktree

    actions = WorktreeActions(client, lambda root: client.open(GitView(client, root)))
    try:
        await open_finish(actions, await folder_here(client))
    except NoSuchWorktree as error:
        key = chord(client.keymap, "worktrees") or "the palette"
        raise TermdeckError(f"this pane is in no worktree; {key} lists them") from error


async def _settings(client: Client) -> None:
    from termdeck.ui.views.settings import SettingsView

    themes = await asyncio.to_thread(theme_files, client.deck.paths)
    client.open(SettingsView(client, list(themes)))


def _attached(client: Client) -> None:
    if adds_overrides(client.context.env):
        client.say(
            "the running server keeps its own theme and keys; to apply your overrides to the "
            "screen, run `termdeck server stop` and attach again (programs keep running)",
            error=True,
        )


FEATURE = Feature(
    local_actions={
        "switch-project": lambda client: client.spawn_opening(_switch(client)),
        "next-project": lambda client: client.spawn(_step(client, "next")),
        "previous-project": lambda client: client.spawn(_step(client, "previous")),
        "layouts": lambda client: client.spawn_opening(_layouts(client)),
        "save-layout": _save_layout,
        "settings": lambda client: client.spawn_opening(_settings(client)),
    },
    actions={
        "set-up-project": lambda client: client.spawn_opening(_set_up(client)),
        "worktrees": lambda client: client.spawn_opening(_worktrees(client)),
        "finish-worktree": lambda client: client.spawn_opening(_finish(client)),
        "fork-worktree": lambda client: client.run(
            "fork", session=focused(client).id, worktree=True
        ),
    },
    attached=_attached,
)
