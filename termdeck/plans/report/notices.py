"""A run in a line or two: on its workers' panes, and in the notice that it has stopped."""

from termdeck.core.run import Run, RunStatus, StepRun
from termdeck.core.secrets import masked
from termdeck.core.text import one_line, plural
from termdeck.plans.report.doubts import GRAVE, doubts_of
from termdeck.plans.summary import headline, stopped_by

_STEPS_NAMED = 2


def pane_caption(step: StepRun) -> str:
    """The step, and who or what is at work on it."""
    attempt = step.attempts[-1]
    job = attempt.job.name.partition(" ")[0].partition("-")[0]
    doing = {"worker": attempt.agent, "reviewer": "review", "setup": "setup", "": attempt.agent}
    who = one_line(doing.get(job, "check"), 30)
    return masked(" · ".join(filter(None, [f"{step.id} {one_line(step.title, 60)}", who])))


def pane_remark(step: StepRun) -> str:
    """Why this is not the step's first attempt."""
    if len(step.attempts) < 2 or not (cause := step.attempts[-2].failure.partition("\n")[0]):
        return ""
    return one_line(masked(f"attempt {len(step.attempts)}, since {cause}"), 160)


def ending_notice(run: Run) -> str:
    """The cause comes first, since a notice is often cut short."""
    doubts = doubts_of(run)
    steps = {step.id: step for step in run.steps}
    grave = {one.step: one for one in reversed(doubts) if one.kind in GRAVE}
    told = [
        f"{_named(steps[one.step])} {one.kind}: {one.text}"
        for one in doubts
        if grave.get(one.step) is one
    ][:_STEPS_NAMED]
    if run.status is not RunStatus.COMPLETED and (cause := stopped_by(run)):
        cut_short = [s for s in run.steps if s.attempts and s.label == "submitted"]
        last = max(cut_short, key=lambda step: step.attempts[-1].started_at, default=None)
        told.insert(0, f"stopped at {_named(last)}: {cause}" if last else cause)
    more = f"`termdeck plan report {run.id}` shows {plural(len(doubts), 'doubt')}" if doubts else ""
    return f"{run.title}: " + "; ".join(filter(None, [*told, headline(run), more]))


def _named(step: StepRun) -> str:
    agent = f" ({one_line(step.attempts[-1].agent, 30)})" if step.attempts else ""
    return f"{step.id} “{one_line(step.title, 60)}”{agent}"
