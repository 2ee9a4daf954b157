"""A run's report as plain data, which is what `plan report --json` prints."""

import time
from collections import Counter
from dataclasses import asdict
from typing import Any

from termdeck.core.job import WAITED_OUT
from termdeck.core.run import Attempt, Run, StepRun, StepState
from termdeck.core.secrets import masked, masked_json
from termdeck.core.text import one_line, plural, visible
from termdeck.plans.report.doubts import doubts_of
from termdeck.plans.status import figures, overview
from termdeck.plans.summary import duration, headline, stopped_by

Json = dict[str, Any]

_UNKNOWN = "cost unknown"
_OUTPUT_LINES = 8


def report_of(run: Run) -> Json:
    """The whole report. Its texts are masked, and safe to print."""
    return report_head(run) | {"steps": [step_report(run, step) for step in run.steps]}


def report_head(run: Run) -> Json:
    seconds = _time_worked(run)
    words = Counter(map(_state, run.steps))
    verified = f"{words.pop('verified', 0)} of {plural(len(run.steps), 'step')} verified"
    counts = ", ".join([verified, *(f"{count} {word}" for word, count in words.items())])
    worked = any(step.attempts for step in run.steps)
    told = {
        "headline": headline(run),
        "seconds": round(seconds, 1),
        "totals": [counts, duration(seconds), *([run.spent_text or _UNKNOWN] if worked else [])],
        "stopped_by": stopped_by(run),
        "doubts": [asdict(one) for one in doubts_of(run)],
        "changes": run.changes,
    }
    return overview(run) | dict(masked_json(told))


def step_report(run: Run, step: StepRun, room: int | None = None) -> Json:
    """One step of the report. What its worker said is cut to about `room` characters."""
    seconds = sum(_seconds(run, attempt) for attempt in step.attempts)
    said = (one.outcome.report for one in reversed(step.attempts) if one.outcome)
    evidence = next((one.evidence for one in reversed(step.attempts) if one.evidence), None)
    checks = {one.command: one.passed for one in evidence.checks} if evidence else {}
    decided = (one.outcome.decisions for one in step.attempts if one.outcome)
    told = {
        "title": step.title,
        "label": step.label,
        "state": _state(step),
        "verified": step.verified,
        "why": one_line(_why(step), 600),
        "output": _output(step),
        "agents": [*dict.fromkeys(one_line(one.agent, 60) for one in step.attempts)],
        "attempts": step.spent,
        "waits": sum(
            bool(one.outcome and one.outcome.trouble in WAITED_OUT) for one in step.attempts
        ),
        "seconds": round(seconds, 1),
        "commit": step.commit or None,
        "changed": [*map(visible, evidence.changed)] if evidence else [],
        "checks": [{"command": one_line(one, 400), "passed": ok} for one, ok in checks.items()],
        "report": visible(_shortened(next(filter(None, said), ""), room)).strip(),
        "decisions": [*dict.fromkeys(one_line(text, 1000) for some in decided for text in some)],
    }
    return {"id": step.id} | dict(masked_json(told)) | figures(step.spending)


def _shortened(text: str, room: int | None) -> str:
    """Cut the text between two words, since half a secret would not be masked."""
    if room is None or len(text) <= room:
        return text
    return " ".join([*text[:room].rsplit(maxsplit=1)[:-1], "…"])


def _state(step: StepRun) -> str:
    if step.ticked and not step.failing:
        return "done before"
    words = {"completed": "verified", "submitted": "not started", "input-required": "waiting"}
    if step.attempts:
        words["submitted"] = "not finished"
    return "unverified" if step.failing else words.get(step.label, str(step.label))


def _why(step: StepRun) -> str:
    why = step.verdict if step.label in ("completed", "unverified") else step.activity
    return "" if why in (step.label, "cancelled") else why


def _output(step: StepRun) -> list[str]:
    """The last words of the check, hook or reviewer that failed it."""
    if step.state is not StepState.FAILED or not step.attempts:
        return []
    lines = filter(str.strip, masked(step.attempts[-1].failure).splitlines()[1:])
    return [one_line(line, 200) for line in [*lines][-_OUTPUT_LINES:]]


def _seconds(run: Run, attempt: Attempt) -> float:
    """A run can stop in the middle of an attempt, as when its reviewer meets a cap."""
    return (attempt.ended_at or run.ended_at or time.time()) - attempt.started_at


def _time_worked(run: Run) -> float:
    """Attempts side by side count once, and the hours that the run stood still do not count."""
    attempts = (one for step in (*run.steps, *run.removed) for one in step.attempts)
    total = reached = 0.0
    for attempt in sorted(attempts, key=lambda one: one.started_at):
        end = attempt.started_at + _seconds(run, attempt)
        total += max(0, end - max(reached, attempt.started_at))
        reached = max(reached, end)
    return total


def facts_of(step: Json) -> list[str]:
    """Who worked on a step of the report, how often, for how long and at what cost."""
    if not step["agents"]:
        return []
    tries = f"{step['attempts']} attempts" if step["attempts"] > 1 else ""
    waits = f"{plural(step['waits'], 'wait')} for the provider" if step["waits"] else ""
    facts = [", ".join(step["agents"]), tries, waits, duration(step["seconds"]), step["spent"]]
    return [*filter(None, facts)]
