"""Turn the prose between steps into context: for the whole plan, or for one heading's steps."""

import re
from collections.abc import Iterator, Sequence

from termdeck.plans.model import PlanProblem
from termdeck.plans.parsing.blocks import MarkdownBlock
from termdeck.plans.parsing.dialects import WrittenStep
from termdeck.plans.parsing.outline import Outline, Section

CONTEXT_LIMIT = 8_000
_LISTED_BOX = re.compile(r"^\s*[-*+] \[ \]", re.M)


class Narrative:
    def __init__(self, outline: Outline, entries: Sequence[WrittenStep]) -> None:
        self._outline = outline
        self.warnings: list[PlanProblem] = []
        self._taken = {id(block) for entry in entries for block in entry.blocks}
        paths = [section.path() for section in dict.fromkeys(one.section for one in entries)]
        above_steps = {one for path in paths for one in path if not one.lists_checks}
        root = outline.sections[0]
        titles = [one for one in root.children if one.heading.level == 1]
        general = [root, *(titles if len(titles) == 1 else [])]
        parts = {part for entry in entries for part in entry.parts}
        self.listing_checks = [s for s in outline.sections if s.lists_checks and s not in parts]
        self._sections = [s for s in outline.sections if s not in parts and not s.lists_checks]

        local = {one: self._prose(one) for one in above_steps if one not in general}
        self._local = {one: self._bounded(text, one.heading) for one, text in local.items()}
        self._contexts = {
            path[-1]: "\n\n".join(filter(None, map(self._local.get, path))) for path in paths
        }
        wide = (
            self._prose(one, headed=one not in general)
            for one in self._sections
            if one not in local and (one.blocks or one.children)
        )
        self.of_plan = self._bounded("\n\n".join(filter(None, wide)), None)
        self.warnings += self._oversights()

    def of_step(self, entry: WrittenStep) -> str:
        return self._contexts[entry.section]

    def _prose(self, section: Section, headed: bool = True) -> str:
        blocks = [block for block in section.blocks if id(block) not in self._taken]
        steps = [one for top in blocks for one in top.walk() if id(one) in self._taken]
        heading = f"{'#' * section.heading.level} {section.heading.text}" if headed else ""
        return "\n\n".join(filter(None, (heading, self._outline.markdown(blocks, steps))))

    def _bounded(self, text: str, heading: MarkdownBlock | None) -> str:
        if len(text) <= CONTEXT_LIMIT:
            return text
        prose = "the prose here" if heading else "the plan's general prose"
        told = f"workers are given only the first {CONTEXT_LIMIT:,} characters of {prose}"
        self.warnings.append(PlanProblem(heading.start + 1 if heading else 0, told))
        return text[:CONTEXT_LIMIT].rsplit("\n", 1)[0] + "\n\n(The plan's file has more.)"

    def _oversights(self) -> Iterator[PlanProblem]:
        """Warn of what looks like a step, but will not be run."""
        blocks = [block for section in self._sections for block in section.blocks]
        while blocks:
            block = blocks.pop()
            if id(block) in self._taken:
                continue
            blocks += block.children
            if block.ticked is False:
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
