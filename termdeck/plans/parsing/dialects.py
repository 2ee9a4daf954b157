"""Tell a plan's dialect, and find its steps by that dialect's rules."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from types import MappingProxyType

from termdeck.core.text import one_line
from termdeck.plans.model import Dialect, PlanProblem
from termdeck.plans.parsing.blocks import MarkdownBlock
from termdeck.plans.parsing.marks import is_marked, safe_id, words_of
from termdeck.plans.parsing.outline import Outline, Section

_TASK = re.compile(
    r"\W{0,8}(task|iteration) #?([a-z]{0,2}-?\d{1,6}(?:[.-]\d{1,6}){0,4}[a-z]?|[a-z](?=:))\b"
    r"[*_ ]*[-:.)—–]*(?:\*\* )?(.*)",
    re.I,
)
_SPEC_KIT_TASK = re.compile(r"\**(T\d{3,}[a-z]?)\b[*:]*\s*((?:\[(?:P|US\d+)\]\s*)*)(.*)", re.I)
_ANOTHER_BOX = re.compile(r"\[[ xX]\]")
_NARRATIVE = frozenset(
    "assumptions,background,constraints,context,links,non goals,notes,out of scope,overview,"
    "references".split(",")
)


@dataclass
class WrittenStep:
    """A step, as it stands in the file."""

    section: Section
    blocks: list[MarkdownBlock]
    """Its list item; or, for a task section, the heading and all that is under it."""
    words: str
    id: str = ""
    parallel: bool = False
    parts: list[Section] = field(default_factory=list)
    """The sections that it is made of, if it is a task."""
    boxes: list[MarkdownBlock] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.boxes = [one for top in self.blocks for one in top.walk() if one.ticked is not None]

    @property
    def line(self) -> int:
        return self.blocks[0].start + 1

    @cached_property
    def title(self) -> str:
        return one_line(self.words) or self.id

    @property
    def open_boxes(self) -> tuple[int, ...]:
        return tuple(box.start + 1 for box in self.boxes if not box.ticked)


def recognise(outline: Outline) -> Dialect:
    sections = [section for section in outline.sections if not section.lists_checks]
    items = [item for section in sections for item in section.items]
    boxed = list(_outer_boxes(items))
    marked = any(item.ticked is None and is_marked(item) for item in items if not _groups(item))
    if any(_task_heading(section, outline) for section in sections) and (boxed or not marked):
        return "task-sections"
    if any(_SPEC_KIT_TASK.match(_opening(item)) for item in boxed):
        return "spec-kit"
    return "checklist" if boxed and not marked else "heading-groups"


def _opening(item: MarkdownBlock) -> str:
    return item.lead.text if item.lead else ""


def _groups(item: MarkdownBlock) -> bool:
    return any(_outer_boxes(item.children))


def _outer_boxes(blocks: Iterable[MarkdownBlock]) -> Iterator[MarkdownBlock]:
    for block in blocks:
        if block.ticked is None:
            yield from _outer_boxes(block.children)
        else:
            yield block


def _task_heading(section: Section, outline: Outline) -> re.Match[str] | None:
    is_title = section.heading.level == 1 and outline.sections[0].children == [section]
    return None if is_title else _TASK.fullmatch(section.heading.text)


def _task_sections(outline: Outline, warnings: list[PlanProblem]) -> Iterator[WrittenStep]:
    named = {one: found for one in outline.sections if (found := _task_heading(one, outline))}
    above_tasks = {above for task in named for above in task.path()[:-1]}
    tasks: list[list[Section]] = []
    parts: list[Section] = []
    for section in outline.sections:
        if section in named:
            parts = [section]
            tasks.append(parts)
        elif parts and section not in above_tasks and _continues(parts[0], section):
            parts.append(section)
        else:
            parts = []
    for parts in tasks:
        task, (word, number, title) = parts[0], named[parts[0]].groups()
        blocks = [block for part in parts for block in (part.heading, *part.blocks)]
        words = words_of(title).removesuffix("**") if title.count("**") == 1 else words_of(title)
        name = safe_id(f"{word}-{number}".lower())
        entry = WrittenStep(task.parent or task, blocks, words, name, parts=parts)
        quoting = {box.start for box in entry.boxes if _ANOTHER_BOX.search(_opening(box))}
        entry.boxes = [box for box in entry.boxes if box.start not in quoting]
        warnings += (
            PlanProblem(n + 1, "this box is not counted: it quotes another") for n in quoting
        )
        if entry.boxes or task not in above_tasks:
            yield entry


def _continues(task: Section, section: Section) -> bool:
    level, own = section.heading.level, task.heading.level
    return level > own or (level == own > 2 and not section.lists_checks)


def _spec_kit(outline: Outline, _: list[PlanProblem]) -> Iterator[WrittenStep]:
    for section in outline.sections:
        for item in _outer_boxes(section.items):
            if found := _SPEC_KIT_TASK.match(_opening(item)):
                name, labels, words = found.groups()
                parallel = "[p]" in labels.lower()
                yield WrittenStep(section, [item], words_of(words), name.upper(), parallel)


def _checklist(outline: Outline, _: list[PlanProblem]) -> Iterator[WrittenStep]:
    for section in outline.sections:
        for item in () if section.lists_checks else _outer_boxes(section.items):
            yield WrittenStep(section, [item], words_of(_opening(item)))


def _heading_groups(outline: Outline, warnings: list[PlanProblem]) -> Iterator[WrittenStep]:
    for section in outline.sections:
        items = section.items
        if section.lists_checks or not items:
            continue
        line = items[0].start + 1
        like_steps = any(item.numbered or is_marked(item) for item in items)
        if not all(_is_narrative(child) or child.lists_checks for child in section.children):
            if like_steps:
                told = "this list is not run: only a heading with no subheadings has steps"
                warnings.append(PlanProblem(line, told))
            continue
        if _is_narrative(section):
            warnings.append(
                PlanProblem(line, f"this list is read as {section.name}, and is not run")
            )
            continue
        for before, item in pairwise(items):
            if before.numbered != item.numbered:
                told = "bullets and numbers are mixed; this list waits for the one above"
                warnings.append(PlanProblem(item.start + 1, told))
        for item in items:
            yield WrittenStep(section, [item], words_of(_opening(item)), parallel=not item.numbered)


def _is_narrative(section: Section) -> bool:
    plain = not section.children and not any(map(is_marked, section.items))
    return section.name in _NARRATIVE and plain


FINDERS: Mapping[Dialect, Callable[[Outline, list[PlanProblem]], Iterator[WrittenStep]]] = (
    MappingProxyType(
        {
            "task-sections": _task_sections,
            "spec-kit": _spec_kit,
            "checklist": _checklist,
            "heading-groups": _heading_groups,
        }
    )
)
