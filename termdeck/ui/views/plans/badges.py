"""How a run, a step and a draft stand, as a shape and a word."""

import time

from termdeck.core.clock import clock_text
from termdeck.core.run import Run, RunStatus, StepRun
from termdeck.core.spending import Spending
from termdeck.plans.drafting.draft_files import Draft
from termdeck.plans.drafting.drafts import PlanDrafts
from termdeck.ui.badges import Badge
from termdeck.ui.text.spans import Line

UNVERIFIED = Badge(0, "?", "unverified", "warning")
_BY_LABEL = {
    "submitted": Badge(0, "○", "next", "muted"),
    "working": Badge(0, "●", "working", "accent"),
    "input-required": Badge(0, "▲", "waiting", "warning"),
    "paused": Badge(0, "‖", "paused", "warning"),
    "completed": Badge(0, "✓", "done", "ok"),
    "unverified": UNVERIFIED,
    "skipped": Badge(0, "–", "skipped", "muted"),
    "failed": Badge(0, "✗", "failed", "error"),
    "canceled": Badge(0, "■", "cancelled", "muted"),
}


def step_badge(step: StepRun) -> Badge:
    if step.failing:
        return UNVERIFIED
    return Badge(0, "✓", "done before", "muted") if step.ticked else _BY_LABEL[step.label]


def unverified(run: Run) -> int:
    return sum(step.label == "unverified" for step in run.steps)


def run_badge(run: Run) -> Badge:
    return status_badge(run.status, unverified(run))


def status_badge(status: str, unverified_steps: int) -> Badge:
    """Another machine's version may have a status that this one lacks."""
    doubtful = status == RunStatus.COMPLETED and unverified_steps
    return UNVERIFIED if doubtful else _BY_LABEL.get(status, Badge(0, "?", "unknown", "muted"))


def draft_badge(drafts: PlanDrafts, draft: Draft) -> Badge:
    if draft.id in drafts.activity:
        return Badge(0, "●", "drafting", "accent")
    if draft.edited:
        return Badge(0, "◇", "edited", "accent")
    return Badge(0, "◇", *(("needs work", "warning") if draft.objections else ("ready", "ok")))


def waiting(run: Run) -> str:
    """Until when it waits for a limit or an outage to end, or ""."""
    now, until = time.time(), max(step.not_before for step in run.steps)
    return f"waits until {clock_text(until, now)}" if run.active and until > now else ""


def progress(run: Run) -> str:
    return f"{run.done}/{len(run.steps)}"


def progress_bar(run: Run, width: int) -> Line:
    filled = width * run.done // max(1, len(run.steps))
    return [(run_badge(run).role, "━" * filled), ("border", "─" * (width - filled))]


def spend(spending: Spending) -> str:
    """Tokens stand in for a cost that is unknown."""
    if cost := spending.cost_text:
        return cost
    if (tokens := spending.tokens) >= 1000:
        return f"{tokens / 1000:.0f}k tok"
    return f"{tokens} tok" if tokens else ""
