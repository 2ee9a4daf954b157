"""Runs as `plan list` and `plan status` give them."""

import time
from dataclasses import asdict
from typing import Any

from termdeck.core.paths import Paths
from termdeck.core.run import Run, StepRun
from termdeck.core.spending import Spending
from termdeck.plans.denials import denials_of
from termdeck.plans.folder import RunFolder
from termdeck.plans.report.doubts import doubts_of
from termdeck.plans.summary import headline


def figures(spending: Spending) -> dict[str, Any]:
    """An unknown cost is null. `cost` and `spent` are the figures in words."""
    return {
        "cost_usd": spending.known_cost,
        "estimated": spending.estimated,
        "tokens": spending.tokens,
        "unpriced_tokens": spending.unpriced_tokens,
        "cost": spending.cost_text,
        "spent": spending.spent_text,
    }


def overview(run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "title": run.title,
        "status": run.status,
        "reason": run.reason,
        "shortfall": run.shortfall or None,
        "done": run.done,
        "total": len(run.steps),
        "unverified": sum(step.label == "unverified" for step in run.steps),
        "branch": run.branch or None,
        "merged_into": run.merged_into or None,
        "pull_request": run.pull_request or None,
        **figures(run),
        "project": run.project,
        "plan": run.plan_file or None,
        "created_at": run.created_at,
        "ended_at": run.ended_at,
    }


def details(run: Run, paths: Paths) -> dict[str, Any]:
    return overview(run) | {
        "headline": headline(run),
        "worktree": run.folder,
        "folder": str(RunFolder.of(paths, run.id).path),
        "until": run.options.until or None,
        "notes": run.notes,
        "changes": run.changes,
        "doubts": [asdict(one) for one in doubts_of(run)],
        "steps": [_step(step) for step in run.steps],
    }


def _step(step: StepRun) -> dict[str, Any]:
    return {
        "id": step.id,
        "title": step.title,
        "state": step.state,
        "attempts": step.spent,
        "verified": step.verified,
        "verdict": step.verdict,
        "doubts": [asdict(doubt) for doubt in step.doubts],
        "agent": step.attempts[-1].agent if step.attempts else None,
        "label": step.label,
        "skipped": step.skipped,
        "activity": step.activity,
        "session": step.session or None,
        "commit": step.commit or None,
        "waits_until": step.not_before if step.not_before > time.time() else None,
        "denied": [denial._asdict() for denial in denials_of(step)],
        **figures(step.spending),
        "history": [
            {name: value for name, value in asdict(attempt).items() if name != "job"}
            for attempt in step.attempts
        ],
    }
