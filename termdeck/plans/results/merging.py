"""Land a run's branch. What is particular to a run is here, and the rest in `plans/landing/`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.run import DoubtKind, Run, StepState
from termdeck.core.session import Image
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.withheld import unmasked
from termdeck.plans.control import RunControl
from termdeck.plans.driver.checks import distinct_checks
from termdeck.plans.driver.drivers import Drivers
from termdeck.plans.driver.jobs import check_variables
from termdeck.plans.driver.roles import own_checks
from termdeck.plans.folder import RunFolder
from termdeck.plans.landing.landing import Landing
from termdeck.plans.landing.opening import LandingCaller, landing_of
from termdeck.plans.landing.request import LandingChecks, LandingWay, LandingWork
from termdeck.plans.parsing.ticking import only_ticks_differ, tick
from termdeck.plans.report.markdown import report_markdown
from termdeck.plans.results.unsaved_work import branch_of, unsaved_files
from termdeck.plans.runs import Runs
from termdeck.plans.sites.plan_file import plan_path_in
from termdeck.plans.threads import blocking
from termdeck.workspace.commits import commit_of
from termdeck.workspace.git import Git
from termdeck.workspace.worktrees.listing import (
    LinkedWorktree,
    checkout_of,
    count_and_name,
    unsaved_in,
)
from termdeck.workspace.worktrees.merging import MergeConflict, target_of

_HARMFUL = (
    DoubtKind.EMPTY_DIFF,
    DoubtKind.LOST_LINES,
    DoubtKind.BUILD_EDITED,
    DoubtKind.UNDOES_STEP,
)


class RunFallsShort(TermdeckError):
    """Landing the run needs a yes."""

    def __init__(self, run: Run) -> None:
        self.cause = shortfall_of(run)
        super().__init__(f"{self.cause}; --partial lands it as it is")


def shortfall_of(run: Run) -> str:
    if run.done < len(run.steps):
        return f"run {run.id} has {run.done} of {len(run.steps)} steps done"
    # With --no-review nobody has looked at these, although the run counts as a success.
    unseen = (
        f"{step.id} is unverified: {step.verdict}"
        for step in run.steps
        if step.label == "unverified" and any(one.kind in _HARMFUL for one in step.doubts)
    )
    cause = run.shortfall or "; ".join(unseen)
    return cause and f"in run {run.id}, {one_line(cause, 300)}"


async def merge_run(
    caller: LandingCaller, run: Run, into: str | None, way: LandingWay, partial_too: bool
) -> str:
    """Returns what was done, in words."""
    deck = caller.deck
    async with RunControl(deck, run).held_at_rest():
        linked, has_news = await blocking(_mergeable, run, into)
        work = await work_of_run(deck, run, linked, way, caller.env)
        async with landing_of(caller, work, way) as landing:
            try:
                if has_news and shortfall_of(run) and not partial_too:
                    await landing.require_mergeable()
                    raise RunFallsShort(run)
                told = await landing.land() if has_news else landing.nothing_to_land()
                await record_landing(deck, run, landing, told)
                told = await landing.publish(told)
            except MergeConflict as error:
                where = run.folder if linked.exists else f"a checkout of {run.branch}"
                cure = f"`git merge {linked.base}` in {where} lets you resolve that"
                raise TermdeckError(f"{error.cause}; {cure}") from error
            if landing.pull_request:
                await record_landing(deck, run, landing, told)
    return told


async def work_of_run(
    deck: Deck, run: Run, linked: LinkedWorktree, way: LandingWay, env: Mapping[str, str]
) -> LandingWork:
    plan, options, name = deck.part(Runs).plan(run), run.options, plan_path_in(run)
    states = zip(plan.steps, run.steps, strict=True)
    done = [step for step, one in states if one.state is StepState.COMPLETED and not one.ticked]
    checks: LandingChecks = {}
    if not (way.no_check or way.keep):
        given = unmasked(options.checks, env, f"termdeck plan merge {run.id}")
        options = replace(options, checks=given)
        asked = [(one, step.id) for step in done for one in own_checks(step, plan, options)]
        checks = await blocking(_with_variables, asked, run, linked)
    return LandingWork(
        linked,
        image=Image(options.docker, options.preserve_anthropic_api_key) if options.docker else None,
        env=run.env,
        checks=checks,
        began_at=run.base,
        title=run.title,
        report=partial(report_markdown, run),
        plan=name,
        settle_plan=lambda users: tick(users, *done),
        set_plan_aside=partial(_plan_set_aside, name, linked, RunFolder.of(deck.paths, run.id)),
    )


async def record_landing(deck: Deck, run: Run, landing: Landing, told: str) -> None:
    """Store the landing. The run takes the ids of the signed commits, since it may yet go on."""
    copies, journal = landing.copies, deck.part(Drivers).of(run).journal
    run.merged_into = landing.merged_into or run.merged_into
    run.pull_request = landing.pull_request or run.pull_request
    run.base, run.tip, run.shown = (copies.get(id, id) for id in (run.base, run.tip, run.shown))
    for step in run.steps:
        step.commit = copies.get(step.commit, step.commit)
        for attempt in step.attempts:
            attempt.landed = copies.get(attempt.landed, attempt.landed)
    await journal.save(*run.steps if copies else (), at_rest=True)
    if told:
        await journal.log_event("run-merged", told)


def _with_variables(
    asked: Sequence[tuple[str, str]], run: Run, linked: LinkedWorktree
) -> LandingChecks:
    """Each check gets the variables that it had in the run. It blocks."""
    steps = {step.id: step for step in run.steps}
    distinct = distinct_checks(asked, linked.path if linked.exists else linked.repository)
    return {
        check: {"TERMDECK_RUN": run.id, **check_variables(steps[id])}
        for check, id in distinct.items()
    }


def _mergeable(run: Run, into: str | None) -> tuple[LinkedWorktree, bool]:
    """The run's branch, and whether it has commits that the base lacks.

    Raises if it cannot land.
    """
    if run.options.in_place:
        raise TermdeckError(f"run {run.id} worked in place, so there is nothing to merge")
    if run.options.no_commit:
        raise TermdeckError(f"run {run.id} made no commits; its changes are in {run.folder}")
    branch = branch_of(run)
    branch = replace(branch, base=into or branch.base)
    if not branch.head:
        raise TermdeckError(f"the branch {run.branch} is gone, so there is nothing to merge")
    if files := unsaved_files(run, branch):
        left = count_and_name(files, "uncommitted file")
        raise TermdeckError(f"{run.folder} has {left}; commit or remove that first")
    target_of(branch)
    has_news = bool(unsaved_in(branch).commits)
    if not (has_news or run.done):
        raise TermdeckError(f"{shortfall_of(run)}, so there is nothing to merge")
    return branch, has_news


@contextmanager
def _plan_set_aside(
    name: str, branch: LinkedWorktree, folder: RunFolder, head: str
) -> Iterator[None]:
    """git refuses to replace an uncommitted plan, even by the same one with more ticks.

    An edit that the run has taken up, and that its branch lacks, is put back with the ticks.
    """
    checkout = checkout_of(branch.repository, branch.base)
    if not (name and checkout and _is_uncommitted(checkout, name)):
        yield
        return
    path, git = checkout / name, Git(checkout, {"GIT_LITERAL_PATHSPECS": "1"})
    written, staged = path.read_bytes(), git.run("ls-files", "-z", "--stage", "--", name)
    landing = git.run("cat-file", "--filters", f"{head}:{name}", accept=(0, 128))
    ticked = next(
        (one for one in (landing, folder.plan.read_bytes()) if only_ticks_differ(written, one)),
        None,
    )
    if not (landing and ticked):
        yield
        return
    (folder.path / "plan.before-merge.md").write_bytes(written)
    mode, before = path.stat().st_mode, commit_of(checkout, "HEAD")
    try:
        if before and git.run("ls-tree", "HEAD", "--", name):
            git.run("checkout", "-q", "HEAD", "--", name)
        else:
            git.run("update-index", "--force-remove", "--", name)
            path.unlink()
        yield
    finally:
        if commit_of(checkout, "HEAD") == before:
            path.write_bytes(written)
            path.chmod(mode)
            git.run("update-index", "-z", "--index-info", stdin=staged)
        elif ticked != landing:
            path.write_bytes(ticked)


def _is_uncommitted(checkout: Path, name: str) -> bool:
    git, path = Git(checkout, {"GIT_LITERAL_PATHSPECS": "1"}), checkout / name
    if os.path.islink(path) or not path.is_file():
        return False
    return bool(git.run("status", "--porcelain", "--untracked-files=all", "--", name))
