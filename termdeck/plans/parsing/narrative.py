"""Turn what stands between steps into context and criteria, for the plan or for some steps."""

import re
from collections.abc import Iterator, Sequence

from termdeck.plans.model import Dialect, PlanProblem
from termdeck.plans.parsing.blocks import MarkdownBlock
from termdeck.plans.parsing.criteria import criteria_in
from termdeck.plans.parsing.kiro import task_lines
from termdeck.plans.parsing.outline import Outline, Section
from termdeck.plans.parsing.wording import CRITERIA, NEVER_STEPS
from termdeck.plans.parsing.written import WrittenStep

CONTEXT_LIMIT = 8_000
PLAN_CONTEXT_LIMIT = 40_000
"""Larger, since in some dialects a step is one line and all that it means is in the prose."""
_LISTED_BOX = re.compile(r"^\s*[-*+] \[ \]", re.M)


class Narrative:
    def __init__(self, outline: Outline, entries: Sequence[WrittenStep], dialect: Dialect) -> None:
        self._outline = outline
        self.warnings: list[PlanProblem] = []
        self._taken = {id(block) for entry in entries for block in entry.blocks}
        if dialect == "kiro":
            lines = task_lines(outline)
            self._taken |= {id(block) for block in outline.walk() if block.start in lines}
        paths = [section.path() for section in dict.fromkeys(one.section for one in entries)]
        above_steps = {one for path in paths for one in path if not one.lists_checks}
        root = outline.sections[0]
        titles = [one for one in root.children if one.heading.level == 1]
        general = [root, *(titles if len(titles) == 1 else [])]
        parts = {part for entry in entries for part in entry.parts}
        self.listing_checks = [s for s in outline.sections if s.lists_checks and s not in parts]
        self._sections = [s for s in outline.sections if s not in parts and not s.lists_checks]

        self._last_steps = {above: one for one in entries for above in one.section.path()}
        self._last_steps = {k: step for k, step in self._last_steps.items() if k not in general}
        self.criteria: list[str] = []
        self._step_criteria: dict[int, list[str]] = {}
        self.judged: dict[int, list[MarkdownBlock]] = {}
        """The criteria outside every step, by the line of the last step that they are about."""
        tests = ("tests",) if dialect in ("outline", "cursor") else ()
        for section in self._sections:
            self._take_criteria(section, (*CRITERIA, *tests), entries[-1].line if entries else 0)

        local = {one: self._prose(one) for one in above_steps if one not in general}
        self._local = {one: self._bounded(text, one.heading) for one, text in local.items()}
        self._contexts = {
            path[-1]: "\n\n".join(filter(None, map(self._local.get, path))) for path in paths
        }
        wide = (
            self._prose(one, headed=one not in general)
            for one in self._sections
            if one not in local and (one.blocks or one.children)
            if one.purpose not in (*CRITERIA, *tests)
        )
        self.of_plan = self._bounded("\n\n".join(filter(None, wide)), None)
        self.warnings += self._oversights() if entries else ()

    def of_step(self, entry: WrittenStep) -> str:
        tasks = (self._outline.markdown(parent.children) for parent in entry.parents)
        parents = [f"This step is a part of the task:\n\n{task}" for task in tasks]
        return "\n\n".join(filter(None, (self._contexts[entry.section], *parents)))

    def criteria_of(self, entry: WrittenStep) -> tuple[str, ...]:
        own = entry.blocks if entry.parts else entry.blocks[0].children[1:]
        # Under a heading such as `Step 4: Verification`, the text is the work and no criteria.
        whole = entry.blocks[0].purpose if not entry.parts else entry.parts[0].purpose
        found = () if whole in CRITERIA else criteria_in(self._outline, own)
        return (*found, *self._step_criteria.get(entry.line, ()))

    def _take_criteria(self, section: Section, purposes: tuple[str, ...], last_line: int) -> None:
        """Criteria under a heading with steps are its last step's; the others are the plan's."""
        blocks = [
            block
            for block in section.blocks
            if not any(id(one) in self._taken for one in block.walk())
        ]
        owners = (self._last_steps.get(one) for one in reversed(section.path()))
        owner = next(filter(None, owners), None)
        found = self._step_criteria.setdefault(owner.line, []) if owner else self.criteria
        found += criteria_in(self._outline, blocks, purposes)
        judged = [block for block in blocks if block.purpose in purposes]
        self.judged.setdefault(owner.line if owner else last_line, []).extend(judged)
        self._taken.update(map(id, judged))
        for box in [one for top in judged for one in top.walk() if one.ticked is False][:1]:
            told = "these boxes are criteria for the reviewer, and are not run"
            self.warnings.append(PlanProblem(box.start + 1, told))

    def _prose(self, section: Section, headed: bool = True) -> str:
        blocks = [block for block in section.blocks if id(block) not in self._taken]
        steps = [one for top in blocks for one in top.walk() if id(one) in self._taken]
        heading = f"{'#' * section.heading.level} {section.heading.text}" if headed else ""
        return "\n\n".join(filter(None, (heading, self._outline.markdown(blocks, steps))))

    def _bounded(self, text: str, heading: MarkdownBlock | None) -> str:
        limit = CONTEXT_LIMIT if heading else PLAN_CONTEXT_LIMIT
        if len(text) <= limit:
            return text
        prose = "the prose here" if heading else "the plan's general prose"
        told = f"workers are given only the first {limit:,} characters of {prose}"
        self.warnings.append(PlanProblem(heading.start + 1 if heading else 0, told))
        return text[:limit].rsplit("\n", 1)[0] + "\n\n(The plan's file has more.)"

    def _oversights(self) -> Iterator[PlanProblem]:
        """Warn of what looks like a step, but will not be run."""
        blocks = [block for section in self._sections for block in section.blocks]
        while blocks:
            block = blocks.pop()
            if id(block) in self._taken:
                continue
            blocks += block.children
            if block.ticked is False and block.purpose not in NEVER_STEPS:
                yield PlanProblem(block.start + 1, "this box is in no step, so it is not run")
            elif block.info == "ralph-task":
                yield PlanProblem(block.start + 1, "this is in no step; indent it under its item")
            elif block.kind == "html" and _LISTED_BOX.search(self._outline.markdown([block])):
                told = "the boxes in this HTML are not run; put a blank line before them"
                yield PlanProblem(block.start + 1, told)


def unclosed(outline: Outline) -> Iterator[PlanProblem]:
    for block in outline.walk():
        if block.unclosed:
            what = "comment" if block.kind == "comment" else "fence"
            yield PlanProblem(
                block.start + 1, f"this {what} is never closed, and hides what follows"
            )
