"""Tell a plan's dialect, and find its steps by that dialect's rules."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType

from termdeck.plans.model import Dialect, PlanProblem
from termdeck.plans.parsing.blocks import MarkdownBlock
from termdeck.plans.parsing.kiro import kiro_steps, looks_like_kiro
from termdeck.plans.parsing.marks import is_marked, may_be_step, safe_id, words_of
from termdeck.plans.parsing.outline import Outline, Section
from termdeck.plans.parsing.outlined import (
    any_heading_steps,
    describes_one_change,
    outline_steps,
    with_bold_headings,
)
from termdeck.plans.parsing.step_headings import step_headings
from termdeck.plans.parsing.wording import CRITERIA, NEVER_STEPS, share_of_orders
from termdeck.plans.parsing.written import WrittenStep, outer_boxes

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


def recognise(outline: Outline) -> Dialect:
    sections = [section for section in outline.sections if not section.lists_checks]
    items = [item for section in sections for item in section.items]
    every_box = list(outer_boxes(items))
    marked = [item for item in items if item.ticked is None and is_marked(item)]
    marked = [item for item in marked if not any(outer_boxes(item.children))]
    if any(_task_heading(section, outline) for section in sections) and (every_box or not marked):
        return "task-sections"
    if any(_SPEC_KIT_TASK.match(item.opening) for item in every_box):
        return "spec-kit"
    boxed = list(filter(may_be_step, every_box))
    if not marked and looks_like_kiro(boxed):
        return "kiro"
    # A check among a step's criteria, or on a bullet by itself, is that step's check.
    like_steps = [one for one in marked if one.purpose not in CRITERIA and words_of(one.opening)]
    if not like_steps and _is_outline(with_bold_headings(outline), boxed):
        return "outline"
    if boxed and not marked:
        return "checklist"
    return "outline" if not marked and describes_one_change(outline) else "heading-groups"


def _is_outline(outline: Outline, boxed: Sequence[MarkdownBlock]) -> bool:
    """Whether headings are the steps. If they only group boxes, the plan is a checklist."""
    if not (headings := step_headings(outline, [])):
        return False
    if any(is_marked(box) and box.purpose not in CRITERIA for box in boxed):
        return False
    todos = [one for one in outline.sections if re.fullmatch("to ?dos?", one.name)]
    if len(todos) == 1 and any(outer_boxes(todos[0].items)):
        return False
    work = {box.start for box in boxed if box.purpose in ("", "work")}
    held = [
        work.intersection(box.start for box in entry.boxes if box.kind == "item")
        for entry in outline_steps(outline, [])
    ]
    if any(held):
        return not all(held) or any(heading.word == "step" for heading in headings)
    return not any(box.purpose == "work" for box in boxed)


def _task_heading(section: Section, outline: Outline) -> re.Match[str] | None:
    return None if outline.is_title(section) else _TASK.fullmatch(section.heading.text)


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
    taken = {*above_tasks, *(part for parts in tasks for part in parts)}
    for heading in step_headings(outline, []):
        if heading.word and heading.section not in taken:
            told = f"this {heading.word} has no `Task N` heading, so it is not run"
            warnings.append(PlanProblem(heading.section.heading.start + 1, told))
    for parts in tasks:
        task, (word, number, title) = parts[0], named[parts[0]].groups()
        blocks = [block for part in parts for block in (part.heading, *part.blocks)]
        words = words_of(title).removesuffix("**") if title.count("**") == 1 else words_of(title)
        name = safe_id(f"{word}-{number}".lower())
        entry = WrittenStep(task.parent or task, blocks, words, name, parts=parts)
        quoting = {box.start for box in entry.boxes if _ANOTHER_BOX.search(box.opening)}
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
        for item in outer_boxes(section.items):
            if found := _SPEC_KIT_TASK.match(item.opening):
                name, labels, words = found.groups()
                parallel = "[p]" in labels.lower()
                yield WrittenStep(section, [item], words_of(words), name.upper(), parallel)


def _checklist(outline: Outline, _: list[PlanProblem]) -> Iterator[WrittenStep]:
    return (entry for entry in _every_box(outline) if may_be_step(entry.blocks[0]))


def _every_box(outline: Outline) -> Iterator[WrittenStep]:
    for section in outline.sections:
        for item in () if section.lists_checks else outer_boxes(section.items):
            yield WrittenStep(section, [item], words_of(item.opening))


def _heading_groups(outline: Outline, warnings: list[PlanProblem]) -> Iterator[WrittenStep]:
    checked = any(is_marked(item) for section in outline.sections for item in section.items)
    for section in outline.sections:
        items = section.items
        if section.lists_checks or not items:
            continue
        line = items[0].start + 1
        like_steps = any(item.numbered or is_marked(item) for item in items)
        if not all(_is_narrative(one, checked) or one.lists_checks for one in section.children):
            if like_steps:
                told = "this list is not run: only a heading with no subheadings has steps"
                warnings.append(PlanProblem(line, told))
            continue
        if _is_narrative(section, checked):
            warnings.append(
                PlanProblem(line, f"this list is read as {section.name}, and is not run")
            )
            continue
        if section.purpose not in NEVER_STEPS:
            items = list(filter(may_be_step, items))
        for before, item in pairwise(items):
            if before.numbered != item.numbered:
                told = "bullets and numbers are mixed; this list waits for the one above"
                warnings.append(PlanProblem(item.start + 1, told))
        yield from (_item_step(section, item) for item in items)


def _item_step(section: Section, item: MarkdownBlock) -> WrittenStep:
    return WrittenStep(section, [item], words_of(item.opening), parallel=not item.numbered)


def _every_item(outline: Outline) -> Iterator[WrittenStep]:
    sections = (section for section in outline.sections if not section.lists_checks)
    return (_item_step(section, item) for section in sections for item in section.items)


def _is_narrative(section: Section, checked: bool) -> bool:
    """Whether a section only explains. In a plan with checks, orders under `Design` are work."""
    if any(is_marked(item) for part in section.walk() for item in part.items):
        return False
    if section.purpose in NEVER_STEPS or (section.name in _NARRATIVE and not section.children):
        return True
    orders = share_of_orders(item.opening for part in section.walk() for item in part.items)
    return section.purpose == "notes" and not (checked and orders >= 0.5)


FINDERS: Mapping[Dialect, Callable[[Outline, list[PlanProblem]], Iterator[WrittenStep]]] = (
    MappingProxyType(
        {
            "task-sections": _task_sections,
            "spec-kit": _spec_kit,
            "kiro": kiro_steps,
            "checklist": _checklist,
            "heading-groups": _heading_groups,
            "outline": outline_steps,
        }
    )
)
LAST_RESORTS: Mapping[Dialect, Callable[[Outline], Iterator[WrittenStep]]] = MappingProxyType(
    {"checklist": _every_box, "heading-groups": _every_item, "outline": any_heading_steps}
)
"""These find steps even under a note. They serve a named dialect whose finder found none."""


def arranged(outline: Outline, dialect: Dialect) -> Outline:
    """The outline that the dialect's finder is to be given."""
    return with_bold_headings(outline) if dialect == "outline" else outline
