"""What a run would do, for `--dry-run`: the plan's preview, with its agents and commands."""

import shlex
from collections.abc import Mapping
from typing import Any

from termdeck.agents.catalogue import Profiles
from termdeck.agents.headless.command import worker_invocation
from termdeck.core.run import Run, RunOptions
from termdeck.plans.driver.roles import (
    Role,
    access_for,
    checks_for,
    reviewer_for,
    reviews_all,
    worker_for,
)
from termdeck.plans.model import Plan
from termdeck.plans.parsing.preview import preview, preview_lines


def describe_dry_run(run: Run, plan: Plan, profiles: Profiles) -> dict[str, Any]:
    seen, options = preview(plan), run.options
    for step, shown in zip(plan.steps, seen["steps"], strict=True):
        checks, worker = checks_for(step, plan, options), worker_for(step, options)
        reviewer = reviewer_for(step, options)
        shown["checks"], shown["agent"], shown["model"] = checks, worker.agent, worker.model
        shown["command"] = _command(profiles, worker, options, checks)
        shown["review_command"] = reviewer and _command(profiles, reviewer, options, None)
        shown["always_reviewed"] = bool(reviewer) and (reviews_all(options) or not checks)
    return seen | {"in_place": options.in_place, "jobs": 1 if options.in_place else options.jobs}


def dry_run_lines(seen: Mapping[str, Any]) -> list[str]:
    where = "in this folder" if seen["in_place"] else "on a new branch, in its own worktree"
    lines = [*preview_lines(seen), "", f"It would run {where}, up to {seen['jobs']} at a time."]
    for step in seen["steps"]:
        if not step["done"]:
            lines.append(f"{step['id']}  worker: {step['command']}")
            if step["review_command"]:
                when = "" if step["always_reviewed"] else ", if in doubt"
                lines.append(f"{step['id']}  reviewer{when}: {step['review_command']}")
            elif not step["checks"]:
                lines.append(f"{step['id']}  would be unverified")
    return lines


def _command(profiles: Profiles, role: Role, options: RunOptions, checks: list[str] | None) -> str:
    if role.command:
        return role.command
    profile = profiles[role.agent]
    access = access_for(profile, options, "HANDOFF", checks)
    return shlex.join(worker_invocation(profile, role.model, access).command)
