import asyncio
from dataclasses import replace
from typing import Any

from termdeck.commands.context import Context
from termdeck.commands.handlers.landing_message import task_subject
from termdeck.commands.handlers.worktrees import (
    idle_worktree,
    landing_caller,
    remove_worktree,
    work_in,
)
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.plans.landing.finished import WorktreeFinished
from termdeck.plans.landing.opening import landing_of
from termdeck.plans.landing.request import LandingWay
from termdeck.plans.lookup import run_named
from termdeck.plans.results.merging import RunFallsShort, merge_run, record_landing, shortfall_of
from termdeck.plans.runs import Runs
from termdeck.workspace.worktrees.merging import target_of


class WorktreeLeft(TermdeckError):
    """The work has landed, but its worktree could not be removed."""

    def __init__(self, done: str, obstacle: TermdeckError) -> None:
        super().__init__(f"{done}, but left its worktree: {obstacle}")
        self.done, self.obstacle = done, obstacle


async def plan_merge(
    context: Context,
    run: str | None,
    into: str | None,
    message: str | None,
    partial: bool,
    **flags: Any,
) -> str:
    deck, way = context.deck, LandingWay(message=(message or "").strip(), **flags)
    id = await deck.store.run(run_named, context.paths, run, context.cwd)
    found = await deck.part(Runs).fetch(id)
    return await merge_run(landing_caller(context), found, into, way, partial)


async def worktree_finish(
    context: Context,
    worktree: str | None,
    merge: bool,
    into: str | None,
    message: str | None,
    partial: bool,
    **flags: Any,
) -> str:
    way = LandingWay(message=(message or "").strip(), **flags)
    if merge + way.squash + way.keep + way.pr != 1:
        ways = "--merge, --squash, --pr and --keep"
        raise UsageError(f"give one of {ways}; `worktree diff` shows the work")
    linked, keeps_branch = await idle_worktree(context, worktree), way.keep or way.pr
    linked = replace(linked, base=into or linked.base)
    if keeps_branch and not linked.branch:
        raise TermdeckError(f"{linked.name} is on no branch; run `git switch -c NAME` there first")
    work, run = await work_in(context, linked, way)
    if not way.keep:
        await asyncio.to_thread(target_of, linked)
        if run and shortfall_of(run) and not partial:
            raise RunFallsShort(run)
    # The prompts in a run's worktree are its workers', and name no more than a step.
    subject = "" if run else await task_subject(context.deck, linked)
    async with landing_of(landing_caller(context), work, way) as landing:
        await landing.commit_changes(subject or f"Finish {linked.name}")
        done = f"kept the branch {linked.branch}" if way.keep else await landing.land()
        if run:
            await record_landing(context.deck, run, landing, done)
        done = await landing.publish(done)
    try:
        # The checks may have taken long, and an agent there may have been given work meanwhile.
        await idle_worktree(context, str(linked.path))
        # Shielded: typed in the worktree's own pane, this ends its caller halfway.
        removal = remove_worktree(context, linked, None, keeps_branch, landed=landing.head)
        told = await asyncio.shield(removal)
    except TermdeckError as error:
        raise WorktreeLeft(done, error) from error
    context.deck.events.emit(WorktreeFinished(str(linked.path), not way.keep, context.client))
    return "; ".join([done, *told])
