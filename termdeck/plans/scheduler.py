"""Which steps start next. It only looks at the plan and the steps' states."""

import itertools
from collections.abc import Sequence
from dataclasses import field

from termdeck.core.dataclass import dataclass
from termdeck.core.run import Run, RunOptions, RunStatus, StepRun, StepState
from termdeck.plans.model import Plan, Step

_CONFLICTS_BEFORE_ALONE = 2


@dataclass(frozen=True)
class Start:
    steps: tuple[str, ...]
    """The steps for one worker. There are several only with `--fan-out`."""
    lane: int
    alone: bool
    """Nothing else can run meanwhile, so it needs no worktree of its own."""


@dataclass
class Agenda:
    gates: list[str] = field(default_factory=list)
    """Steps that lack only the user's approval."""
    starts: list[Start] = field(default_factory=list)
    wake_at: float | None = None
    """When to look again, if the steps are waiting for a rate limit to end."""


def agenda(
    plan: Plan, steps: Sequence[StepRun], options: RunOptions, now: float, warm: Sequence[int] = ()
) -> Agenda:
    """What can start now. The lanes that are `warm` still have their panes, and are taken first."""
    pairs = _ready(plan, steps)
    gates = [step.id for step, state in pairs if step.gate and not state.approved]
    ready = [(step, state) for step, state in pairs if state.approved or not step.gate]
    # A rate limit applies to the whole account, so it holds every step back.
    if (wake_at := max((state.not_before for _, state in ready), default=0)) > now:
        return Agenda(gates, wake_at=wake_at)
    held = [step for step in steps if step.lane is not None]
    if any(step.alone for step in held):
        return Agenda(gates)
    units = _units(_without_collisions(ready, held), options.fan_out)
    in_order = options.in_place or (options.jobs == 1 and options.on_prompt != "ask")
    if not held and units and (in_order or len(units) == 1):
        return Agenda(gates, [Start(units[0], 0, alone=True)])
    busy = sum(step.state is not StepState.INPUT_REQUIRED for step in held)
    taken = {step.lane for step in held}
    cold = (lane for lane in itertools.count() if lane not in warm)
    lanes = (lane for lane in itertools.chain(warm, cold) if lane not in taken)
    room = 0 if in_order else max(0, options.jobs - busy)
    return Agenda(gates, [Start(unit, next(lanes), alone=False) for unit in units[:room]])


def only_retry_helps(plan: Plan, run: Run) -> bool:
    """Whether the run, if it were resumed, would fail again at once."""
    cut_short = (
        s.lane is not None or (s.state is StepState.CANCELED and not s.skipped) for s in run.steps
    )
    failed = any(step.state is StepState.FAILED for step in run.steps)
    return (
        run.status is RunStatus.FAILED
        and failed
        and not (any(cut_short) or _ready(plan, run.steps))
    )


def is_settled(step: StepRun) -> bool:
    """Whether the steps that wait for this one may start."""
    return step.state is StepState.COMPLETED or step.skipped


def _ready(plan: Plan, steps: Sequence[StepRun]) -> list[tuple[Step, StepRun]]:
    # A step that still has its lane is not yet on the run's branch, or not yet cleared away.
    settled = {step.id for step in steps if step.lane is None and is_settled(step)}
    waiting = (StepState.SUBMITTED, StepState.INPUT_REQUIRED)
    met: dict[int, bool] = {}
    ready = []
    for step, state in zip(plan.steps, steps, strict=True):
        if state.state in waiting and state.lane is None:
            # A group's steps share one tuple, which is then tested once.
            if id(step.after) not in met:
                met[id(step.after)] = settled.issuperset(step.after)
            if met[id(step.after)]:
                ready.append((step, state))
    return ready


def _without_collisions(
    ready: Sequence[tuple[Step, StepRun]], held: Sequence[StepRun]
) -> list[tuple[Step, StepRun]]:
    """Steps that conflicted in the same file take turns. After two conflicts, one runs alone."""
    working = [step for step in held if step.state is not StepState.INPUT_REQUIRED]
    if any(len(_conflicts(step)) >= _CONFLICTS_BEFORE_ALONE for step in working):
        return []
    taken = {name for step in working for names in _conflicts(step) for name in names}
    free = []
    for step, state in ready:
        conflicts = _conflicts(state)
        if len(conflicts) >= _CONFLICTS_BEFORE_ALONE:
            return [] if working else [(step, state)]
        files = {name for names in conflicts for name in names}
        if taken.isdisjoint(files):
            taken |= files
            free.append((step, state))
    return free


def _conflicts(step: StepRun) -> list[list[str]]:
    """The files in conflict, for each of its attempts that had any."""
    return [
        one.evidence.conflicts for one in step.attempts if one.evidence and one.evidence.conflicts
    ]


def _units(ready: Sequence[tuple[Step, StepRun]], fan_out: bool) -> list[tuple[str, ...]]:
    """Group the ready steps by worker. A step that has been tried before gets its own."""
    units: dict[object, list[str]] = {}
    for step, state in ready:
        together = fan_out and step.group and not state.spent
        units.setdefault((step.group, step.agent, step.model) if together else step.id, []).append(
            step.id
        )
    return [tuple(unit) for unit in units.values()]
