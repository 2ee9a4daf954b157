"""Finish a worktree: its diff first, then a merge, a squash or neither. Or remove it."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from termdeck.commands.handlers.worktrees import WorktreeWouldLose, named
from termdeck.core.text import one_line
from termdeck.ui.client import Client
from termdeck.ui.text.spans import Line
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.diff import DiffFile
from termdeck.ui.views.field import Field
from termdeck.ui.views.form import Form
from termdeck.ui.views.git.diffs import HunkView, files_between
from termdeck.workspace.commits import in_conflict
from termdeck.workspace.worktrees.landing import MergeConflict, WorktreeChanges, work_of
from termdeck.workspace.worktrees.listing import Linked

Done = Callable[[], object]

_CLOSING = "The worktree is removed, and its sessions close."


async def open_finish(client: Client, folder: str, done: Done = lambda: None) -> None:
    """`folder` is in the worktree. `done` is called once that has changed."""
    with client.busy("reading the worktree"):
        linked = await asyncio.to_thread(named, replace(client.context, cwd=folder), folder)
        work = await asyncio.to_thread(work_of, linked)
        files = await asyncio.to_thread(files_between, work.git, work.old, work.new)
    if files:
        client.open(FinishView(client, linked, work, files, done))
        return
    question = f"{one_line(linked.name)} has no changes. Remove it, and close its sessions?"
    remove = partial(_remove, client, str(linked.path), done)
    client.open(Confirm(client, "Finish", question, remove))


class FinishView(HunkView):
    def __init__(
        self,
        client: Client,
        linked: Linked,
        work: WorktreeChanges,
        files: Sequence[DiffFile],
        done: Done,
    ) -> None:
        self._linked, self._work, self._done = linked, work, done
        self._name, self._base = one_line(linked.name), one_line(linked.base or "HEAD")
        super().__init__(
            client, linked.path, f"Finish {self._name} → {self._base}", files, "finish"
        )

    def on_merge(self) -> None:
        self._ask("merge", f"Merge {self._name} into {self._base}")

    def on_squash(self) -> None:
        self._ask("squash", f"Squash {self._name} into {self._base}")

    def on_keep(self) -> None:
        self._ask("keep", f"Keep the branch {one_line(self._linked.branch)}, unmerged")

    def _ask(self, way: str, deed: str) -> None:
        """For a message, where that would go into the history."""
        client = self.client

        def finish(message: str = "") -> None:
            client.spawn(self._finish(way, message))

        if way == "squash":
            hint = "empty joins its commits' messages"
            client.open(_MessageForm(client, deed, hint, "It all becomes one commit.", finish))
        elif self._work.has_uncommitted:
            note = "Its uncommitted changes are committed with this."
            client.open(_MessageForm(client, deed, f"Finish {self._name}", note, finish))
        else:
            client.open(Confirm(client, "Finish", f"{deed}? {_CLOSING}", finish))

    async def _finish(self, way: str, message: str) -> None:
        self.close()
        with self.client.busy(f"finishing {self._name}"):
            await self._land(way, message)

    async def _land(self, way: str, message: str) -> None:
        client, path = self.client, str(self._linked.path)
        # By name again, since it may have a new commit or be on another branch.
        linked = await asyncio.to_thread(named, replace(client.context, cwd=path), path)
        if (await asyncio.to_thread(work_of, linked)).new != self._work.new:
            client.say(f"{self._name} has changed since; here is its diff now", error=True)
            await open_finish(client, path, self._done)
            return
        try:
            client.say(
                await client.call("worktree finish", worktree=path, message=message, **{way: True})
            )
        except MergeConflict as error:
            cause = one_line(str(error).rpartition(";")[0], 400)
            question = f"{cause}. Merge {self._base} into the worktree, to resolve that there?"
            client.open(
                Confirm(client, "Conflict", question, partial(_update, client, path, self._done))
            )
        finally:
            self._done()


class _MessageForm(Form):
    def __init__(
        self, client: Client, title: str, hint: str, note: str, then: Callable[[str], None]
    ) -> None:
        async def submit(values: dict[str, str]) -> None:
            then(values["Message"])

        super().__init__(client, title, {"Message": Field("", hint, True)}, submit)
        self._note = f"{note} {_CLOSING}"

    def note(self) -> Line:
        return [("muted", self._note)]


def ask_to_update(client: Client, path: str, base: str, done: Done) -> None:
    question = f"Commit the changes in {one_line(Path(path).name)}, and merge {base} into it?"
    client.open(Confirm(client, "Update", question, partial(_update, client, path, done)))


def _update(client: Client, path: str, done: Done) -> None:
    from termdeck.ui.views.git.view import GitView

    async def update() -> None:
        said = await client.call("worktree update", worktree=path)
        done()
        if await asyncio.to_thread(in_conflict, Path(path)):
            client.open(GitView(client, Path(path)))
            said = "resolve and stage these files, or send them to the agent; then finish again"
        client.say(said)

    client.spawn(update())


def ask_to_remove(client: Client, path: str, done: Done) -> None:
    question = f"Remove the worktree {one_line(Path(path).name)}, and close its sessions?"
    client.open(Confirm(client, "Remove", question, partial(_remove, client, path, done)))


def _remove(client: Client, path: str, done: Done, lose: str | None = None) -> None:
    async def remove() -> None:
        try:
            client.say(await client.call("worktree remove", worktree=path, lose=lose))
            done()
        except WorktreeWouldLose as error:
            question = f"This loses {' and '.join(error.losses)}, for good. Remove it anyway?"
            yes = partial(_remove, client, path, done, error.code)
            client.open(Confirm(client, "Work would be lost", question, yes))

    client.spawn(remove())
