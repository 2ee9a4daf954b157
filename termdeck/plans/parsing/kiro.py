"""Kiro's task lists: numbered boxes, where `1.1` is a part of `1.`, indented under it or not."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field, replace

from termdeck.core.dataclass import dataclass
from termdeck.plans.model import PlanProblem
from termdeck.plans.parsing.blocks import MarkdownBlock
from termdeck.plans.parsing.marks import may_be_step, words_of
from termdeck.plans.parsing.outline import Outline, Section
from termdeck.plans.parsing.written import WrittenStep, outer_boxes

_TASK = re.compile(
    r"(?P<optional>\\?\*\s+)?(?P<bold>\*\*)?"
    r"(?:(?P<number>\d{1,4}(?:\.\d{1,3}){1,4}|\d{1,4}(?=\\?[.)]))(?:\\?[.)])?(?:\s+|$))?"
    r"(?P<words>.*)",
    re.S,
)


@dataclass
class _NumberedTask:
    section: Section
    item: MarkdownBlock
    """Its list item, without the parts that are indented under it."""
    number: str
    words: str
    optional: bool
    parts: list["_NumberedTask"] = field(default_factory=list)

    @property
    def is_work(self) -> bool:
        """A task whose parts are all optional is work itself, unless it only heads some tests."""
        heads_tests = not self.item.children[1:] and re.search(r"(?i)\btest|optional", self.words)
        own = not (self.parts and heads_tests)
        return not self.optional and own and all(part.optional for part in self.parts)


def _opening(item: MarkdownBlock) -> re.Match[str]:
    found = _TASK.match(item.opening)
    assert found  # Every part of the pattern is optional.
    return found


def looks_like_kiro(boxes: Sequence[MarkdownBlock]) -> bool:
    """Kiro's lists have parts or optional tasks. Boxes numbered only `1.`, `2.` are a checklist."""
    numbered = [box for box in boxes if _opening(box)["number"]]
    every = [_opening(one) for box in boxes for one in box.walk() if one.ticked is not None]
    parts = sum("." in (one["number"] or "") for one in every)
    starred = any(one["optional"] for one in every)
    several = sum(bool(one["number"]) for one in every) > 1
    return len(numbered) * 2 > len(boxes) and (starred or (parts > 0 and several))


def kiro_steps(outline: Outline, warnings: list[PlanProblem]) -> Iterator[WrittenStep]:
    left_out: list[MarkdownBlock] = []

    def steps(tasks: Iterable[_NumberedTask], above: list[MarkdownBlock]) -> Iterator[WrittenStep]:
        for task in tasks:
            if task.optional and not task.item.ticked:
                left_out.append(task.item)
            if task.is_work:
                name = f"task-{task.number}" if task.number else ""
                yield WrittenStep(task.section, [task.item], task.words, name, parents=above)
            yield from steps(task.parts, [*above, task.item])

    yield from steps(_tasks(outline), [])
    if left_out:
        which = f"{len(left_out)} optional tasks are" if left_out[1:] else "this optional task is"
        told = f"{which} not run; remove the `*` after a box to run its task"
        warnings.append(PlanProblem(left_out[0].start + 1, told))


def task_lines(outline: Outline) -> set[int]:
    """The lines of every task, from 0, so that tasks which are not run are not taken for prose."""
    boxes = (box for _, box in _boxes(outline))
    return {line for box in boxes for line in range(box.start, box.end)}


def _boxes(outline: Outline) -> Iterator[tuple[Section, MarkdownBlock]]:
    for section in outline.sections:
        for item in () if section.lists_checks else outer_boxes(section.items):
            if _opening(item)["number"] or may_be_step(item):
                yield section, item


def _tasks(outline: Outline) -> list[_NumberedTask]:
    tasks: list[_NumberedTask] = []
    above: list[_NumberedTask] = []
    for section, box in _boxes(outline):
        for task in _with_indented_parts(section, box):
            while above and not _is_part(task, above[-1]):
                above.pop()
            task.optional = task.optional or any(parent.optional for parent in above)
            (above[-1].parts if above else tasks).append(task)
            above.append(task)
    return tasks


def _is_part(task: _NumberedTask, parent: _NumberedTask) -> bool:
    indented = task.item.start < parent.item.end
    return indented or task.number.startswith(f"{parent.number}.")


def _with_indented_parts(section: Section, item: MarkdownBlock) -> Iterator[_NumberedTask]:
    found = _opening(item)
    parts: list[MarkdownBlock] = []
    own: list[MarkdownBlock] = []
    for child in item.children:
        opening = _opening(child)
        is_part = child.ticked is not None and (opening["number"] or opening["optional"])
        (parts if is_part else own).append(child)
    words = words_of(f"{found['bold'] or ''}{found['words']}")
    number = (found["number"] or "").removesuffix(".0")
    yield _NumberedTask(
        section, replace(item, children=own), number, words, bool(found["optional"])
    )
    for part in parts:
        yield from _with_indented_parts(section, part)
