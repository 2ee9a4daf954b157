"""What in a run deserves a look before it is merged."""

from collections.abc import Iterator
from enum import StrEnum

from termdeck.core.dataclass import dataclass
from termdeck.core.run import DoubtKind, Run, RunStatus, StepRun, StepState
from termdeck.core.text import listed, one_line, plural, visible
from termdeck.plans.denials import denials_of

_LONGEST = 400


class Worry(StrEnum):
    """The gravest come first."""

    FAILED = "failed"
    UNVERIFIED = "unverified"
    TESTS_REMOVED = "tests removed"
    CHECK_CHANGED = "check changed"
    WORK_UNDONE = "work undone"
    BUILD_EDITED = "build edited"
    NOT_COMMITTED = "not committed"
    SKIPPED = "skipped"
    DENIED = "denied"
    PLAN_EDITED = "plan edited"
    RETRIED = "retried"


GRAVE = (Worry.FAILED, Worry.UNVERIFIED, Worry.TESTS_REMOVED, Worry.WORK_UNDONE)
_OF_THE_STEP = (Worry.FAILED, Worry.UNVERIFIED, Worry.SKIPPED, Worry.RETRIED)
"""These tell how a step stands. The other kinds tell what its worker did."""
_DESPITE_A_REVIEW = {
    DoubtKind.LOST_LINES: Worry.TESTS_REMOVED,
    DoubtKind.BUILD_EDITED: Worry.BUILD_EDITED,
    DoubtKind.CHECK_CHANGED: Worry.CHECK_CHANGED,
    DoubtKind.UNDOES_STEP: Worry.WORK_UNDONE,
}


@dataclass(frozen=True)
class RunDoubt:
    kind: Worry
    step: str
    text: str
    cure: str = ""
    """A command that deals with it."""
    options: str = ""
    """For a denial: the options that would allow it."""


def doubts_of(run: Run) -> list[RunDoubt]:
    """The gravest come first. What one worker did for several steps is listed under the first."""
    found: dict[tuple[str, Worry, str], RunDoubt] = {}
    for step in run.steps:
        worker = step.attempts[-1].nonce if step.attempts else ""
        for one in _of_step(run, step):
            owner = step.id if one.kind in _OF_THE_STEP else worker or step.id
            found.setdefault((owner, one.kind, one.text), one)
    return sorted(found.values(), key=lambda one: list(Worry).index(one.kind))


def _of_step(run: Run, step: StepRun) -> Iterator[RunDoubt]:
    def doubt(kind: Worry, text: str, cure: str = "") -> RunDoubt:
        return RunDoubt(kind, step.id, one_line(text, _LONGEST), cure)

    retry = f"termdeck plan retry {run.id} {step.id}"
    done, last = step.state is StepState.COMPLETED, step.attempts[-1] if step.attempts else None
    if step.skipped:
        yield doubt(Worry.SKIPPED, "the run went on without it", retry)
    elif step.state is StepState.FAILED:
        tries = f"; it had {step.spent} attempts" if step.spent > 1 else ""
        yield doubt(Worry.FAILED, step.activity + tries, retry)
    elif step.label == "unverified" or (done and step.failing):
        yield doubt(Worry.UNVERIFIED, _why_unverified(step), retry)
    passed = "; its reviewer passed that" if step.verified else ""
    told: list[str] = []
    for kind, worry in _DESPITE_A_REVIEW.items():
        if texts := _landed_doubts(step, kind):
            told += texts
            yield doubt(worry, listed(texts) + passed)
    if done and last and last.evidence:
        if files := last.evidence.entangled:
            why = f"it changed lines of yours that were not committed, in {listed(files)}"
            yield doubt(Worry.NOT_COMMITTED, why)
        # The line that says why it is unverified has named the altered files already.
        named = [] if step.verified or step.failing else last.evidence.altered
        if files := [one for one in last.evidence.ignored if not {one, f"{one}/"} & {*named}]:
            yield doubt(Worry.NOT_COMMITTED, f"git ignores {listed(files)}")
    for denial in denials_of(step):
        if step.state is StepState.FAILED:
            cure = f"{retry} {denial.cure}"
        else:
            going = run.status is not RunStatus.COMPLETED
            cure = f"termdeck plan resume {run.id} {denial.cure}" if going else ""
        what = one_line(denial.what, _LONGEST)
        yield RunDoubt(Worry.DENIED, step.id, what, visible(cure), visible(denial.cure))
    if any(one.evidence and one.evidence.plan_edited for one in step.attempts):
        yield doubt(Worry.PLAN_EDITED, "the plan was changed during its work; that was undone")
    if step.state is not StepState.FAILED and (why := _why_retried(step, told)):
        yield doubt(Worry.RETRIED, why)


def _why_unverified(step: StepRun) -> str:
    """Its verdict, without the doubts that get a line of their own."""
    if step.failing or not step.doubts:
        return step.verdict or "no check or reviewer passed it"
    others = [one.text for one in step.doubts if one.kind not in _DESPITE_A_REVIEW]
    on_the_review = step.verdict.rpartition("; ")[2]
    return "; ".join(filter(None, [listed(others, joint="; "), on_the_review]))


def _landed_doubts(step: StepRun, kind: DoubtKind) -> list[str]:
    """The doubts of one kind about work that landed. What a refused attempt removed is no loss."""
    weighed = (one.evidence.doubts or () for one in step.attempts if one.evidence and one.landed)
    doubts = [doubt for some in weighed for doubt in some]
    doubts += step.doubts if step.state is StepState.COMPLETED else ()
    own = (one for one in doubts if one.kind is kind and one.step == step.id)
    return list(dict.fromkeys(one.text for one in own))


def _why_retried(step: StepRun, told: list[str]) -> str:
    """It leaves out the causes that other lines have `told`."""
    if step.spent < 2:
        return ""
    failures = (one.failure.partition("\n")[0] for one in step.attempts if one.counted)
    causes = dict.fromkeys(one for one in failures if one and not any(t in one for t in told))
    return ": ".join(filter(None, [plural(step.spent, "attempt"), "; ".join(causes)]))
