"""Land a worktree: its diff first, then a merge, a squash or neither. Or remove it."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from termdeck.commands.handlers.landing import WorktreeLeft
from termdeck.commands.handlers.landing_message import task_subject
from termdeck.commands.handlers.worktrees import WorktreeWouldLose, named
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, plural
from termdeck.plans.landing.committer import HookRefused
from termdeck.prompts.reviews import Reviews
from termdeck.ui.client import Client
from termdeck.ui.keynames import chord, key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.views.dialog import Ask, Confirm
from termdeck.ui.views.diff import DiffView
from termdeck.ui.views.git.diffs import checkout_state, files_between
from termdeck.ui.views.git.landing import PULL_REQUEST, Arguments, LandingOffer
from termdeck.ui.views.git.landing_failure import refusal_text
from termdeck.ui.views.git.runner import behind_its_pane
from termdeck.ui.views.review.actions import hand_conflict
from termdeck.workspace.commits import in_conflict
from termdeck.workspace.repository.status import operation
from termdeck.workspace.worktrees.changes import WorktreeChanges, work_of
from termdeck.workspace.worktrees.listing import LinkedWorktree
from termdeck.workspace.worktrees.merging import MergeConflict, messages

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

    def offer_update(self, path: str) -> None:
        """It looks up the base, since a landing may have been aimed at another branch."""

        async def ask() -> None:
            self.ask_to_update(path, one_line((await linked_at(self.client, path)).base))

        self.client.spawn_opening(ask())

    def ask_to_resolve(self, conflict: MergeConflict) -> None:
        self.client.open(_ConflictQuestion(self, conflict))

    def update(self, path: str, message: str = "", hand_over: bool = False) -> None:
        """With `hand_over`, the conflicts that it brings go to the worktree's agent."""
        client = self.client

        async def update() -> None:
            try:
                updating = client.call("worktree update", worktree=path, message=message)
                said = await behind_its_pane(client, updating)
            except HookRefused as refused:
                if refused.subject:
                    again = partial(self.update, path, hand_over=hand_over)
                    client.open(Ask(client, "A message for its changes", again))
                raise TermdeckError(refusal_text(refused)) from refused
            self.changed()
            if await asyncio.to_thread(in_conflict, Path(path)):
                self.open_checkout(Path(path))
                if hand_over:
                    await hand_conflict(client, Path(path))
                    return
                key = key_of(client.keymap, "git", "hand-over")
                said = f"resolve and stage these files, or {key} asks the agent; then land again"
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


class _ConflictQuestion(Confirm):
    modes = ("confirm", "conflict")

    def __init__(self, actions: WorktreeActions, conflict: MergeConflict) -> None:
        self._update = partial(actions.update, str(conflict.linked.path))
        base = one_line(conflict.linked.base)
        question = f"{conflict.cause}. Merge {base} into the worktree, to resolve that there?"
        super().__init__(actions.client, "Conflict", question, self._update)

    def on_hand_over(self) -> None:
        self.close()
        self._update(hand_over=True)

    on_agent = on_hand_over
    """A click finds its handler by the word in the hint."""


async def linked_at(client: Client, folder: str) -> LinkedWorktree:
    """`folder` is anywhere in the worktree."""
    return await asyncio.to_thread(named, replace(client.context, cwd=folder), folder)


async def open_finish(actions: WorktreeActions, folder: str) -> None:
    client = actions.client
    with client.busy("reading the worktree"):
        view = FinishView(actions, linked := await linked_at(client, folder))
        await view.load()
    if view.file:
        await view.open()
        return
    question = f"{one_line(linked.name)} has no changes. Remove it, and close its sessions?"
    client.open(Confirm(client, "Land", question, partial(actions.remove, str(linked.path))))


def _committing_ways(linked: LinkedWorktree, has_uncommitted: bool) -> list[str]:
    """The ways of landing that make a new commit, and so need a message. It blocks."""
    if not linked.exists:
        return []
    # In a merge, what is uncommitted is not the task's work.
    if has_uncommitted and not operation(linked.path):
        return ["merge", "squash", PULL_REQUEST, "keep"]
    return ["squash"] if len(messages(linked, linked.head)) > 1 else []


def _why_left(client: Client, left: WorktreeLeft) -> str:
    if not isinstance(left.obstacle, WorktreeWouldLose):
        return str(left)
    losses, key = " and ".join(left.obstacle.losses), chord(client.keymap, "worktrees")
    cure = f"remove it in the list of worktrees ({key or 'see the palette'})"
    return f"{left.done}, but left its worktree, which holds {losses}; {cure}"


class FinishView(DiffView):
    """Call `load` before it is opened."""

    follows = True
    _work: WorktreeChanges

    def __init__(self, actions: WorktreeActions, linked: LinkedWorktree) -> None:
        self._worktree, self._linked = actions, linked
        self._name, self._base = one_line(linked.name), one_line(linked.base or "HEAD")
        title = f"Land {self._name} → {self._base}"
        super().__init__(actions.client, linked.path, title, mode="finish")
        self._state: object = ()

    async def load(self) -> None:
        state = None
        if self._linked.exists:
            _, state = await asyncio.to_thread(checkout_state, self.root)
        if state == self._state:
            return
        linked = await linked_at(self.client, str(self.root))
        work = await asyncio.to_thread(work_of, linked)
        files = await asyncio.to_thread(files_between, work.git, work.old, work.new)
        # While a dialog is open over this view, its answer must apply to the diff that was shown.
        if self not in self.client.views[:-1]:
            self._state, self._linked, self._work = state, linked, work
            self.show_files(files)

    def on_merge(self) -> None:
        self._ask("merge")

    def on_squash(self) -> None:
        self._ask("squash")

    def on_pull_request(self) -> None:
        self._ask(PULL_REQUEST)

    def on_keep(self) -> None:
        self._ask("keep")

    def _ask(self, way: str) -> None:
        self.client.spawn_opening(self._offer(way))

    async def _offer(self, way: str) -> None:
        """Ask for a message if finishing makes a commit, and otherwise only for a yes."""
        client, loose, base = self.client, self._work.has_uncommitted, self._linked.base
        remarks = ["Its uncommitted changes are committed."] if loose else []
        if comments := client.deck.part(Reviews).of(self.root):
            remarks.append(f"{plural(len(comments), 'comment')} did not reach its agent.")
        remark = " ".join([*remarks, _CLOSING])
        subject = await task_subject(client.deck, self._linked)
        committing = await asyncio.to_thread(_committing_ways, self._linked, loose)
        suggested = dict.fromkeys(committing, subject) if subject else {}
        ways = ("merge", "squash", PULL_REQUEST, "keep")
        update = self._worktree.offer_update
        offer = LandingOffer(
            client, "Land", self._name, ways, self._land, remark, suggested, update
        )
        if loose or way == "squash":
            offer.fill_in({"As": way, "Into": base})
        else:
            offer.ask(way, base)

    async def _land(self, arguments: Arguments) -> None:
        client, path = self.client, str(self._linked.path)
        self.close()
        # Look it up again, since it may have a new commit or be on another branch.
        linked = await linked_at(client, path)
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
            self._worktree.ask_to_resolve(error)
        except WorktreeLeft as left:
            client.say(_why_left(client, left), error=True)
        finally:
            self._worktree.changed()
