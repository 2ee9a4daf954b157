from __future__ import annotations

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.store.projects import forget_worktree
from termdeck.workspace.commits import identity
from termdeck.workspace.git import GitError
from termdeck.workspace.projects.registry import main_database
from termdeck.workspace.repository.patches import patches_between
from termdeck.workspace.worktrees import merging, removing
from termdeck.workspace.worktrees.changes import work_of
from termdeck.workspace.worktrees.listing import LinkedWorktree, UnsavedChanges, unsaved_in
from termdeck.workspace.worktrees.registry import (
    repositories,
    require_free,
    worktree_named,
    worktrees_of,
)

if TYPE_CHECKING:
    from termdeck.core.run import Run
    from termdeck.deck.session import Session
    from termdeck.plans.landing.opening import LandingCaller
    from termdeck.plans.landing.request import LandingWay, LandingWork


class WorktreeWouldLose(TermdeckError):
    """Removing the worktree needs a yes to `losses`, given as `code`."""

    def __init__(self, name: str, losses: list[str], code: str) -> None:
        super().__init__(
            f"removing {name} would lose {' and '.join(losses)}; "
            f"`termdeck worktree remove {name} --lose {code}` accepts that"
        )
        self.losses, self.code = losses, code


def worktree_list(context: Context, all: bool) -> list[dict[str, object]]:
    with main_database(context.paths) as database:
        found = worktrees_of(database, repositories(database, None if all else context.cwd))
    return [describe(linked) for linked in found]


def describe(linked: LinkedWorktree) -> dict[str, object]:
    try:
        unsaved, flaws = unsaved_in(linked), [] if linked.exists else ["folder gone"]
    except GitError:  # One that is damaged must not hide the others.
        unsaved, flaws = UnsavedChanges([], [], []), ["git cannot read it"]
    counts = ((unsaved.commits, "unmerged"), (unsaved.files, "uncommitted"))
    state = flaws + [f"{len(x)} {word}" for x, word in counts if x]
    return {
        "name": linked.name,
        "branch": linked.branch,
        "base": linked.base,
        "state": ", ".join(state) or "nothing to merge",
        "path": str(linked.path),
        "unmerged": len(unsaved.commits),
        "uncommitted": len(unsaved.files),
        "losses": unsaved.losses(linked),
        "code": unsaved.code(linked),
    }


def named(context: Context, word: str | None, free: bool = False) -> LinkedWorktree:
    """Find a worktree. `free` refuses one that is locked, or that a run works in. It blocks."""
    with main_database(context.paths) as database:
        linked = worktree_named(database, word, context.cwd)
        if free:
            require_free(database, context.paths, linked)
    return linked


def worktree_diff(context: Context, worktree: str | None) -> list[dict[str, object]]:
    work = work_of(named(context, worktree))
    return [
        {"path": file.path, "added": file.added, "removed": file.removed, "patch": patch}
        for file, patch in patches_between(work.git, work.old, work.new)
    ]


async def worktree_update(
    context: Context, worktree: str | None, message: str | None, no_hooks: bool
) -> str:
    from termdeck.plans.landing.opening import landing_of
    from termdeck.plans.landing.request import LandingWay

    linked = await idle_worktree(context, worktree)
    try:
        await asyncio.to_thread(merging.target_of, linked)
    except merging.NoTarget as error:  # Its own cure is an option that this command lacks.
        raise TermdeckError(f"{error.cause}, so it has no base to be updated from") from error
    way = LandingWay(keep=True, message=(message or "").strip(), no_hooks=no_hooks)
    work, _ = await work_in(context, linked, way)
    async with landing_of(landing_caller(context), work, way) as landing:
        await landing.commit_changes(f"Work on {linked.name}")
    author = await asyncio.to_thread(identity, linked.repository, context.env)
    if conflicts := await asyncio.to_thread(merging.update, linked, author):
        return f"resolve and stage {', '.join(conflicts)} in {linked.path}, then land it"
    return f"{linked.name} is up to date with {linked.base}"


def landing_caller(context: Context) -> LandingCaller:
    from termdeck.plans.landing.opening import LandingCaller

    return LandingCaller(context.deck, context.env, context.client, context.progress)


async def work_in(
    context: Context, linked: LinkedWorktree, way: LandingWay
) -> tuple[LandingWork, Run | None]:
    """What would land from a worktree, and the run that it belongs to."""
    from termdeck.plans.landing.opening import image_of
    from termdeck.plans.landing.request import LandingWork
    from termdeck.plans.results.merging import work_of_run
    from termdeck.plans.runs import Runs

    deck = context.deck
    if linked.run:
        run = await deck.part(Runs).fetch(linked.run)
        return await work_of_run(deck, run, linked, way, context.env), run
    return LandingWork(linked, await image_of(deck, linked)), None


async def worktree_remove(context: Context, worktree: str | None, lose: str | None) -> str:
    linked = await idle_worktree(context, worktree)
    told = await asyncio.shield(remove_worktree(context, linked, lose, keep_branch=False))
    return "; ".join([f"removed {linked.name}", *told])


async def remove_worktree(
    context: Context, linked: LinkedWorktree, lose: str | None, keep_branch: bool, landed: str = ""
) -> list[str]:
    """The commit `landed` is no loss, even if it was squashed and a hook then changed that."""
    from termdeck.deck.lifecycle import close

    def check_losses() -> LinkedWorktree:
        now = replace(named(context, str(linked.path)), base=linked.base)
        unsaved = unsaved_in(replace(now, head="") if now.head == landed else now)
        losses = unsaved.losses(replace(now, own_branch=False) if keep_branch else now)
        if losses and lose != unsaved.code(now):
            raise WorktreeWouldLose(now.name, losses, unsaved.code(now))
        return now

    await asyncio.to_thread(check_losses)
    await asyncio.gather(*(close(context.deck, one) for one in await sessions_in(context, linked)))
    # Again, since a program may write as it ends.
    told = await asyncio.to_thread(
        lambda: removing.remove(check_losses(), keep_branch, context.paths)
    )
    context.deck.store.later(forget_worktree, str(linked.path))
    return told


async def idle_worktree(context: Context, word: str | None) -> LinkedWorktree:
    from termdeck.deck.foreground import why_busy
    from termdeck.layouts.memory import LayoutMemory

    await context.deck.store.flush()
    layouts = await context.deck.part(LayoutMemory).read()
    linked = await asyncio.to_thread(named, context, word, True)
    for session in await sessions_in(context, linked):
        may_end = session.id == context.pane or layouts.runs_its_command(session)
        if not may_end and await why_busy(context.deck, session):
            doing = "waiting for you" if session.state is State.BLOCKED else "busy"
            cure = f"wait, or `termdeck close {session.id}`"
            raise TermdeckError(f"{session.name} is {doing} in {linked.name}; {cure}")
    return linked


async def sessions_in(context: Context, linked: LinkedWorktree) -> list[Session]:
    sessions = list(context.deck.sessions)

    def is_inside(session: Session) -> bool:
        folders = session.record.cwd, session.folder
        return any(Path(one).resolve().is_relative_to(linked.path) for one in folders)

    return await asyncio.to_thread(lambda: list(filter(is_inside, sessions)))
