"""Work out what each step waits for, in time and space that grow with the plan's length."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from termdeck.core.dataclass import dataclass
from termdeck.core.text import nearest, one_line
from termdeck.plans.model import PlanProblem, Step
from termdeck.plans.parsing.marks import TaskFence, safe_id
from termdeck.plans.parsing.source import PlanError

Ids = tuple[str, ...]
_NAMES_SUGGESTED = 5


@dataclass(frozen=True)
class PlacedStep:
    step: Step
    parallel: bool
    edges: TaskFence | None

    @property
    def section(self) -> str:
        return self.step.coordinate.partition(".")[0]

    def runs_beside(self, other: "PlacedStep") -> bool:
        return self.parallel and other.parallel and self.section == other.section


def ordered(placed: Sequence[PlacedStep]) -> tuple[Step, ...]:
    """The steps, with `after` and `group` filled in."""
    steps = {one.step.id: one.step for one in placed}
    after = past_done_steps(steps, _waits(placed, _named_waits(placed)))
    keys = [(one.section, id(after[one.step.id])) for one in placed]
    sizes = Counter(keys)
    groups: dict[tuple[str, int], str] = {}
    return tuple(
        replace(
            step,
            after=after[step.id],
            group=groups.setdefault(key, step.coordinate) if sizes[key] > 1 else "",
        )
        for step, key in zip(steps.values(), keys, strict=True)
    )


def _named_waits(placed: Sequence[PlacedStep]) -> dict[str, Ids]:
    ids = {one.step.coordinate: one.step.id for one in placed}
    ids |= {one.step.id.lower(): one.step.id for one in placed}
    problems: list[PlanProblem] = []
    waits: dict[str, Ids] = {}
    for one in placed:
        if not one.edges or one.edges.after is None:
            continue
        found = {name: ids.get(safe_id(name).lower(), "") for name in one.edges.after}
        waits[one.step.id] = tuple(dict.fromkeys(found.values()))
        for name in (name for name, step in found.items() if not step):
            closest = nearest(name, ids.values()) if len(problems) < _NAMES_SUGGESTED else ""
            cure = f"; the nearest is `{closest}`" if closest else ""
            problems.append(PlanProblem(one.edges.line, f"unknown id `{one_line(name)}`{cure}"))
    if problems:
        raise PlanError(*problems)
    return waits


def _waits(placed: Sequence[PlacedStep], named: dict[str, Ids]) -> dict[str, Ids]:
    """A step with no `after` waits for the steps above it that no other step waits for yet."""
    shared: dict[Ids, Ids] = {}
    waits: dict[str, Ids] = {}
    loose_ends: dict[str, None] = {}
    above: Ids = ()
    above_is_loose = False
    for place, one in enumerate(placed):
        if not (place and one.runs_beside(placed[place - 1])):
            above, above_is_loose = shared.setdefault(ends := tuple(loose_ends), ends), True
        name = one.step.id
        if name in named:
            waits[name] = tied = shared.setdefault(named[name], named[name])
        else:
            waits[name], tied = above, above if above_is_loose else ()
            above_is_loose = False
        for other in tied:
            loose_ends.pop(other, None)
        loose_ends[name] = None
    return waits


def past_done_steps(steps: dict[str, Step], waits: dict[str, Ids]) -> dict[str, Ids]:
    """Refuse a cycle, and make a step that waits for a ticked one inherit that one's waits."""
    distinct = {id(ids): ids for ids in waits.values()}
    graph: dict[str | int, Sequence[str | int]] = {name: [id(waits[name])] for name in waits}
    graph.update(distinct.items())
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = [node for node in reversed(error.args[1][1:]) if isinstance(node, str)]
        chain = one_line(" waits for ".join([*cycle, cycle[0]]), 300)
        told = f"these steps form a cycle: {chain}; take one out of an `after`"
        raise PlanError(PlanProblem(min(steps[name].line for name in cycle), told)) from error
    full: dict[int, Ids] = {}
    for key in (node for node in order if isinstance(node, int)):
        ids = distinct[key]
        held = {id(waits[name]) for name in ids if not steps[name].done}
        skipped = dict.fromkeys(id(waits[name]) for name in ids if id(waits[name]) not in held)
        behind = [name for wait in skipped for name in full[wait] if not steps[name].done]
        full[key] = tuple(dict.fromkeys((*behind, *ids))) if behind else ids
    return {name: full[id(ids)] for name, ids in waits.items()}


def stages(steps: Sequence[Step]) -> list[list[Step]]:
    """The steps that are left to do, by the earliest round in which each could start."""
    by_id = {step.id: step for step in steps}
    graph: dict[str | int, Sequence[str | int]] = {step.id: [id(step.after)] for step in steps}
    graph.update((id(step.after), step.after) for step in steps)
    finished: dict[str | int, int] = {}
    for node in TopologicalSorter(graph).static_order():
        is_work = isinstance(node, str) and not by_id[node].done
        finished[node] = max(map(finished.__getitem__, graph[node]), default=0) + is_work
    rounds: dict[int, list[Step]] = {}
    for step in steps:
        if not step.done:
            rounds.setdefault(finished[step.id], []).append(step)
    return [rounds[number] for number in sorted(rounds)]
