"""Finish a worktree: its diff first, then a merge, a squash or neither. Or remove it."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from termdeck.commands.handlers.worktrees import WouldLose, named
from termdeck.core.text import one_line
from termdeck.ui.client import Client
from termdeck.ui.views.dialog import Ask, Confirm
from termdeck.ui.views.diff import DiffFile
from termdeck.ui.views.git.diffs import HunkView, files_between
from termdeck.workspace.worktrees.landing import Conflict, work_of

Done = Callable[[], object]


async def open_finish(client: Client, folder: str, done: Done = lambda: None) -> None:
    """`folder` is in the worktree. `done` is called once that has changed."""
    linked = await asyncio.to_thread(named, replace(client.context, cwd=folder), folder)
    work = await asyncio.to_thread(work_of, linked)
    files = await asyncio.to_thread(files_between, work.git, work.old, work.new)
    name, base, path = one_line(linked.name), one_line(linked.base or "HEAD"), str(linked.path)
    if not files:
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

    actions: dict[str, Callable[[DiffFile], object]] = {
        "merge": partial(confirm, "merge", f"Merge {name} into {base}?"),
        "squash": squash,
        "keep": partial(confirm, "keep", f"Keep the branch {one_line(linked.branch)}, unmerged?"),
    }
    view = HunkView(client, linked.path, f"Finish {name} → {base}", files, "finish", actions)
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
