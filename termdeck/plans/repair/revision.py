"""The plan that a run goes on with, once the user has edited its file. It changes no run."""

import itertools
from collections.abc import Collection, Iterator, Mapping
from dataclasses import field, replace

from termdeck.core.dataclass import dataclass
from termdeck.core.run import Run, StepRun, StepState
from termdeck.plans.model import Plan, Step
from termdeck.plans.parsing.order import past_done_steps
from termdeck.plans.repair.wording import order_changes, plan_changes, step_changes
from termdeck.plans.step_identity import instructions


@dataclass
class Revision:
    plan: Plan
    changes: list[str] = field(default_factory=list)
    edited: set[str] = field(default_factory=set)
    """The steps that were there before, and are different now."""
    reopened: set[str] = field(default_factory=set)
    """Those that were done, and must be done again."""
    ticked: set[str] = field(default_factory=set)
    """Those that the user has ticked."""


def revised(run: Run, old: Plan, new: Plan, earlier: Mapping[str, Step]) -> Revision:
    """Compare two plans. `earlier` has the old form of each new step, as `matched` found it."""
    states = {state.id: state for state in run.steps}
    steps = _with_lasting_ids(run, new, earlier)
    revision = Revision(new, [*plan_changes(old, new)])
    for step in steps:
        if was := old.by_id.get(step.id):
            _compare(revision, was, step, states[step.id])
        else:
            revision.changes.append(f"added {step.id}: {step.title}")
    present = {step.id for step in steps}
    for at, was in enumerate(old.steps):
        if was.id in present:
            continue
        stays = states[was.id].state is StepState.COMPLETED and not states[was.id].ticked
        if stays:
            steps.insert(min(at, len(steps)), _off_the_plan(was))
        if was.line:
            fate = "; it is done, so its work stays" if stays else ""
            revision.changes.append(f"removed {was.id}: {was.title}{fate}")
    revision.changes += order_changes(old, [step for step in steps if step.line])
    done = {id for id, state in states.items() if state.state is StepState.COMPLETED}
    revision.plan = waiting_past(replace(new, steps=tuple(steps)), done - revision.reopened)
    return revision


def waiting_past(plan: Plan, done: Collection[str]) -> Plan:
    """A step that waits for one of these also waits for whatever is left to do before that one."""
    steps = {step.id: replace(step, done=step.done or step.id in done) for step in plan.steps}
    after = past_done_steps(steps, {step.id: step.after for step in plan.steps})
    return replace(plan, steps=tuple(replace(step, after=after[step.id]) for step in plan.steps))


def _compare(revision: Revision, was: Step, now: Step, state: StepRun) -> None:
    told = [*step_changes(was, now)]
    if state.state is not StepState.COMPLETED:
        # If the step has landed before, the tick is the run's and not the user's.
        if now.done and not (was.done or state.commit or any(a.landed for a in state.attempts)):
            revision.ticked.add(now.id)
            told.append("ticked, so it counts as done")
    elif state.ticked and was.done and now.boxes:
        revision.reopened.add(now.id)
        told.append("no longer ticked, so it will be done")
    elif not now.done and instructions(was) != instructions(now):
        revision.reopened.add(now.id)
        told.append("it was done, and will be done again")
    if told:
        revision.edited.add(now.id)
        revision.changes += (f"{now.id}: {one}" for one in told)


def _with_lasting_ids(run: Run, new: Plan, earlier: Mapping[str, Step]) -> list[Step]:
    """A step that was there keeps its id. A new one whose id is taken gets a letter added."""
    taken = {state.id.lower() for state in (*run.steps, *run.removed)}
    wanted = {step.id.lower() for step in new.steps}
    ids = {id: was.id for id, was in earlier.items()}
    for step in new.steps:
        if step.id not in ids:
            others = (id for id in _lettered(step.id) if id.lower() not in wanted)
            names = itertools.chain([step.id], others)
            ids[step.id] = next(id for id in names if id.lower() not in taken)
            taken.add(ids[step.id].lower())
    after: dict[str, tuple[str, ...]] = {}
    for waits, waiting in new.waits().items():
        after |= dict.fromkeys((step.id for step in waiting), tuple(ids[id] for id in waits))
    return [replace(step, id=ids[step.id], after=after[step.id]) for step in new.steps]


def _lettered(id: str) -> Iterator[str]:
    yield from (id + letter for letter in "abcdefgh")
    yield from (f"{id}-{number}" for number in itertools.count(9))


def _off_the_plan(step: Step) -> Step:
    """A finished step that was removed from the file. It stays, but its checks no longer count."""
    return replace(step, coordinate="", after=(), checks=(), files=(), group="", line=0, boxes=())
