"""Tell a document that may be no plan at all, so that its bullets are not handed to workers."""

import re
from collections.abc import Sequence

from termdeck.plans.model import Dialect
from termdeck.plans.parsing.marks import is_marked
from termdeck.plans.parsing.outline import Outline
from termdeck.plans.parsing.step_headings import numbered_headings, step_headings
from termdeck.plans.parsing.wording import name_of, purpose_of, share_of_orders
from termdeck.plans.parsing.written import WrittenStep

_A_FEW, _MANY = 12, 30
_NOTE_TITLE = re.compile(
    r"\b(design|rfc|adr|proposal|notes?|minutes|readme|changelog|guide|guidelines|spec|"
    r"specification|architecture|requirements|prd|report|analysis|postmortem|rules|faq)\b"
)
_PLAN_TITLE = re.compile(r"\b(plan|tasks|to ?dos?|steps|roadmap|checklist)\b")
_NOTE_HEADING = re.compile(
    r"(alternatives|options)( considered)?|decision|consequences|motivation|drawbacks|prior art|"
    r"attendees|licen[sc]e|usage|contributing|unreleased|trade ?offs|pros|cons"
)


def why_no_plan(outline: Outline, dialect: Dialect, entries: Sequence[WrittenStep]) -> str:
    """The cause for doubt, or "". A box, a check or a gate settles that it is a plan."""
    blocks = [block for entry in entries for block in entry.blocks]
    if dialect not in ("outline", "heading-groups") or any(map(is_marked, blocks)):
        return ""
    if any(section.lists_checks for section in outline.sections):
        return ""
    orders = share_of_orders(entry.words for entry in entries)
    if dialect == "outline":
        return _doubt_of_headings(outline, entries) if orders < 0.5 else ""
    count, sections = len(entries), {entry.section for entry in entries}
    one_sequence = len(sections) == 1 and not any(entry.parallel for entry in entries)
    declared = all(section.purpose == "work" for section in sections)
    lists = f"its {count} list items have no check or box, and"
    if not one_sequence and count > _A_FEW and orders < (0.9 if count > _MANY else 0.5):
        return f"{lists} many do not read as work"
    if orders < 0.6 and not declared and (sign := _sign_of_a_note(outline)):
        return f"{lists} {sign}"
    # Bullets among much that is no list, such as tables or a list of files, are mostly remarks.
    framed = {section.purpose for section in outline.sections} & {"files", "risks", "criteria"}
    prose = sum(not section.items and bool(section.blocks) for section in outline.sections)
    if orders < 0.3 and (framed or prose > 1) and not declared and count > _A_FEW // 2:
        return f"{lists} many do not read as work"
    return ""


def _doubt_of_headings(outline: Outline, entries: Sequence[WrittenStep]) -> str:
    headings = step_headings(outline, [])
    named = any(one.word not in ("", "part") for one in headings)
    if named or all(one.section.purpose == "work" for one in entries):
        return ""
    beside = {entry.section for entry in entries}
    chapters = [
        one
        for one in numbered_headings(outline)
        if one.section.parent in beside and purpose_of(one.title) == "notes"
    ]
    if len(chapters) > 1:
        return f"its numbered headings read as chapters, such as `{name_of(chapters[0].title)}`"
    sign = _sign_of_a_note(outline) if headings else ""
    items = [item.opening for entry in entries for item in entry.blocks if item.kind == "item"]
    unplanned = not _PLAN_TITLE.search(name_of(outline.title))
    boxed = any(box.kind == "item" for entry in entries for box in entry.boxes)
    if unplanned and not boxed and len(items) > _MANY and share_of_orders(items) < 0.2:
        sign = f"nor do their {len(items)} list items, which have no check or box"
    return f"its numbered headings do not read as work, and {sign}" if sign else ""


def _sign_of_a_note(outline: Outline) -> str:
    title = name_of(outline.title)
    if _PLAN_TITLE.search(title):
        return ""
    if word := _NOTE_TITLE.search(title):
        return f"its title says `{word[0]}`"
    names = (section.name for section in outline.sections)
    heading = next(filter(_NOTE_HEADING.fullmatch, names), "")
    return f"it has the heading `{heading}`" if heading else ""
