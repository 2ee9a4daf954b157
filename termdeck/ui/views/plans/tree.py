"""A run's steps as rows: done, running and next, each under the headings of the plan."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from termdeck.core.run import DoubtKind, Run, StepRun, StepState
from termdeck.core.text import one_line
from termdeck.plans.model import Plan, Step
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line
from termdeck.ui.views.plans.badges import UNVERIFIED, step_badge
from termdeck.ui.views.rows import ListRow

_WORD_WIDTH = 24
_PARTS = ("DONE", "STOPPED", "RUNNING", "WAITING FOR YOU", "NEXT")
_PART_OF = {
    StepState.COMPLETED: "DONE",
    StepState.FAILED: "STOPPED",
    StepState.CANCELED: "STOPPED",
    StepState.WORKING: "RUNNING",
    StepState.INPUT_REQUIRED: "WAITING FOR YOU",
    StepState.SUBMITTED: "NEXT",
}
Actions = Callable[[StepRun], Mapping[str, Handler]]


def _part(step: StepRun) -> str:
    return "SKIPPED" if step.skipped else _PART_OF[step.state]


def most_pressing(run: Run) -> str:
    order = ("WAITING FOR YOU", "STOPPED", "RUNNING", "NEXT", "DONE", "SKIPPED")
    return min(run.steps, key=lambda s: (order.index(_part(s)), s.label != "unverified")).id


def tree_rows(run: Run, plan: Plan, actions: Actions, airy: bool) -> list[ListRow]:
    parts: dict[str, list[tuple[StepRun, Step]]] = {part: [] for part in ("SKIPPED", *_PARTS)}
    for step, planned in zip(run.steps, plan.steps, strict=True):
        parts[_part(step)].append((step, planned))
    headed = len({step.section for step in plan.steps}) > 1
    id_width = min(14, max(len(step.id) for step in run.steps))
    rows: list[ListRow] = []
    for part, steps in parts.items():
        if steps:
            first = steps[0][1].section if headed else ""
            if rows and airy:
                rows.append(ListRow("", []))
            rows.append(ListRow("", [("strong", part), ("muted", f" {len(steps)}  {first}")]))
            rows += _step_rows(steps, headed, id_width, actions)
    return rows


def _step_rows(
    steps: Sequence[tuple[StepRun, Step]], headed: bool, id_width: int, actions: Actions
) -> Iterator[ListRow]:
    groups = ["", *(planned.group for _, planned in steps), ""]
    section = steps[0][1].section
    for at, (step, planned) in enumerate(steps):
        if headed and planned.section != section:
            yield ListRow("", [("muted", f"  {(section := planned.section)}")])
        above, below = (planned.group and planned.group == groups[at + n] for n in (0, 2))
        bracket = ("│" if below else "└") if above else "┌" if below else " "
        left = _step_title(step, bracket, id_width)
        yield ListRow(step.id, left, _step_status(step, planned), partial(actions, step))


def _step_title(step: StepRun, bracket: str, id_width: int) -> Line:
    badge = step_badge(step)
    return [
        ("border", f" {bracket}"),
        (badge.role, f"{badge.shape} "),
        ("muted", f"{step.id:{id_width}}  "),
        ("muted" if step.ticked or step.skipped else "text", step.title),
    ]


def _step_status(step: StepRun, planned: Step) -> Line:
    badge = step_badge(step)
    word = badge.word
    if step.state is StepState.SUBMITTED:
        word = step.activity or ("needs approval" if planned.gate and not step.approved else "")
    elif step.state in (StepState.WORKING, StepState.INPUT_REQUIRED):
        word = step.activity or word
    elif step.label == "completed" and step.verified:
        word = "verified"
        if any(doubt.kind is DoubtKind.LOST_LINES for doubt in step.doubts):
            word, badge = "tests removed, reviewed", UNVERIFIED
    tries = [("muted", f" try {step.spent}")] if step.spent > 1 else []
    return [*tries, (badge.role, f"  {one_line(word, _WORD_WIDTH)}")] if word else tries
