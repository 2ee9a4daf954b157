"""The outline dialect, which agents' plan modes write: a heading is a step, with all under it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from termdeck.plans.model import PlanProblem
from termdeck.plans.parsing.blocks import MarkdownBlock
from termdeck.plans.parsing.marks import safe_id, words_of
from termdeck.plans.parsing.outline import Outline, Section
from termdeck.plans.parsing.step_headings import (
    NAMED,
    NUMBERED,
    NUMBERED_HIGH,
    StepHeading,
    numbered_headings,
    step_headings,
)
from termdeck.plans.parsing.wording import NEVER_STEPS, purpose_of, share_of_orders
from termdeck.plans.parsing.written import WrittenStep

_DONE = r"(?:done|completed?|finished)"
_DONE_AT_END = re.compile(
    rf"(?:[-—–:] )?(?:[✅✓✔]\ufe0f?(?: ?[(\[*]*{_DONE}[)\]*]*)?"
    rf"|[(\[](?:{_DONE}|x)[)\]](?: ?✅)?)\**$"
    rf"|[-—–] {_DONE}$",
    re.I,
)
_DONE_AT_START = re.compile(r"[^a-z]{0,12}\[x\]", re.I)
_DONE_STATUS = re.compile(rf"[-*_ ]*status[*_ ]*:[*_ ]*(?:✅ ?)?{_DONE}[*_. ✅]*", re.I)
_BOLD_LINE = re.compile(r"\s*\*\*[^*]+\*\*[: ✅]*")


def with_bold_headings(outline: Outline) -> Outline:
    """If no heading is a step, take lines such as `**Step 1: Title**` for headings."""
    if step_headings(outline, []):
        return outline

    is_long = any(line.lstrip().startswith("**99") for line in outline.lines)
    numbered = NUMBERED_HIGH if is_long else NUMBERED

    def is_heading(line: str) -> bool:
        words = line.strip() if _BOLD_LINE.fullmatch(line) else ""
        return bool(NAMED.fullmatch(words) or numbered.fullmatch(words))

    promoted = outline.promoting(is_heading)
    return promoted if len(step_headings(promoted, [])) > 1 else outline


def outline_steps(outline: Outline, warnings: list[PlanProblem]) -> Iterator[WrittenStep]:
    if headings := step_headings(outline, warnings):
        return _under_headings(outline, headings)
    return _unnumbered(outline, warnings)


def any_heading_steps(outline: Outline) -> Iterator[WrittenStep]:
    """Take headings for steps although none looks like work, since the user named this dialect."""
    headings = numbered_headings(outline)
    top = outline.sections[0].children
    sections = top[0].children if top and outline.is_title(top[0]) else top
    plain = [
        StepHeading(one, "", "", one.heading.text)
        for one in sections
        if one.purpose not in NEVER_STEPS and not one.lists_checks
    ]
    told = [one for one in plain if one.section.purpose not in ("notes", "tests")]
    level = min((one.section.heading.level for one in headings), default=0)
    outermost = [one for one in headings if one.section.heading.level == level]
    return _under_headings(outline, outermost or told or plain)


def _under_headings(outline: Outline, headings: Sequence[StepHeading]) -> Iterator[WrittenStep]:
    steps: list[tuple[StepHeading, list[Section]]] = []
    starts = {one.section: one for one in headings}
    above = {section for one in headings for section in one.section.path()[:-1]}
    parts: list[Section] = []
    for section in outline.sections:
        start = starts.get(section)
        if start and not (parts and _comments_on(steps[-1][0], start)):
            steps.append((start, parts := [section]))
        elif parts and section not in above and (start or _belongs(section, parts[0], headings)):
            parts.append(section)
        else:
            parts = []
    return (_heading_step(outline, heading, parts) for heading, parts in steps)


def _comments_on(step: StepHeading, later: StepHeading) -> bool:
    """Whether `later` only adds to `step`, as `Phase 1 success criteria` does to `Phase 1`."""
    same = step.number and (step.word, step.number) == (later.word, later.number)
    return bool(same) and purpose_of(later.title) in (*NEVER_STEPS, "notes")


def _belongs(section: Section, step: Section, headings: Sequence[StepHeading]) -> bool:
    """Whether a section is part of a step. One of the same level is, if more steps follow."""
    level, own = section.heading.level, step.heading.level
    between = section.heading.start < headings[-1].section.heading.start
    numbered = NUMBERED.fullmatch(section.heading.text[:1000])
    return level > own or (level == own and between and not (section.lists_checks or numbered))


def _heading_step(outline: Outline, heading: StepHeading, parts: list[Section]) -> WrittenStep:
    section = heading.section
    blocks = [block for part in parts for block in (part.heading, *part.blocks)]
    title = _DONE_AT_END.sub("", heading.title).strip()
    title = re.sub(r"\*\*:?$", "", title) if title.count("**") == 1 else title
    words = words_of(re.sub(r"^\[[ xX]\] ", "", title))
    name = safe_id(f"{heading.word or 'step'}-{heading.number}") if heading.number else ""
    entry = WrittenStep(section.parent or section, blocks, words, name, parts=parts)
    # Only a person may tick a manual check, and a ticked prerequisite is no finished work.
    entry.boxes = [box for box in entry.boxes if box.purpose not in ("manual", "notes", "risks")]
    text = section.heading.text
    status = (line for block in section.blocks[:3] for line in outline.lines_in(block)[:8])
    done = bool(
        _DONE_AT_END.search(text[-40:])
        or _DONE_AT_START.match(text)
        or any(map(_DONE_STATUS.fullmatch, status))
    )
    if done or not entry.boxes or re.match(r"[^a-zA-Z]{0,12}\[ \]", text):
        last = section.heading.end - (1 if section.heading.is_one_line else 2)
        mark = replace(section.heading, start=last, ticked=done)
        entry.boxes = [mark] if done else [mark, *entry.boxes]
    return entry


def describes_one_change(outline: Outline) -> bool:
    """Whether it has a plan mode's sections, and lists that would be wrong to run item by item."""
    sections = [one for one in outline.sections if not outline.is_title(one)]
    # `Changes` deep inside one of several features is not the work of the whole document.
    chapters = [one for one in sections if one.parent and _is_top(outline, one.parent)]
    named = [one for one in chapters if purpose_of(one.heading.text) == "work"]
    framing = {one.purpose for one in sections} & {*NEVER_STEPS, "tests", "notes"}
    remarks = any(one.purpose == "" and one.items and not _orders_work(one) for one in sections)
    described = any(
        re.search("changes|implementation$", one.name) and not _numbered_items(one) for one in named
    )
    planned = bool(framing - {"notes"}) or (len(framing) > 0 and len(sections) > 3)
    return bool(named) and planned and (remarks or described)


def _is_top(outline: Outline, section: Section) -> bool:
    return section.parent is None or outline.is_title(section)


def _orders_work(section: Section) -> bool:
    return share_of_orders(item.opening for item in section.items) >= 0.5


def _numbered_items(section: Section) -> list[MarkdownBlock]:
    """Its list, if that is all numbered."""
    items = [item for item in section.items if item.purpose not in NEVER_STEPS]
    return items if all(item.numbered for item in items) else []


def _unnumbered(outline: Outline, warnings: list[PlanProblem]) -> Iterator[WrittenStep]:
    """The steps under a heading such as `Changes`: its numbered items, subheadings, or itself."""
    taken: set[Section] = set()
    for section in outline.sections[1:]:
        if section in taken or outline.is_title(section) or section.lists_checks:
            continue
        if section.purpose != "work" and not (section.purpose == "" and _orders_work(section)):
            if section.purpose == "" and section.items:
                told = "this list is read as context, and is not run"
                warnings.append(PlanProblem(section.items[0].start + 1, told))
            continue
        if items := _numbered_items(section):
            yield from (WrittenStep(section, [item], words_of(item.opening)) for item in items)
        elif section.items or not any(child.purpose == "work" for child in section.children):
            parts = list(section.walk())
            taken.update(parts)
            whole = purpose_of(section.heading.text) == "work" and outline.title
            title = section.heading.text
            if whole and not _DONE_AT_END.search(outline.title):
                title = outline.title
            if section.blocks or section.children:
                yield _heading_step(outline, StepHeading(section, "", "", title), parts)
