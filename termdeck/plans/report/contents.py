"""A run's report as plain data, which is what `plan report --json` prints."""

import time
from dataclasses import asdict
from typing import Any

from termdeck.core.run import Attempt, Run, StepRun
from termdeck.core.secrets import masked_json
from termdeck.core.text import one_line, visible
from termdeck.plans.report.doubts import doubts_of
from termdeck.plans.status import overview
from termdeck.plans.summary import attempts_of, duration, headline, retry_cure, spending

Json = dict[str, Any]


def report_of(run: Run) -> Json:
    """Its texts are safe to print. `took` and `spent` are the figures in words."""
    seconds = (run.ended_at or time.time()) - run.created_at
    told = {
        "headline": headline(run),
        "seconds": round(seconds, 1),
        "took": duration(seconds),
        "spent": spending(attempts_of(run)),
        "stopped_by": "" if run.reason.endswith(retry_cure(run)) else one_line(run.reason, 1000),
        "doubts": [asdict(one) for one in doubts_of(run)],
        "changes": run.changes,
        "steps": [_step(step) for step in run.steps],
    }
    return overview(run) | dict(masked_json(told))


def _step(step: StepRun) -> Json:
    seconds = sum(map(_seconds, step.attempts))
    said = (one.outcome.report for one in reversed(step.attempts) if one.outcome)
    evidence = next((one.evidence for one in reversed(step.attempts) if one.evidence), None)
    checks = {one.command: one.passed for one in evidence.checks} if evidence else {}
    decided = (one.outcome.decisions for one in step.attempts if one.outcome)
    return {
        "id": step.id,
        "title": step.title,
        "label": step.label,
        "state": step_word(step),
        "verified": step.verified,
        "why": one_line(_why(step), 600),
        "agents": [*dict.fromkeys(one_line(one.agent, 60) for one in step.attempts)],
        "attempts": step.spent,
        "seconds": round(seconds, 1),
        "took": duration(seconds) if step.attempts else "",
        "tokens": sum(one.tokens for one in step.attempts),
        "cost_usd": round(step.cost_usd, 6),
        "spent": spending(step.attempts),
        "commit": step.commit or None,
        "changed": [*map(visible, evidence.changed)] if evidence else [],
        "checks": [{"command": one_line(one, 400), "passed": ok} for one, ok in checks.items()],
        "report": visible(next(filter(None, said), "")).strip(),
        "decisions": [*dict.fromkeys(one_line(text, 1000) for some in decided for text in some)],
    }


def step_word(step: StepRun) -> str:
    if step.ticked and not step.failing:
        return "done before"
    words = {"completed": "verified", "submitted": "not started", "input-required": "waiting"}
    if step.attempts:
        words["submitted"] = "not finished"
    return "unverified" if step.failing else words.get(step.label, str(step.label))


def _why(step: StepRun) -> str:
    why = step.verdict if step.label in ("completed", "unverified") else step.activity
    return "" if why in (step.label, "cancelled") else why


def _seconds(attempt: Attempt) -> float:
    return (attempt.ended_at or time.time()) - attempt.started_at


def facts_of(step: Json) -> list[str]:
    """Who worked on a step of the report, how often, for how long and at what cost."""
    tries = f"{step['attempts']} attempts" if step["attempts"] > 1 else ""
    return [*filter(None, [", ".join(step["agents"]), tries, step["took"], step["spent"]])]


def totals_of(report: Json) -> list[str]:
    """How many steps ended each way, and the whole run's time and cost."""
    words = [step["state"] for step in report["steps"]]
    verified = f"{words.count('verified')} of {len(words)} steps verified"
    others = [f"{words.count(one)} {one}" for one in dict.fromkeys(words) if one != "verified"]
    return [*filter(None, [", ".join([verified, *others]), report["took"], report["spent"]])]
