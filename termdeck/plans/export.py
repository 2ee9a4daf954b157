"""A run in the JSON of the A2A protocol, version 1: a task for each step."""

from datetime import UTC, datetime
from typing import Any

from termdeck.core.run import Attempt, Run, StepRun

Json = dict[str, Any]


def a2a_tasks(run: Run) -> Json:
    """The run as the protocol's `ListTasksResponse`."""
    return {"tasks": [_task(run, step) for step in run.steps], "totalSize": len(run.steps)}


def _task(run: Run, step: StepRun) -> Json:
    task = f"{run.id}/{step.id}"

    def message(name: str, role: str, text: str) -> Json:
        ids = {"messageId": f"{task}/{name}", "contextId": run.id, "taskId": task}
        return ids | {"role": f"ROLE_{role}", "parts": [{"text": _valid(text)}]}

    history = []
    for attempt in step.attempts:
        asked = f"{step.title}\n\n{attempt.briefing}".strip()
        history.append(message(f"{attempt.number}/request", "USER", asked))
        if outcome := attempt.outcome:
            said = outcome.report or outcome.problem or outcome.ending
            history.append(message(f"{attempt.number}/report", "AGENT", said))
    last = step.attempts[-1] if step.attempts else None
    changed_at = (last.ended_at or last.started_at) if last else run.created_at
    return {
        "id": task,
        "contextId": run.id,
        "status": {
            "state": f"TASK_STATE_{step.state.name}",
            "message": message("status", "AGENT", step.activity or step.label),
            "timestamp": datetime.fromtimestamp(changed_at, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        },
        "history": history,
        "artifacts": [_evidence(task, attempt) for attempt in step.attempts if attempt.evidence],
        "metadata": {
            "title": step.title,
            "verified": step.verified,
            "verdict": _valid(step.verdict),
            "skipped": step.skipped,
            "commit": step.commit,
            "costUsd": step.spending.known_cost,
        },
    }


def _evidence(task: str, attempt: Attempt) -> Json:
    assert attempt.evidence
    evidence = attempt.evidence
    data = {
        "changedFiles": [*map(_valid, evidence.changed)],
        "testAndBuildFiles": [*map(_valid, evidence.sensitive)],
        "checks": [{"command": _valid(c.command), "passed": c.passed} for c in evidence.checks],
        "reviews": [{"passed": r.passed, "text": _valid(r.text)} for r in evidence.reviews],
        "failure": _valid(attempt.failure),
        "tokens": attempt.tokens,
        "costUsd": attempt.known_cost,
    }
    name = f"{task}/{attempt.number}/evidence"
    return {"artifactId": name, "name": "evidence", "parts": [{"data": data}]}


def _valid(text: str) -> str:
    """The protocol takes only UTF-8, which a file's name need not be."""
    return text.encode(errors="replace").decode()
