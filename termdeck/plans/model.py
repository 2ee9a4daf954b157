"""A plan as data: what the parser makes, and what a run stores and works through."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from typing import Any, Literal, NamedTuple

from termdeck.core.dataclass import dataclass

Dialect = Literal[
    "prd",
    "cursor",
    "task-sections",
    "spec-kit",
    "kiro",
    "outline",
    "checklist",
    "heading-groups",
    "goal",
]


class PlanProblem(NamedTuple):
    line: int
    """Counted from 1. It is 0 for a problem with the whole plan."""
    text: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.text}" if self.line else self.text


@dataclass(frozen=True)
class Step:
    id: str
    """Unique in its plan, whatever the letter case, and safe in a file's or a branch's name."""
    coordinate: str
    """Its section and its place there, both from 1, such as `s1.1`."""
    title: str
    """One line, free of control characters."""
    detail: str = ""
    """The step's markdown after its title."""
    context: str = ""
    """The headings that it stands under, and their prose. A worker also needs `Plan.context`."""
    section: str = ""
    """The nearest of those headings."""
    done: bool = False
    after: tuple[str, ...] = ()
    """The steps to wait for. They may stand later in the plan, and never form a cycle."""
    checks: tuple[str, ...] = ()
    """Shell commands that must exit 0. `Plan.checks` apply as well."""
    files: tuple[str, ...] = ()
    """Paths, from the workspace's root, that must exist."""
    gate: bool = False
    """It waits for the user's approval before it starts."""
    group: str = ""
    """Shared by the steps of one parallel group; "" for a step that is in none."""
    line: int = 0
    """Where it starts in the file, from 1; 0 when there is no file."""
    twin: int = 0
    """How many earlier steps have its section and title. It tells them apart when lines move."""
    boxes: tuple[int, ...] = ()
    """The lines of its open boxes, or of the heading or record that is ticked in their place."""
    fingerprint: int = 0
    """A checksum of the file that ignores ticks. While it matches, `boxes` are still right."""
    agent: str = ""
    model: str = ""
    criteria: tuple[str, ...] = ()
    """What its author says must be true once it is done. The reviewer judges these."""
    ticked_as: str = ""
    """Its dialect, where a tick is more than filling in `boxes`."""


@dataclass(frozen=True)
class Plan:
    title: str
    dialect: Dialect
    steps: tuple[Step, ...]
    """In the file's order, or in that of its priorities and dependencies."""
    checks: tuple[str, ...] = ()
    """Shell commands that must exit 0 after every step."""
    context: str = ""
    """The narrative that is about the whole plan."""
    warnings: tuple[PlanProblem, ...] = ()
    criteria: tuple[str, ...] = ()
    """What must be true once the whole plan is done; one step alone may meet only some."""

    @cached_property
    def by_id(self) -> Mapping[str, Step]:
        return {step.id: step for step in self.steps}

    def waits(self) -> dict[tuple[str, ...], list[Step]]:
        """Each distinct `after`, with the steps that have it.

        The steps of a group share one tuple, so 250 steps that follow 250 others are one wait on
        250 ids. Count down these, not each step's `after`, to stay linear.
        """
        shared: dict[int, list[Step]] = {}
        for step in self.steps:
            shared.setdefault(id(step.after), []).append(step)
        waits: dict[tuple[str, ...], list[Step]] = {}
        for steps in shared.values():
            waits.setdefault(steps[0].after, []).extend(steps)
        return waits

    def to_json(self) -> dict[str, Any]:
        """Each distinct `after` and context is stored once, and steps refer to it by index."""
        waits = self.waits()
        wait_of = {step.id: n for n, steps in enumerate(waits.values()) for step in steps}
        contexts: dict[str, int] = {}
        steps = [
            {field.name: getattr(step, field.name) for field in fields(step)}
            | {
                "after": wait_of[step.id],
                "context": contexts.setdefault(step.context, len(contexts)),
            }
            for step in self.steps
        ]
        whole = {field.name: getattr(self, field.name) for field in fields(self)}
        return whole | {"steps": steps, "waits": list(waits), "contexts": list(contexts)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Plan":
        waits = [tuple(ids) for ids in stored["waits"]]
        steps = tuple(
            Step(
                **step
                | {
                    "after": waits[step["after"]],
                    "context": stored["contexts"][step["context"]],
                    "checks": tuple(step["checks"]),
                    "files": tuple(step["files"]),
                    "boxes": tuple(step["boxes"]),
                    "criteria": tuple(step.get("criteria", ())),
                }
            )
            for step in stored["steps"]
        )
        warnings = tuple(PlanProblem(*warning) for warning in stored["warnings"])
        checks, criteria = tuple(stored["checks"]), tuple(stored.get("criteria", ()))
        title, context = stored["title"], stored["context"]
        return cls(title, stored["dialect"], steps, checks, context, warnings, criteria)
