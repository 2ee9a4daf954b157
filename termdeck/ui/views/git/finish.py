"""Finish a worktree: its diff first, then a merge, a squash or neither. Or remove it."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from termdeck.commands.handlers.worktrees import WorktreeWouldLose, named
from termdeck.core.text import one_line
from termdeck.plans.landing.committer import HookRefused
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.views.dialog import Ask, Confirm
from termdeck.ui.views.diff import DiffFile
from termdeck.ui.views.git.diffs import HunkView, files_between
from termdeck.ui.views.git.landing import PULL_REQUEST, Arguments, LandingOffer
from termdeck.ui.views.git.runner import behind_its_pane
from termdeck.workspace.commits import in_conflict
from termdeck.workspace.worktrees.changes import WorktreeChanges, work_of
from termdeck.workspace.worktrees.listing import LinkedWorktree
from termdeck.workspace.worktrees.merging import MergeConflict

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

    def update(self, path: str, message: str = "") -> None:
        client = self.client

        async def update() -> None:
            try:
                updating = client.call("worktree update", worktree=path, message=message)
                said = await behind_its_pane(client, updating)
            except HookRefused as refused:
                if refused.subject:
                    client.open(
                        Ask(client, "A message for its changes", partial(self.update, path))
                    )
                raise
            self.changed()
            if await asyncio.to_thread(in_conflict, Path(path)):
                self.open_checkout(Path(path))
                said = "resolve and stage these files, or send them to the agent; then finish again"
            client.say(said)

        client.spawn(update())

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
        self._ask("merge")

    def on_squash(self) -> None:
        self._ask("squash")

    def on_pull_request(self) -> None:
        self._ask(PULL_REQUEST)

    def on_keep(self) -> None:
        self._ask("keep")

    def _ask(self, way: str) -> None:
        """Ask for a message if finishing makes a commit, and otherwise only for a yes."""
        loose, base = self._work.has_uncommitted, self._linked.base
        remark = f"Its uncommitted changes are committed. {_CLOSING}" if loose else _CLOSING
        ways = ("merge", "squash", PULL_REQUEST, "keep")
        offer = LandingOffer(self.client, "Finish", self._name, ways, self._land, remark)
        if loose or way == "squash":
            offer.fill_in({"As": way, "Into": base})
        else:
            offer.ask(way, base)

    async def _land(self, arguments: Arguments) -> None:
        client, path = self.client, str(self._linked.path)
        self.close()
        # By name again, since it may have a new commit or be on another branch.
        linked = await asyncio.to_thread(named, replace(client.context, cwd=path), path)
        if (await asyncio.to_thread(work_of, linked)).new != self._work.new:
            client.say(f"{self._name} has changed since; here is its diff now", error=True)
            await open_finish(self._worktree, path)
            return
        merge = not {"squash", "pr", "keep"} & arguments.keys()
        try:
            client.say(
                await client.call("worktree finish", worktree=path, merge=merge, **arguments)
            )
        except MergeConflict as error:
            question = (
                f"{error.cause}. Merge {self._base} into the worktree, to resolve that there?"
            )
            client.open(Confirm(client, "Conflict", question, partial(self._worktree.update, path)))
        finally:
            self._worktree.changed()
