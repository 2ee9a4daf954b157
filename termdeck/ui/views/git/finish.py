"""Finish a worktree: its diff first, then a merge, a squash or neither. Or remove it."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from termdeck.commands.handlers.worktrees import WorktreeWouldLose, named
from termdeck.core.text import one_line
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.diff import DiffFile
from termdeck.ui.views.form import Form
from termdeck.ui.views.git.diffs import HunkView, files_between
from termdeck.ui.widgets.field import Field
from termdeck.workspace.commits import in_conflict
from termdeck.workspace.worktrees.landing import MergeConflict, WorktreeChanges, work_of
from termdeck.workspace.worktrees.listing import LinkedWorktree

_CLOSING = "The worktree is removed, and its sessions close."


@dataclass(frozen=True)
class WorktreeActions:
    """Updating and removing a worktree, with the questions that each asks first."""

    client: Client
    open_checkout: Callable[[Path], object]
    """Shows a worktree's conflicts."""
    changed: Handler = lambda: None

    def ask_to_update(self, path: str, base: str) -> None:
        question = f"Commit the changes in {one_line(Path(path).name)}, and merge {base} into it?"
        self.client.open(Confirm(self.client, "Update", question, partial(self.update, path)))

    def update(self, path: str) -> None:
        async def update() -> None:
            said = await self.client.call("worktree update", worktree=path)
            self.changed()
            if await asyncio.to_thread(in_conflict, Path(path)):
                self.open_checkout(Path(path))
                said = "resolve and stage these files, or send them to the agent; then finish again"
            self.client.say(said)

        self.client.spawn(update())

    def ask_to_remove(self, path: str) -> None:
        question = f"Remove the worktree {one_line(Path(path).name)}, and close its sessions?"
        self.client.open(Confirm(self.client, "Remove", question, partial(self.remove, path)))

    def remove(self, path: str, lose: str | None = None) -> None:
        async def remove(client: Client) -> None:
            try:
                client.say(await client.call("worktree remove", worktree=path, lose=lose))
                self.changed()
            except WorktreeWouldLose as error:
                question = f"This loses {' and '.join(error.losses)}, for good. Remove it anyway?"
                yes = partial(self.remove, path, error.code)
                client.open(Confirm(client, "Work would be lost", question, yes))

        self.client.spawn(remove(self.client))


async def open_finish(actions: WorktreeActions, folder: str) -> None:
    """`folder` is anywhere in the worktree."""
    client = actions.client
    with client.busy("reading the worktree"):
        linked = await asyncio.to_thread(named, replace(client.context, cwd=folder), folder)
        work = await asyncio.to_thread(work_of, linked)
        files = await asyncio.to_thread(files_between, work.git, work.old, work.new)
    if files:
        client.open(FinishView(actions, linked, work, files))
        return
    question = f"{one_line(linked.name)} has no changes. Remove it, and close its sessions?"
    client.open(Confirm(client, "Finish", question, partial(actions.remove, str(linked.path))))


class FinishView(HunkView):
    def __init__(
        self,
        actions: WorktreeActions,
        linked: LinkedWorktree,
        work: WorktreeChanges,
        files: Sequence[DiffFile],
    ) -> None:
        self._worktree, self._linked, self._work = actions, linked, work
        self._name, self._base = one_line(linked.name), one_line(linked.base or "HEAD")
        title = f"Finish {self._name} → {self._base}"
        super().__init__(actions.client, linked.path, title, files, "finish")

    def on_merge(self) -> None:
        self._ask("merge", f"Merge {self._name} into {self._base}")

    def on_squash(self) -> None:
        self._ask("squash", f"Squash {self._name} into {self._base}")

    def on_keep(self) -> None:
        self._ask("keep", f"Keep the branch {one_line(self._linked.branch)}, unmerged")

    def _ask(self, way: str, deed: str) -> None:
        """Ask for a message if finishing makes a commit, and otherwise only for a yes."""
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
            await open_finish(self._worktree, path)
            return
        try:
            client.say(
                await client.call("worktree finish", worktree=path, message=message, **{way: True})
            )
        except MergeConflict as error:
            cause = one_line(str(error).rpartition(";")[0], 400)
            question = f"{cause}. Merge {self._base} into the worktree, to resolve that there?"
            client.open(Confirm(client, "Conflict", question, partial(self._worktree.update, path)))
        finally:
            self._worktree.changed()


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
