"""From a file, a text or a one-line goal to a `Plan`. Each raises `PlanError` to refuse."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from termdeck.config.files import naming
from termdeck.core.text import one_line
from termdeck.plans.model import Plan, PlanProblem, Step
from termdeck.plans.parsing.blocks import MarkdownBlock
from termdeck.plans.parsing.dialects import FINDERS, WrittenStep, recognise
from termdeck.plans.parsing.marks import (
    TaskFence,
    fences_of,
    listed_commands,
    read_marks,
    read_task_fence,
    words_of,
)
from termdeck.plans.parsing.narrative import Narrative, unclosed
from termdeck.plans.parsing.order import PlacedStep, ordered
from termdeck.plans.parsing.outline import Outline, Section
from termdeck.plans.parsing.overrides import Overrides, overrides_for, read_overrides
from termdeck.plans.parsing.source import (
    STEP_LIMIT,
    PlanError,
    fingerprint,
    lines_of,
    read_source,
    refusal,
)

_NO_STEPS = (
    "the plan has no steps; list them under a heading, as `- [ ]` boxes, "
    "or as `### Task 1: TITLE` sections"
)


def read_plan(path: Path, overrides: Path | None = None, dialect: str = "") -> Plan:
    """`overrides` is a plan config. This reads files, so the server calls it in a thread."""
    changes = read_overrides(overrides) if overrides else {}
    try:
        with naming(overrides):
            plan = parse_plan(read_source(path), changes, dialect)
    except PlanError as error:
        raise PlanError(*error.problems, name=str(path)) from error
    return plan if plan.title else replace(plan, title=one_line(path.stem))


def goal_plan(goal: str) -> Plan:
    """One step. The goal may carry `accept:` checks and a gate, as any step may."""
    text = "\n".join(lines_of(goal)).strip()
    if not one_line(words := words_of(text.partition("\n")[0])):
        raise refusal("the goal is empty; say what should be done")
    warnings: list[PlanProblem] = []
    marks = read_marks([MarkdownBlock("paragraph", -1, 0, text.replace("\n", " "))], warnings)
    title = one_line(words)
    detail = "" if title == words and "\n" not in text else text
    step = Step("s1.1", "s1.1", title, detail, checks=marks.checks, files=marks.files)
    return Plan(title, "goal", (replace(step, gate=marks.gate),), warnings=tuple(warnings))


def parse_plan(text: str, overrides: Overrides | None = None, named: str = "") -> Plan:
    outline = Outline(text)
    dialect = next((one for one in FINDERS if one == named), None) or recognise(outline)
    warnings = list(unclosed(outline))
    entries = list(FINDERS[dialect](outline, warnings))
    if not entries:
        raise PlanError(PlanProblem(0, _NO_STEPS), *warnings)
    if len(entries) > STEP_LIMIT:
        raise refusal(f"the plan has more than the limit of {STEP_LIMIT:,} steps; split it")
    narrative = Narrative(outline, entries)
    reader = _StepReader(outline, narrative, fingerprint(text), warnings)
    placed = [reader.read(entry) for entry in entries]
    if reader.problems:
        raise PlanError(*reader.problems)
    if overrides:
        placed = _overridden(placed, overrides, warnings)
    steps, checks = ordered(placed), tuple(_commands(narrative.listing_checks, warnings))
    told = tuple(sorted({*warnings, *narrative.warnings}))
    return Plan(one_line(outline.title), dialect, steps, checks, narrative.of_plan, told)


def _commands(sections: Sequence[Section], warnings: list[PlanProblem]) -> Iterator[str]:
    for section in sections:
        commands = dict.fromkeys(listed_commands(section.blocks, warnings))
        if not commands:
            told = "no command is listed here; give each a bullet, in backticks"
            warnings.append(PlanProblem(section.heading.start + 1, told))
        yield from commands


class _StepReader:
    """Turns entries into steps, in the file's order, numbering them as it goes."""

    def __init__(
        self, outline: Outline, narrative: Narrative, fingerprint: int, warnings: list[PlanProblem]
    ) -> None:
        self._outline, self._narrative = outline, narrative
        self._fingerprint, self._warnings = fingerprint, warnings
        self.problems: list[PlanProblem] = []
        self._places: dict[Section, list[int]] = {}
        self._twins: Counter[tuple[str, str]] = Counter()
        self._lines_by_id: dict[str, int] = {}

    def read(self, entry: WrittenStep) -> PlacedStep:
        place = self._places.setdefault(entry.section, [len(self._places) + 1, 0])
        place[1] += 1
        coordinate = f"s{place[0]}.{place[1]}"
        edges = self._edges(entry)
        marks = read_marks(entry.blocks, self._warnings)
        listed = _commands([part for part in entry.parts if part.lists_checks], self._warnings)
        heading = one_line(entry.section.heading.text)
        detail = self._detail(entry)
        if not (title := entry.title or one_line(detail)):
            self.problems.append(PlanProblem(entry.line, "this step is empty; say what to do"))
        step = Step(
            id=self._unique(entry, edges, coordinate),
            coordinate=coordinate,
            title=title,
            detail=detail,
            context=self._narrative.of_step(entry),
            section=heading,
            done=bool(entry.boxes) and not entry.open_boxes,
            checks=(*marks.checks, *listed),
            files=marks.files,
            gate=marks.gate,
            line=entry.line,
            twin=self._twins[heading, entry.title],
            boxes=entry.open_boxes,
            fingerprint=self._fingerprint,
        )
        self._twins[heading, entry.title] += 1
        return PlacedStep(step, entry.parallel, edges)

    def _detail(self, entry: WrittenStep) -> str:
        first = entry.blocks[0]
        rest = entry.blocks[1:] if entry.parts else first.children[1 if first.lead else 0 :]
        detail = self._outline.markdown(rest, fences_of(rest))
        cut_short = entry.words and entry.title != entry.words
        return f"{entry.words}\n\n{detail}".strip() if cut_short else detail

    def _edges(self, entry: WrittenStep) -> TaskFence | None:
        fences = fences_of(entry.blocks)
        try:
            if len(fences) > 1:
                raise ValueError("is the second on its step; keep one")
            return read_task_fence(fences[0], self._warnings) if fences else None
        except ValueError as error:
            self.problems.append(
                PlanProblem(fences[-1].start + 1, f"this ralph-task fence {error}")
            )
            return None

    def _unique(self, entry: WrittenStep, edges: TaskFence | None, coordinate: str) -> str:
        name = edges.id if edges else entry.id or coordinate
        if first := self._lines_by_id.get(name.lower()):
            told = f"the id `{name}` is already used on line {first}"
            if edges or not entry.id:
                self.problems.append(PlanProblem(entry.line, f"{told}; give each step its own"))
            else:
                name = f"{name}-{coordinate}"
                self._warnings.append(PlanProblem(entry.line, f"{told}; this step is `{name}`"))
        self._lines_by_id[name.lower()] = entry.line
        return name


def _overridden(
    placed: Sequence[PlacedStep], overrides: Overrides, warnings: list[PlanProblem]
) -> list[PlacedStep]:
    changes = overrides_for([one.step for one in placed], overrides)
    changed = []
    for one, override in zip(placed, changes, strict=True):
        given = override.given()
        parallel = bool(given.pop("parallel", one.parallel))
        changed.append(PlacedStep(replace(one.step, **given), parallel, one.edges))  # type: ignore[arg-type]
    for place, (one, override) in enumerate(zip(changed, changes, strict=True)):
        neighbours = changed[max(0, place - 1) : place] + changed[place + 1 : place + 2]
        if override.parallel is not None and one.edges and one.edges.after is not None:
            warnings.append(PlanProblem(one.step.line, "its `after` decides, not `parallel`"))
        elif override.parallel and not any(map(one.runs_beside, neighbours)):
            told = f"{one.step.coordinate} still runs alone; make a step next to it parallel too"
            warnings.append(PlanProblem(one.step.line, told))
    return changed
