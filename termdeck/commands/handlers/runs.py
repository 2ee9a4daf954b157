import asyncio
import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termdeck.commands.context import Context
from termdeck.core.control import reach_server
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.run import Run, RunStatus
from termdeck.plans.export import a2a_tasks
from termdeck.plans.lookup import run_named, workspaces_at
from termdeck.plans.report.contents import report_of
from termdeck.plans.status import details, overview
from termdeck.store.runs import load_decisions, load_run, run_ids
from termdeck.workspace.projects.registry import main_database
from termdeck.workspace.root import workspace_root

if TYPE_CHECKING:
    from termdeck.plans.control import RunControl

Json = dict[str, Any]


async def plan_run(
    context: Context,
    file: str | None,
    goal: str | None,
    plan_config: str | None,
    check: list[str],
    again: bool,
    dry_run: bool,
    detach: bool,
    **asked: Any,
) -> Json:
    """Returns once the run has started. Unless told to `detach`, the command line then watches."""
    from termdeck.config.sections.plans import PlanSettings
    from termdeck.deck.projects import Projects
    from termdeck.deck.reload import settings_for
    from termdeck.plans import starting
    from termdeck.plans.dry_run import describe_dry_run
    from termdeck.plans.merged_steps import without_merged
    from termdeck.plans.parsing.plan import goal_plan, read_plan
    from termdeck.plans.repair.wording import named

    if bool(file) == (goal is not None):
        raise UsageError("give a plan's file, or else --goal TEXT")
    if plan_config and not file:
        raise UsageError("--plan-config changes a file's steps; leave it out with --goal")
    deck, env = context.deck, context.env
    project = await asyncio.to_thread(workspace_root, Path(context.cwd))
    settings = await settings_for(deck, env)
    own = await deck.part(Projects).settings_at(str(project), settings, env)
    options = starting.options_from(asked | {"checks": check}, settings[PlanSettings], own)
    options.trust |= dry_run  # It starts no agent.
    if file:
        file = os.path.realpath(os.path.join(context.cwd, os.path.expanduser(file)))
        overrides = Path(context.cwd, plan_config) if plan_config else None
        plan = await asyncio.to_thread(read_plan, Path(file), overrides, options.dialect)
    else:
        plan = goal_plan(goal or "")
    merged: list[str] = []
    if file and not again:
        plan, merged = await asyncio.to_thread(without_merged, plan, Path(file), project)
    run = await asyncio.to_thread(
        starting.new_run, deck.paths, deck.profiles, plan, file or "", project, options, env
    )
    run.plan_config = os.path.join(context.cwd, plan_config) if plan_config else ""
    if dry_run:
        return await asyncio.to_thread(describe_dry_run, run, plan, deck.profiles)
    warnings = [*map(str, plan.warnings)]
    if merged:
        were = f"{named(merged)} {'was' if len(merged) == 1 else 'were'}"
        warnings.append(f"{were} done by an earlier run and merged; --again does every step")
    warnings += await asyncio.to_thread(starting.start_warnings, run, deck.profiles)
    # Shielded: a caller that hangs up must not leave a run half made.
    await asyncio.shield(starting.start_run(deck, run, plan, env))
    return details(run, context.paths) | {"warnings": warnings}


async def plan_watch(context: Context, run: str | None) -> Json:
    control = await _control(context, run)
    await control.until_at_rest(context.progress)
    return details(control.run, context.paths)


async def plan_pause(context: Context, run: str | None) -> str:
    return await (await _control(context, run)).pause()


async def plan_resume(context: Context, run: str | None, **asked: Any) -> str:
    control = await _control(context, run)
    return await asyncio.shield(
        control.resume(_repair_options(context, control, asked), context.env)
    )


async def plan_approve(context: Context, run: str | None, step: str | None) -> str:
    from termdeck.commands.approving import check_may_approve

    control, step = await _control_and_step(context, run, step)
    if context.pane in control.run.lanes:
        raise TermdeckError("a worker cannot open its own run's gate; approve from another pane")
    check_may_approve(context)
    return await control.approve(step)


async def plan_retry(context: Context, run: str | None, step: str | None, **asked: Any) -> str:
    control, step = await _control_and_step(context, run, step)
    asked = _repair_options(context, control, asked)
    return await asyncio.shield(control.retry(step, asked, context.env))


async def plan_skip(context: Context, run: str | None, step: str | None) -> str:
    control, step = await _control_and_step(context, run, step)
    return await asyncio.shield(control.skip(step, context.env))


async def plan_cancel(context: Context, run: str | None) -> str:
    return await asyncio.shield((await _control(context, run)).cancel())


async def plan_remove(context: Context, run: str, lose: str | None) -> str:
    from termdeck.plans.results.removal import remove_run

    found = (await _control(context, run)).run
    told = await asyncio.shield(remove_run(context.deck, found, lose))
    return "; ".join([f"removed run {found.id}", *told])


async def plan_prune(context: Context, all: bool) -> str:
    from termdeck.plans.results.removal import RunWouldLose

    store, removed, kept = context.deck.store, 0, 0
    project = None if all else await store.run(workspaces_at, context.paths, context.cwd)
    for id in await store.run(run_ids, project):
        if (await store.run(load_run, id)).status not in (RunStatus.COMPLETED, RunStatus.CANCELED):
            continue
        try:
            context.progress(await plan_remove(context, id, None))
            removed += 1
        except TermdeckError as error:
            why = f"it holds {error.losses}" if isinstance(error, RunWouldLose) else error
            context.progress(f"kept run {id}: {why}")
            kept += 1
    return f"{removed} removed, {kept} kept"


async def plan_note(context: Context, text: str | None, run: str | None, clear: bool) -> str:
    return await (await _control(context, run)).note(text, clear)


def plan_list(context: Context, all: bool) -> list[Json]:
    with main_database(context.paths) as database:
        project = None if all else workspaces_at(database, context.paths, context.cwd)
        runs = [load_run(database, id) for id in run_ids(database, project)]
    _keep_going(context, runs)
    return [overview(run) for run in runs]


def plan_status(context: Context, run: str | None) -> Json:
    return details(_stored(context, run), context.paths)


def plan_report(context: Context, run: str | None) -> Json:
    return report_of(_stored(context, run))


def plan_export(context: Context, run: str | None) -> str:
    return json.dumps(a2a_tasks(_stored(context, run)), indent=2)


def plan_decisions(context: Context) -> list[Json]:
    with main_database(context.paths) as database:
        project = workspaces_at(database, context.paths, context.cwd)
        return [asdict(decision) for decision in load_decisions(database, project)]


def _repair_options(context: Context, control: "RunControl", asked: Json) -> Json:
    if context.pane in control.run.lanes:
        raise TermdeckError("a worker cannot change its own run; do that from another pane")
    config = asked["plan_config"] and os.path.join(context.cwd, asked["plan_config"])
    return asked | {"checks": asked["check"], "plan_config": config}


def _stored(context: Context, word: str | None) -> Run:
    with main_database(context.paths) as database:
        run = load_run(database, run_named(database, context.paths, word, context.cwd))
    _keep_going(context, [run])
    return run


def _keep_going(context: Context, runs: Sequence[Run]) -> None:
    """Start a server if there is none, so that a run that is shown as working really is."""
    if context.live is None and any(run.active for run in runs):
        reach_server(context.paths, start=True).close()


async def _control(context: Context, word: str | None) -> "RunControl":
    from termdeck.plans.control import RunControl
    from termdeck.plans.runs import Runs

    deck = context.deck
    id = await deck.store.run(run_named, context.paths, word, context.cwd)
    return RunControl(deck, await deck.part(Runs).fetch(id))


async def _control_and_step(
    context: Context, run: str | None, step: str | None
) -> tuple["RunControl", str | None]:
    """One word alone is a step of the latest run, unless it is no such step and names a run."""
    from termdeck.plans.control import find_step
    from termdeck.plans.runs import Runs

    if step or not run:
        return await _control(context, run), step
    deck = context.deck
    names_run = await deck.store.run(run_ids, prefix=run.lower(), limit=1)
    try:
        latest = await _control(context, None)
    except TermdeckError:
        return await _control(context, run), None
    if names_run and not find_step(deck.part(Runs), latest.run, run):
        return await _control(context, run), None
    return latest, run
