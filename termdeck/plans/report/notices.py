"""A run in a line or two: on its workers' panes, and in its notices."""

from termdeck.core.run import Run, RunStatus, StepRun
from termdeck.core.secrets import masked
from termdeck.core.signal import Signal, SignalKind
from termdeck.core.text import one_line, plural
from termdeck.inbox.signals import new_signal
from termdeck.plans.report.doubts import GRAVE, RunDoubt, Worry, doubts_of
from termdeck.plans.summary import headline, stopped_by

_STEPS_NAMED = 2


def pane_caption(step: StepRun) -> str:
    """The step, and who or what is at work on it."""
    attempt = step.attempts[-1]
    job = attempt.job.name.partition(" ")[0].partition("-")[0]
    doing = {"worker": attempt.agent, "reviewer": "review", "setup": "setup", "": attempt.agent}
    return _caption(step, doing.get(job, "check"))


def pane_remark(step: StepRun) -> str:
    """Why this is not the step's first attempt."""
    if len(step.attempts) < 2 or not (cause := step.attempts[-2].failure.partition("\n")[0]):
        return ""
    return one_line(masked(f"attempt {len(step.attempts)}, since {cause}"), 160)


def failure_notice(run: Run, step: StepRun) -> Signal:
    """The notice of a step that has used up its attempts, in a run that goes on."""
    cure = f"`termdeck plan retry {run.id} {step.id}` tries it again"
    text = f"{run.title}: {step.activity}; the run goes on without it, and {cure}"
    notice = new_signal(run.name, SignalKind.FAILED, text)
    notice.caption = _caption(step, step.attempts[-1].agent)
    return notice


def ending_notice(run: Run) -> str:
    """The notice of a run that has stopped. The cause comes first, since notices get cut short."""
    doubts = doubts_of(run)
    steps = {step.id: step for step in run.steps}
    grave = {one.step: one for one in reversed(doubts) if one.kind in GRAVE}
    told = [_with_cause(steps[one.step], one) for one in doubts if grave.get(one.step) is one][
        :_STEPS_NAMED
    ]
    if run.status is not RunStatus.COMPLETED and (cause := stopped_by(run)):
        cut_short = [s for s in run.steps if s.attempts and s.label == "submitted"]
        last = max(cut_short, key=lambda step: step.attempts[-1].started_at, default=None)
        told.insert(0, f"stopped at {_named(last)}: {cause}" if last else cause)
    more = f"`termdeck plan report {run.id}` shows {plural(len(doubts), 'doubt')}" if doubts else ""
    return f"{run.title}: " + "; ".join(filter(None, [*told, headline(run), more]))


def _with_cause(step: StepRun, doubt: RunDoubt) -> str:
    """A notice gives one doubt for each step, so an unverified step gets its whole verdict."""
    verdict = one_line(step.verdict, 400) if doubt.kind is Worry.UNVERIFIED else ""
    return f"{_named(step)} {doubt.kind}: {verdict or doubt.text}"


def _named(step: StepRun) -> str:
    agent = f" ({one_line(step.attempts[-1].agent, 30)})" if step.attempts else ""
    return f"{step.id} “{one_line(step.title, 60)}”{agent}"


def _caption(step: StepRun, who: str) -> str:
    parts = [f"{step.id} {one_line(step.title, 60)}", one_line(who, 30)]
    return masked(" · ".join(filter(None, parts)))
