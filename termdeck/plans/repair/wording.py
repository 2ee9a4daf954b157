"""Say how an edited plan differs from the one before."""

from collections.abc import Iterator, Sequence

from termdeck.core.text import listed, one_line
from termdeck.plans.model import Plan, Step
from termdeck.plans.step_identity import instructions, unticked

_IDS_NAMED = 12


def list_changes(noun: str, was: Sequence[str], now: Sequence[str]) -> Iterator[str]:
    gone = [f"`{one_line(one)}`" for one in was if one not in now]
    come = [f"`{one_line(one)}`" for one in now if one not in was]
    if len(gone) == len(come):
        yield from (f"the {noun} {a} is now {b}" for a, b in zip(gone, come, strict=True))
    else:
        yield from (f"the {noun} {one} is dropped" for one in gone)
        yield from (f"the {noun} {one} is new" for one in come)


def plan_changes(was: Plan, now: Plan) -> Iterator[str]:
    if was.title != now.title:
        yield f"the plan's title is now “{now.title}”"
    yield from list_changes("plan's check", was.checks, now.checks)
    if unticked(was.context) != unticked(now.context):
        yield "the plan's notes have changed"
    if was.criteria != now.criteria:
        yield "the plan's criteria have changed"


def step_changes(was: Step, now: Step) -> Iterator[str]:
    if was.title != now.title:
        yield f"“{was.title}” is now “{now.title}”"
    elif instructions(was) != instructions(now):
        yield "its text has changed"
    yield from list_changes("check", was.checks, now.checks)
    yield from list_changes("required file", was.files, now.files)
    if was.gate != now.gate:
        yield "it now waits for approval" if now.gate else "it no longer waits for approval"
    for noun, before, after in (("agent", was.agent, now.agent), ("model", was.model, now.model)):
        if before != after:
            yield f"its {noun} is now {after or 'that of the run'}"


def order_changes(old: Plan, steps: Sequence[Step]) -> Iterator[str]:
    present = {step.id for step in steps}
    was = [step.id for step in old.steps if step.line]
    now = [step.id for step in steps]
    pairs = zip((id for id in was if id in present), (id for id in now if id in was), strict=False)
    if moved := [after for before, after in pairs if before != after]:
        yield f"the order is now {named(now[now.index(moved[0]) : now.index(moved[-1]) + 1])}"
    elif was == now:
        # Otherwise every step next to an added or a removed one would be listed.
        for step in steps:
            before = old.by_id[step.id]
            if before.group != step.group or not {*step.after} <= {*before.after}:
                yield f"{step.id}: it now waits for {named(step.after) or 'no step'}"
        contexts = {step.id: (step.context, old.by_id[step.id].context) for step in steps}
        differ = {pair for pair in {*contexts.values()} if unticked(pair[0]) != unticked(pair[1])}
        if ids := [id for id, pair in contexts.items() if pair in differ]:
            yield f"the text above {named(ids)} has changed"


def named(ids: Sequence[str]) -> str:
    return listed(ids, _IDS_NAMED)
