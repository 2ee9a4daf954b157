"""Turn the steps that a dialect found in markdown into `Step`s."""

from collections import Counter
from collections.abc import Iterator, Sequence

from termdeck.core.text import one_line
from termdeck.plans.model import PlanProblem, Step
from termdeck.plans.parsing.marks import (
    TaskFence,
    fences_of,
    listed_commands,
    read_marks,
    read_task_fence,
)
from termdeck.plans.parsing.narrative import Narrative
from termdeck.plans.parsing.order import PlacedStep
from termdeck.plans.parsing.outline import Outline, Section
from termdeck.plans.parsing.written import WrittenStep

_LAST_PART = "This is the last part of its task, so also do what is left of that task."


def commands_in(sections: Sequence[Section], warnings: list[PlanProblem]) -> Iterator[str]:
    for section in sections:
        commands = dict.fromkeys(listed_commands(section.blocks, warnings))
        if not commands:
            told = "no command is listed here; give each a bullet, in backticks"
            warnings.append(PlanProblem(section.heading.start + 1, told))
        yield from commands


class StepReader:
    """Turns entries into steps, in the file's order, numbering them as it goes."""

    def __init__(
        self,
        outline: Outline,
        narrative: Narrative,
        entries: Sequence[WrittenStep],
        fingerprint: int,
        warnings: list[PlanProblem],
    ) -> None:
        self._first_parts = {task.start: one for one in reversed(entries) for task in one.parents}
        self._last_parts = {task.start: one for one in entries for task in one.parents}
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
        opened = [one for one in entry.parents if self._first_parts[one.start] is entry]
        closed = [one for one in entry.parents if self._last_parts[one.start] is entry]
        after = [*closed, *self._narrative.judged.get(entry.line, ())]
        marks = read_marks([*entry.blocks, *after], self._warnings)
        gate = read_marks([*entry.blocks, *opened], []).gate if opened or after else marks.gate
        listed = commands_in([part for part in entry.parts if part.lists_checks], self._warnings)
        heading = one_line(entry.section.heading.text)
        detail = self._detail(entry)
        if any(task.children[1:] for task in closed):
            detail = f"{detail}\n\n{_LAST_PART}".strip()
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
            gate=gate,
            line=entry.line,
            twin=self._twins[heading, entry.title],
            boxes=entry.open_boxes,
            fingerprint=self._fingerprint,
            criteria=self._narrative.criteria_of(entry),
            ticked_as="kiro" if entry.parents else "",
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
