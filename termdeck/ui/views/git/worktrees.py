"""The git view's page of worktrees."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from termdeck.commands.handlers.worktrees import worktree_list
from termdeck.ui.views.git import previews
from termdeck.ui.views.git.finish import WorktreeActions, open_finish
from termdeck.ui.views.git.pages import GitPage
from termdeck.ui.views.rows import Actions, ListRow
from termdeck.workspace.files.names import shown


class Worktrees(GitPage):
    title = "Worktrees"
    empty = "There are no worktrees. To give a new agent one, choose it under “Work in”."

    def rows(self) -> Iterator[ListRow]:
        for tree in worktree_list(replace(self.client.context, cwd=str(self.root)), all=False):
            path, name, base = str(tree["path"]), str(tree["name"]), str(tree["base"])
            is_named = tree["branch"] == f"termdeck/{name}"
            branch = "" if is_named else f"  {tree['branch'] or 'detached'}"
            left = [
                ("ok", "● " if path == str(self.root) else "  "),
                ("strong", shown(name)),
                ("muted", shown(f"{branch} → {base}")),
            ]
            right = [
                ("muted" if tree["state"] == "nothing to merge" else "warning", f" {tree['state']}")
            ]
            previewed = partial(previews.worktree, self.client, Path(path), name, base)
            yield ListRow(path, left, right, partial(self._actions, path, base), previewed)

    def _actions(self, path: str, base: str) -> Actions:
        client = self.client
        actions = WorktreeActions(client, self.view.open_checkout, self._changed)
        return {
            "open": partial(self.view.open_checkout, Path(path)),
            "finish": lambda: client.spawn_opening(open_finish(actions, path)),
            "update": partial(actions.ask_to_update, path, shown(base)),
            "shell": partial(self._open_shell, path),
            "remove": partial(actions.ask_to_remove, path),
            "copy": partial(client.copy, path),
        }

    def _open_shell(self, path: str) -> None:
        self.client.back_to_panes()
        self.client.run("new", cwd=path)

    def _changed(self) -> None:
        async def look() -> None:
            if await asyncio.to_thread(self.root.is_dir):
                await self.view.reload()
            else:
                self.view.close()  # It was this view's own worktree.

        self.client.spawn(look())
