from __future__ import annotations

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.session import State
from termdeck.store.projects import forget_worktree
from termdeck.workspace.commits import identity
from termdeck.workspace.git import GitError
from termdeck.workspace.projects.registry import main_database
from termdeck.workspace.repository.patches import patches_between
from termdeck.workspace.worktrees import landing
from termdeck.workspace.worktrees.listing import LinkedWorktree, UnsavedChanges, unsaved_in
from termdeck.workspace.worktrees.registry import (
    repositories,
    require_free,
    worktree_named,
    worktrees_of,
)

if TYPE_CHECKING:
    from termdeck.deck.session import Session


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
    work = landing.work_of(named(context, worktree))
    return [
        {"path": file.path, "added": file.added, "removed": file.removed, "patch": patch}
        for file, patch in patches_between(work.git, work.old, work.new)
    ]


async def worktree_finish(
    context: Context,
    worktree: str | None,
    merge: bool,
    squash: bool,
    keep: bool,
    into: str | None,
    message: str | None,
) -> str:
    if merge + squash + keep != 1:
        raise UsageError("give one of --merge, --squash and --keep; `worktree diff` shows the work")
    linked = await _idle_worktree(context, worktree)
    linked = replace(linked, base=into or linked.base)
    if keep and not linked.branch:
        raise TermdeckError(f"{linked.name} is on no branch; run `git switch -c NAME` there first")

    def land() -> tuple[LinkedWorktree, str]:
        author, text = identity(linked.repository, context.env), (message or "").strip()
        if not keep:
            landing.target_of(linked)
        head = landing.commit_all(linked, author, text or f"Finish {linked.name}")
        # If the message went into the commit just made, the merge commit does not repeat it.
        text = text if squash or head == linked.head else ""
        if keep:
            done = f"kept the branch {linked.branch}"
        elif landing.land(linked, head, squash, author, text):
            done = f"{'squashed' if squash else 'merged'} {linked.name} into {linked.base}"
        else:
            done = f"{linked.name} adds nothing to {linked.base}"
        return replace(linked, head=head), done

    async def finish() -> str:
        landed, done = await asyncio.to_thread(land)
        try:
            return "; ".join([done, *await _remove(context, landed, None, keep)])
        except WorktreeWouldLose as error:
            raise TermdeckError(f"{done}, but left its worktree: {error}") from error

    # Shielded: typed in the worktree's own pane, this ends its caller halfway.
    return await asyncio.shield(finish())


async def worktree_update(context: Context, worktree: str | None) -> str:
    linked = await _idle_worktree(context, worktree)

    def update() -> list[str]:
        author = identity(linked.repository, context.env)
        landing.target_of(linked)
        landing.commit_all(linked, author, f"Work on {linked.name}")
        return landing.update(linked, author)

    if conflicts := await asyncio.to_thread(update):
        return f"resolve and stage {', '.join(conflicts)} in {linked.path}, then finish it"
    return f"{linked.name} is up to date with {linked.base}"


async def worktree_remove(context: Context, worktree: str | None, lose: str | None) -> str:
    linked = await _idle_worktree(context, worktree)
    told = await asyncio.shield(_remove(context, linked, lose, keep_branch=False))
    return "; ".join([f"removed {linked.name}", *told])


async def _remove(
    context: Context, linked: LinkedWorktree, lose: str | None, keep_branch: bool
) -> list[str]:
    from termdeck.deck.lifecycle import close

    def check_losses() -> LinkedWorktree:
        now = replace(named(context, str(linked.path)), base=linked.base)
        unsaved = unsaved_in(now)
        losses = unsaved.losses(replace(now, own_branch=False) if keep_branch else now)
        if losses and lose != unsaved.code(now):
            raise WorktreeWouldLose(now.name, losses, unsaved.code(now))
        return now

    await asyncio.to_thread(check_losses)
    await asyncio.gather(*(close(context.deck, one) for one in await _sessions_in(context, linked)))
    # Again, since a program may write as it ends.
    told = await asyncio.to_thread(
        lambda: landing.remove(check_losses(), keep_branch, context.paths)
    )
    context.deck.store.later(forget_worktree, str(linked.path))
    return told


async def _idle_worktree(context: Context, word: str | None) -> LinkedWorktree:
    from termdeck.deck.foreground import why_busy

    await context.deck.store.flush()
    linked = await asyncio.to_thread(named, context, word, True)
    for session in await _sessions_in(context, linked):
        if session.id != context.pane and await why_busy(context.deck, session):
            doing = "waiting for you" if session.state is State.BLOCKED else "busy"
            cure = f"wait, or `termdeck close {session.id}`"
            raise TermdeckError(f"{session.name} is {doing} in {linked.name}; {cure}")
    return linked


async def _sessions_in(context: Context, linked: LinkedWorktree) -> list[Session]:
    sessions = list(context.deck.sessions)
    return await asyncio.to_thread(
        lambda: [s for s in sessions if Path(s.record.cwd).resolve().is_relative_to(linked.path)]
    )
