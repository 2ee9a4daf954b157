"""A project's worktrees, and finishing one: its diff first, then a merge, a squash or neither."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from termdeck.commands.dispatch import run_command
from termdeck.commands.handlers.worktrees import WouldLose, named
from termdeck.core.text import one_line
from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import chord
from termdeck.ui.text.spans import Line, fit, spread, wrap
from termdeck.ui.view import Handler, View
from termdeck.ui.views.dialog import Ask, Confirm
from termdeck.ui.views.diff import DiffFile, DiffView
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.plans.rows import ListRow, RowList
from termdeck.workspace.worktree_landing import Conflict, work_of

Done = Callable[[], object]


async def open_finish(client: Client, folder: str, done: Done = lambda: None) -> None:
    """`folder` is in the worktree. `done` is called once that has changed."""
    linked = await asyncio.to_thread(named, replace(client.context, cwd=folder), folder)
    work = await asyncio.to_thread(work_of, linked)
    changes = await asyncio.to_thread(work.changes)
    name, base, path = one_line(linked.name), one_line(linked.base or "HEAD"), str(linked.path)
    if not changes:
        question = f"{name} has no changes. Remove it, and close its sessions?"
        client.open(Confirm(client, "Finish", question, partial(_remove, client, path, done)))
        return

    async def finish(way: str, message: str = "") -> None:
        view.close()
        if await asyncio.to_thread(work_of, linked) != work:
            client.say(f"{name} has changed since; here is its diff now", error=True)
            await open_finish(client, folder, done)
            return
        try:
            client.say(
                await client.call("worktree finish", worktree=path, message=message, **{way: True})
            )
        except Conflict as error:
            cause = one_line(str(error).rpartition(";")[0], 400)
            question = f"{cause}. Merge {base} into the worktree, to resolve that there?"
            client.open(Confirm(client, "Conflict", question, lambda: client.spawn(update())))
        finally:
            done()

    async def update() -> None:
        client.say(await client.call("worktree update", worktree=path))
        done()

    def confirm(way: str, question: str, _file: DiffFile) -> None:
        question += " Uncommitted changes are committed; the worktree and its sessions close."
        client.open(Confirm(client, "Finish", question, lambda: client.spawn(finish(way))))

    def squash(_file: DiffFile) -> None:
        title = f"Squash into {base}: a message, or Enter for its own"
        client.open(Ask(client, title, lambda text: client.spawn(finish("squash", text))))

    files = [
        DiffFile(c.path, partial(work.patch, c.path), c.status, c.added, c.removed) for c in changes
    ]
    actions: dict[str, Callable[[DiffFile], object]] = {
        "merge": partial(confirm, "merge", f"Merge {name} into {base}?"),
        "squash": squash,
        "keep": partial(confirm, "keep", f"Keep the branch {one_line(linked.branch)}, unmerged?"),
    }
    view = DiffView(client, f"Finish {name} → {base}", files, mode="finish", actions=actions)
    client.open(view)


def ask_to_remove(client: Client, path: str, done: Done = lambda: None) -> None:
    question = f"Remove the worktree {one_line(path.rpartition('/')[2])}, and close its sessions?"
    client.open(Confirm(client, "Remove", question, partial(_remove, client, path, done)))


def _remove(client: Client, path: str, done: Done, lose: str | None = None) -> None:
    async def remove() -> None:
        try:
            client.say(await client.call("worktree remove", worktree=path, lose=lose))
            done()
        except WouldLose as error:
            question = f"This loses {' and '.join(error.losses)}, for good. Remove it anyway?"
            yes = partial(_remove, client, path, done, error.code)
            client.open(Confirm(client, "Work would be lost", question, yes))

    client.spawn(remove())


class WorktreesView(View):
    modes = ("worktrees", "list")

    def __init__(self, client: Client, folder: str) -> None:
        """`folder` is the project's own, which outlasts its worktrees."""
        super().__init__(client)
        self._context = replace(client.context, cwd=folder)
        self._listed: list[dict[str, Any]] | None = None
        self._rows = RowList(lambda: [self._row(one) for one in self._listed or ()])
        self.on_refresh()

    def on_refresh(self) -> None:
        async def load() -> None:
            try:
                command = self.client.registry["worktree list"]
                self._listed = await run_command(command, self._context, {})
            finally:
                self._listed = self._listed or []
                self._rows.refresh()

        self.client.spawn(load())

    def _row(self, listed: dict[str, Any]) -> ListRow:
        client, path = self.client, listed["path"]

        def draw(width: int) -> Line:
            branch = f"  {one_line(listed['branch'] or 'detached')} → {one_line(listed['base'])}"
            name = fit([("strong", one_line(listed["name"]))], min(28, width // 4))
            role = "ok" if listed["state"] == "merged" else "warning"
            return spread([*name, ("muted", branch)], [(role, f" {listed['state']}")], width)

        actions: dict[str, Handler] = {
            "open": lambda: client.spawn(open_finish(client, path, self.on_refresh)),
            "shell": partial(self._open_shell, path),
            "remove": partial(ask_to_remove, client, path, self.on_refresh),
        }
        return ListRow(draw, path, lambda: actions)

    def _open_shell(self, path: str) -> None:
        self.client.back_to_panes()
        self.client.run("new", cwd=path)

    def lines(self, width: int, height: int) -> list[Line]:
        folder = one_line(self._context.cwd.rpartition("/")[2])
        bar = title_bar([("heading", "Worktrees")], [("muted", folder)], width)
        if self._listed:
            return [bar, [], *self._rows.lines(width, height - 2)]
        how = f"None yet. {chord(self.client.keymap, 'new-session')} can give an agent its own."
        note = wrap([("muted", "Looking…" if self._listed is None else how)], max(2, width - 2))
        return [bar, [], *([("text", " "), *line] for line in note)]

    def handler(self, action: str) -> Handler | None:
        return super().handler(action) or self._rows.handler(action)

    def mouse(self, event: Mouse) -> None:
        self._rows.mouse(event, 2)

    def on_back(self) -> None:
        self.close()
