"""What a plan would do, as data for `plan check`, and that data as text."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from termdeck.core.text import visible
from termdeck.plans.model import Plan, PlanProblem, Step
from termdeck.plans.parsing.order import stages

_WAITS_SHOWN = 6


def checks_of(step: Step, plan: Plan) -> list[str]:
    """All that the plan asks of the step, as commands."""
    files = (f"test -e {shlex.quote(path)}" for path in step.files)
    return list(dict.fromkeys((*files, *step.checks, *plan.checks)))


def preview(plan: Plan) -> dict[str, Any]:
    shown = "id coordinate title done after gate group line agent model criteria".split()
    return {
        "title": plan.title,
        "dialect": plan.dialect,
        "steps": [
            {name: getattr(step, name) for name in shown} | {"checks": checks_of(step, plan)}
            for step in plan.steps
        ],
        "checks": plan.checks,
        "criteria": plan.criteria,
        "order": [[step.id for step in stage] for stage in stages(plan.steps)],
        "warnings": [warning._asdict() for warning in plan.warnings],
    }


def preview_lines(seen: Mapping[str, Any]) -> list[str]:
    steps = {step["id"]: step for step in seen["steps"]}
    done = [step for step in steps.values() if step["done"]]
    counts = f"{len(steps) - len(done)} to run" + (f", {len(done)} already done" if done else "")
    lines = [f"{seen['title']} ({seen['dialect']}): {counts}".strip(), ""]
    names = {
        name: name if name == step["coordinate"] else f"{step['coordinate']} {name}"
        for name, step in steps.items()
    }
    width = max(map(len, names.values()))
    lines += (f"done  {names[step['id']]:{width}}  {step['title']}" for step in done)
    before: list[str] = []
    for number, stage in enumerate(seen["order"], 1):
        for place, name in enumerate(stage):
            bracket = " " if len(stage) == 1 else {0: "┌", len(stage) - 1: "└"}.get(place, "│")
            start = f"{'' if place else number:>3} {bracket} {names[name]:{width}}"
            lines.append(f"{start}  {steps[name]['title']}")
            margin = f"    {'│' if bracket in '┌│' else ' '} {'':{width}}    "
            lines += (margin + note for note in _notes(steps[name], steps, before, seen["checks"]))
        before = stage
    if seen["checks"]:
        lines += ["", "After every step:", *(f"  {command}" for command in seen["checks"])]
    if seen["criteria"]:
        lines += ["", f"The whole plan has {_counted(seen['criteria'])}."]
    if seen["warnings"]:
        lines += ["", *(f"warning: {PlanProblem(**warning)}" for warning in seen["warnings"])]
    return [visible(line) for line in lines]


def _notes(
    step: Mapping[str, Any], steps: Mapping[str, Any], before: list[str], general: list[str]
) -> Iterator[str]:
    waits = [name for name in step["after"] if not steps[name]["done"]]
    if waits != before:
        more = ", …" if len(waits) > _WAITS_SHOWN else ""
        yield f"after: {', '.join(waits[:_WAITS_SHOWN])}{more}"
    if step["gate"]:
        yield "waits for your approval"
    yield from (f"{key}: {step[key]}" for key in ("agent", "model") if step[key])
    yield from (f"check: {command}" for command in step["checks"] if command not in general)
    if not step["checks"]:
        yield "no check"
    if step["criteria"]:
        yield _counted(step["criteria"])


def _counted(criteria: Sequence[str]) -> str:
    return f"{len(criteria)} {'criteria' if criteria[1:] else 'criterion'} for the reviewer"
