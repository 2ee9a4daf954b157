"""A run in words: one line, and `summary.md`."""

from collections.abc import Iterator

from termdeck.core.run import Attempt, Run, StepRun, StepState
from termdeck.core.text import one_line, visible
from termdeck.plans.folder import EDITED_PLAN, RunFolder


def headline(run: Run) -> str:
    labels = [step.label for step in run.steps]
    parts = [f"{run.done} of {len(labels)} steps done"]
    parts += [
        f"{labels.count(word)} {word}" for word in ("unverified", "skipped") if word in labels
    ]
    if run.cost_usd or run.tokens:
        parts.append(run.cost_text or f"{run.tokens} tokens")
    return f"run {run.id} {run.status}: {', '.join(parts)}"


def stopped_by(run: Run) -> str:
    """Why it stopped, unless that is only that steps have failed."""
    return "" if run.reason.endswith(retry_cure(run)) else one_line(run.reason, 1000)


def duration(seconds: float) -> str:
    """In its two largest units, such as `2h 05m`."""
    minutes, rest = divmod(max(0, round(seconds)), 60)
    if minutes >= 60:
        return f"{minutes // 60}h {minutes % 60:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def retry_cure(run: Run) -> str:
    return f"`termdeck plan retry {run.id}` tries again, and `plan skip` goes on without"


def summary(run: Run, folder: RunFolder) -> str:
    lines = [f"# {run.title}", "", f"{headline(run).capitalize()}.", ""]
    lines += [run.reason, ""] if run.reason else []
    lines += [f"- Branch: `{run.branch}`"] if run.branch else []
    lines += [f"- Folder: `{run.folder}`", f"- Spent: {run.spent_text or 'unknown'}"]
    for step in run.steps:
        lines += ["", f"## {step.id}: {step.title}", "", *_step(run, step, folder)]
    return visible("\n".join(lines)) + "\n"


def _step(run: Run, step: StepRun, folder: RunFolder) -> Iterator[str]:
    state = "done before this run" if step.ticked else step.label
    yield f"**{state}**" + (f", as `{step.commit[:12]}`" if step.commit else "")
    if step.state is StepState.COMPLETED and step.verdict:
        yield f"\nWhy: {one_line(step.verdict, 600)}."
    if step.work and run.options.in_place:
        yield f"\n`termdeck checkpoint revert {step.work}` goes back to before it."
    elif step.work:
        yield f"\nIts unverified work is kept: `git show {step.work[:12]}`."
    for attempt in step.attempts:
        ending = attempt.outcome.ending if attempt.outcome else "not finished"
        spent = f", {attempt.spent_text}" if attempt.spent_text else ""
        yield f"\nAttempt {attempt.number} (`{one_line(attempt.agent, 60)}`): {ending}{spent}"
        yield from (f"- {line}" for line in _evidence(attempt))
        if attempt.evidence and attempt.evidence.plan_edited:
            kept = folder.attempt(step, attempt) / EDITED_PLAN
            yield f"- The plan was edited meanwhile. That was undone, and is kept in `{kept}`"


def _evidence(attempt: Attempt) -> Iterator[str]:
    if evidence := attempt.evidence:
        yield f"Files changed: {len(evidence.changed)}"
        if evidence.sensitive:
            yield f"Test and build files among them: {', '.join(evidence.sensitive)}"
        if evidence.amended:
            yield f"Rewritten by a check, and checked again: {', '.join(evidence.amended)}"
        if evidence.ignored:
            yield f"Ignored by git, so not committed: {', '.join(evidence.ignored)}"
        for check in evidence.checks:
            when = " after merging" if check.merged_onto else ""
            yield f"`{one_line(check.command)}` {'passed' if check.passed else 'failed'}{when}"
        for review in evidence.reviews:
            yield f"Review: {one_line(review.text, 400)}"
    if attempt.outcome:
        yield from (f"Denied: {one_line(denied)}" for denied in attempt.outcome.denied)
        yield from (f"Decision: {decision}" for decision in attempt.outcome.decisions)
    if attempt.failure:
        yield f"Not done: {one_line(attempt.failure, 600)}"
