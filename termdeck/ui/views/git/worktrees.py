"""The git view's page of worktrees."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from termdeck.commands.handlers.worktrees import named, worktree_list
from termdeck.ui.client import Client
from termdeck.ui.view import Handler
from termdeck.ui.views.diff import DiffFile, DiffView
from termdeck.ui.views.git.pages import GitPage
from termdeck.ui.views.picker import Entry, Picker
from termdeck.ui.views.rows import Actions, Row
from termdeck.workspace.files.names import shown
from termdeck.workspace.worktree_landing import work_of

Listed = Mapping[str, Any]


class Worktrees(GitPage):
    title = "Worktrees"
    empty = "There are no worktrees. A new agent can be given one of its own."

    def rows(self) -> Iterator[Row]:
        listed: list[Listed] = [
            *worktree_list(replace(self.client.context, cwd=str(self.root)), False)
        ]
        for tree in listed:
            here = tree["path"] == str(self.root)
            left = [("ok", "● " if here else "  "), ("strong", shown(tree["name"]))]
            left.append(("muted", shown(f"  {tree['branch'] or 'detached'} → {tree['base']}")))
            right = [("muted" if tree["state"] == "merged" else "warning", f" {tree['state']}")]
            yield Row(tree["path"], left, right, partial(self._actions, tree))

    def _actions(self, tree: Listed) -> Actions:
        name = shown(tree["name"])
        losses = " and ".join(tree["losses"])
        question = f"Remove {name}, and lose {shown(losses)}?" if losses else f"Remove {name}?"
        remove = partial(self._run, "remove", tree, lose=tree["code"])
        return {
            "open": partial(self.view.open_checkout, Path(tree["path"])),
            "finish": lambda: self.client.spawn(self._review(tree)),
            "update": partial(self._run, "update", tree),
            "remove": self.confirm("Remove", question, remove),
            "copy": partial(self.client.copy, tree["path"]),
        }

    def _run(self, verb: str, tree: Listed, **arguments: object) -> None:
        async def run() -> object:
            said = await self.client.call(f"worktree {verb}", worktree=tree["path"], **arguments)
            if verb != "update" and tree["path"] == str(self.root):
                self.client.say(said)
                self.view.close()  # Its folder is gone.
            return said

        self.view.do(run())

    async def _review(self, tree: Listed) -> None:
        def read() -> list[DiffFile]:
            work = work_of(named(self.client.context, tree["path"]))
            return [
                DiffFile(
                    one.path, partial(work.patch, one.path), one.status, one.added, one.removed
                )
                for one in work.changes()
            ]

        def land(way: str) -> None:
            review.close()
            self._run("finish", tree, **{way: True})

        def choose() -> None:
            base = shown(tree["base"])
            ways = {
                "merge": f"its commits into {base}",
                "squash": f"it into one commit on {base}",
                "keep": "the branch, and merge nothing",
            }
            entries = [Entry(way.title(), partial(land, way), what) for way, what in ways.items()]
            self.client.open(Picker(self.client, f"Finish {shown(tree['name'])}", entries))

        review = _Review(self.client, shown(tree["name"]), await asyncio.to_thread(read), choose)
        self.client.open(review)


class _Review(DiffView):
    def __init__(self, client: Client, name: str, files: list[DiffFile], choose: Handler) -> None:
        super().__init__(client, f"Finish {name}", files, mode="git-finishing")
        self._choose_way = choose

    def handler(self, action: str) -> Handler | None:
        return self._choose_way if action == "finish" else super().handler(action)
