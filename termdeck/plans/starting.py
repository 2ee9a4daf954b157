"""From what the user asked for to a run. Whatever can be refused is refused before it exists."""

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from termdeck.agents.catalogue import Profiles
from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.headless.command import dialect_of, worker_invocation
from termdeck.config.project import ProjectSettings
from termdeck.config.sections.plans import PlanSettings
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.paths import Paths, private_folder
from termdeck.core.run import Run, RunOptions, StepRun, StepState
from termdeck.core.secrets import MASK, masked, masked_json
from termdeck.core.session import NO_FALLBACK
from termdeck.deck.containers.wrapping import check_choice
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.plans.deadline import deadline_from
from termdeck.plans.driver.drivers import Drivers
from termdeck.plans.driver.roles import reviewer_for, worker_for
from termdeck.plans.driver.stand_ins import check_stand_in
from termdeck.plans.folder import RunFolder
from termdeck.plans.model import Plan
from termdeck.plans.repair.source import digest_of
from termdeck.plans.runs import Runs
from termdeck.plans.threads import blocking
from termdeck.plans.workers.choice import agent_for_run
from termdeck.plans.workers.trust import require_trust_for_run
from termdeck.store.runs import RunChange, save_run
from termdeck.workspace.commits import (
    commit_of,
    current_branch,
    empty_commit,
    identity,
    uncommitted,
)

_COUNTS = (("jobs", 32), ("attempts", 100))
_LIMITS = ("idle_timeout", "max_time", "max_memory", "max_cpu", "max_cost", "max_tokens")
EXCLUSIVE = (
    ("agent", "agent_command"),
    ("reviewer", "review_command"),
    ("reviewer", "no_review"),
    ("review_command", "no_review"),
)


def options_from(
    asked: Mapping[str, Any], settings: PlanSettings, own: ProjectSettings
) -> RunOptions:
    """Check the options, and fill the gaps from the settings.

    `asked` holds None, False or an empty list for what was not given.
    """
    for one, other in EXCLUSIVE:
        if asked.get(one) and asked.get(other):
            raise UsageError(f"give {spelled(one)} or {spelled(other)}, not both")
    for name, most in _COUNTS:
        if asked.get(name) is not None and not 1 <= asked[name] <= most:
            raise UsageError(f"{spelled(name)} takes a number from 1 to {most}")
    for name in _LIMITS:
        if (asked.get(name) or 0) < 0:
            raise UsageError(f"{spelled(name)} cannot be negative; 0 is no limit")
    check_choice(asked.get("docker"), bool(asked.get("preserve_anthropic_api_key")))
    given = {f.name: asked[f.name] for f in fields(RunOptions) if asked.get(f.name) is not None}
    for name, value in [*given.items(), *(("check", one) for one in given.get("checks", ()))]:
        if isinstance(value, str) and not value.strip():
            raise UsageError(f"{spelled(name)} is empty; give a value, or leave it out")
    usual = ("agent", "jobs", "attempts", "idle_timeout", "max_time", "max_memory", "max_cpu")
    options = RunOptions(**{name: getattr(settings, name) for name in usual} | given)
    options.agent = given.get("agent") or own.default_agent or options.agent
    options.allow = [*settings.allow, *given.get("allow", ())]
    options.until = deadline_from(given["until"]) if "until" in given else 0
    options.default_checks = list(settings.check if own.check is None else own.check)
    return options


def new_run(
    paths: Paths,
    profiles: Profiles,
    plan: Plan,
    file: str,
    project: Path,
    options: RunOptions,
    env: Mapping[str, str],
) -> Run:
    """Build the run's record, without storing or starting it. It blocks."""
    choose_agents(profiles, plan, options, str(project), env)
    id = secrets.token_hex(3)
    run = Run(id, masked(plan.title), str(project), file, time.time(), options, {})
    run.steps = [StepRun(step.id, masked(step.title), ticked=step.done) for step in plan.steps]
    for step in run.steps:
        step.state = StepState.COMPLETED if step.ticked else step.state
    if not os.path.lexists(project / ".git"):
        options.in_place = options.no_commit = True
        run.folder = run.project
    elif options.in_place:
        if options.fan_out and not options.no_commit:
            why = "in place, a failed step's changes would be committed with the others'"
            raise UsageError(f"{why}; drop --fan-out or --in-place, or add --no-commit")
        run.folder, run.branch = run.project, current_branch(project)
    else:
        words = re.findall(r"[a-z0-9]+", run.title.replace(MASK, "").lower())[:5]
        # git cannot have both a branch and a folder of branches with one name.
        prefix = "termdeck-" if commit_of(project, "refs/heads/termdeck") else "termdeck/"
        run.branch = prefix + "-".join([*words, id])[-60:].lstrip("-")
        run.folder = os.path.realpath(paths.worktrees / id / project.name)
        run.base = run.tip = commit_of(project, "HEAD")
        run.started_on = current_branch(project)
    return run


async def start_run(deck: Deck, run: Run, plan: Plan, env: Mapping[str, str]) -> None:
    runs = deck.part(Runs)
    await runs.loaded
    if not (run.options.in_place or run.base):
        project = Path(run.project)
        author = await blocking(identity, project, env)
        run.base = run.tip = await blocking(empty_commit, project, author, "Begin")
    folder = RunFolder.of(deck.paths, run.id)
    try:
        await blocking(_write_request, folder, run)
        # Nothing is awaited between this and `runs.add`, so two starts cannot both pass.
        refuse_rival(runs, run)
    except TermdeckError:
        await blocking(shutil.rmtree, folder.path, ignore_errors=True)
        raise
    deck.part(Environments).keep(run, env)
    runs.add(run, plan)
    driver = deck.part(Drivers).of(run)
    await driver.environment.set(env)
    whole = RunChange.of(run, dict(enumerate(run.steps)), open=True)
    await deck.store.run(save_run, replace(whole, plan=plan.to_json()))
    await driver.journal.log_event("run-started", f"run {run.id} started: {run.title}")
    driver.wake()


def start_warnings(run: Run, profiles: Profiles) -> list[str]:
    """Warnings on where the run will not do what the user may expect. It blocks."""
    options, profile = run.options, profiles.get(run.options.agent)
    usage, who = (profile.usage, profile.name) if profile else ("none", "a command")
    told, project = [], Path(run.project)
    left_out = [] if options.in_place else uncommitted(project)
    if any(str(project / path) != run.plan_file for path in left_out):
        told.append("the run starts from your last commit, without your uncommitted changes")
    if options.max_cost and usage == "none":
        told.append(f"{who} reports no cost, so --max-cost does not count its work")
    if options.max_tokens and usage == "none":
        told.append(f"{who} reports no tokens, so --max-tokens does not count its work")
    dialect = profile and dialect_of(profile)
    confined = not (options.interactive or options.docker or options.permission == "full")
    if options.allow and confined and dialect and dialect.sandboxed:
        told.append(f"headless, {who} lets no command out of its sandbox; --interactive would")
    if options.on_prompt == "ask" and profile and profile.headless and not options.interactive:
        told.append(f"headless, {who} never asks; --on-prompt ask needs --interactive")
    return told


def refuse_rival(runs: Runs, run: Run) -> None:
    """Refuse a second run in a folder, since the two would verify and commit each other's work."""
    for other in runs.all():
        if other is not run and other.active and other.folder == run.folder:
            raise TermdeckError(
                f"run {other.id} is working in this folder; wait for it, or "
                f"`termdeck plan cancel {other.id}`"
            )


def choose_agents(
    profiles: Profiles, plan: Plan, options: RunOptions, cwd: str, env: Mapping[str, str]
) -> None:
    steps = [step for step in plan.steps if not step.done]
    if options.agent_command:
        options.agent = ""
    elif options.agent or not all(step.agent for step in steps):
        options.agent = agent_for_run(profiles, options.agent, options, cwd, env).name
    if (fallback := options.fallback_agent.lower()) == options.agent and fallback:
        raise UsageError(f"{fallback} cannot take over from itself; give another --fallback-agent")
    if fallback not in ("", NO_FALLBACK):
        fallback = check_stand_in(profiles, fallback, options, cwd, env)
    options.fallback_agent = fallback
    workers = {worker_for(step, options) for step in steps}
    for role in workers | {reviewer_for(step, options) for step in steps}:
        if role and role.agent:
            profile = agent_for_run(profiles, role.agent, options, cwd, env)
            worker_invocation(
                profile, role.model, WorkerRights("edits", cwd, (), bool(profile.headless))
            )
            if options.fan_out and role in workers and not profile.fans_out:
                raise UsageError(f"{profile.name} starts no subagents; drop --fan-out")
            headless = bool(profile.headless) and not (options.interactive and role in workers)
            require_trust_for_run(profile, headless, options, cwd, env)


def _write_request(folder: RunFolder, run: Run) -> None:
    private_folder(folder.path)
    named = ("id", "title", "project", "plan_file", "created_at", "branch", "folder", "base")
    request = {name: getattr(run, name) for name in named}
    request["options"] = masked_json(asdict(run.options))
    folder.request.write_text(json.dumps(request, indent=2) + "\n")
    for path in (folder.raw_transcript, folder.clean_transcript, folder.diff):
        path.touch()
    if run.plan_file:
        folder.plan.write_bytes(Path(run.plan_file).read_bytes())
        run.plan_digest = digest_of(run.plan_file, run.plan_config)


def spelled(name: str) -> str:
    return "--" + name.replace("_", "-")
