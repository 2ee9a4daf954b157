"""A document as a tree of sections."""

import copy
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import field, replace

from termdeck.core.dataclass import dataclass
from termdeck.plans.parsing.blocks import MarkdownBlock, read_blocks
from termdeck.plans.parsing.source import lines_of
from termdeck.plans.parsing.wording import NEVER_STEPS, Purpose, name_of, purpose_of

_LABEL = re.compile(r"[*_]*([^:*_]+?)(?:[*_]*:[*_]*|\*\*)")
_BELOW_HEADINGS = 7


@dataclass(eq=False)
class Section:
    heading: MarkdownBlock
    """The root section has an empty heading, of level 0."""
    parent: "Section | None" = None
    blocks: list[MarkdownBlock] = field(default_factory=list)
    """What stands before its first subheading."""
    children: list["Section"] = field(default_factory=list)
    purpose: Purpose = ""
    """What its heading says that it holds, or else the nearest heading above that says."""

    @property
    def name(self) -> str:
        """Its heading's words alone, in lower case."""
        return name_of(self.heading.text)

    @property
    def items(self) -> list[MarkdownBlock]:
        return [block for block in self.blocks if block.kind == "item"]

    @property
    def lists_checks(self) -> bool:
        return self.name in ("validation commands", "validation command")

    def path(self) -> list["Section"]:
        """The sections from the root down to this one."""
        return [*(self.parent.path() if self.parent else []), self]

    def walk(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.walk()


def label_of(line: str) -> str:
    """The words of a line that only introduces a list, such as `**Files:**`; or ""."""
    found = _LABEL.fullmatch(line.strip()) if len(line) < 100 else None
    return found[1] if found else ""


class Outline:
    def __init__(self, text: str) -> None:
        self.lines = lines_of(text)
        self._arrange(read_blocks(self.lines))

    def _arrange(self, blocks: Iterable[MarkdownBlock]) -> None:
        self.sections = [Section(MarkdownBlock("heading", 0, 0))]
        """In the file's order, from the root."""
        for block in blocks:
            section = self.sections[-1]
            if block.kind != "heading":
                section.blocks.append(block)
                continue
            while section.parent and section.heading.level >= block.level:
                section = section.parent
            section.children.append(Section(block, section))
            self.sections.append(section.children[-1])
        for section in self.sections:
            if section.parent and not self.is_title(section):
                section.purpose = _within(section.parent.purpose, purpose_of(section.heading.text))
            self._label(section.blocks, section.purpose)

    def _label(self, blocks: Iterable[MarkdownBlock], outer: Purpose) -> None:
        """A label holds for the lists and code after it, as far as the next paragraph."""
        labelled = outer
        for block in blocks:
            if block.kind == "paragraph":
                words = block.text if block.is_one_line else self.lines[block.end - 1]
                block.purpose, labelled = outer, _within(outer, purpose_of(label_of(words)))
            else:
                block.purpose = labelled
                self._label(block.children, labelled)

    def promoting(self, is_heading: Callable[[str], bool]) -> "Outline":
        """A copy in which a paragraph's first line becomes a heading if `is_heading` accepts it."""
        blocks: list[MarkdownBlock] = []
        for block in (one for part in self.sections for one in (part.heading, *part.blocks)):
            if block.kind == "paragraph" and is_heading(line := self.lines[block.start]):
                start, words = block.start + 1, line.strip()
                blocks.append(MarkdownBlock("heading", block.start, start, words, _BELOW_HEADINGS))
                rest = replace(block, start=start, text=block.text[len(words) :].strip())
                blocks += [rest] if rest.text else []
            else:
                blocks.append(block)
        if all(block.level < _BELOW_HEADINGS for block in blocks):
            return self
        promoted = copy.copy(self)
        promoted._arrange(copy.deepcopy(blocks[1:]))
        return promoted

    def is_title(self, section: Section) -> bool:
        return section.heading.level == 1 and self.sections[0].children == [section]

    def lines_in(self, block: MarkdownBlock) -> list[str]:
        return self.lines[block.start : block.end]

    @property
    def title(self) -> str:
        return next((one.heading.text for one in self.sections if one.heading.level == 1), "")

    def walk(self) -> Iterator[MarkdownBlock]:
        return (one for section in self.sections for top in section.blocks for one in top.walk())

    def markdown(
        self, blocks: Iterable[MarkdownBlock], without: Iterable[MarkdownBlock] = ()
    ) -> str:
        """The blocks as they were written, less comments and the blocks of `without`."""
        blocks = list(blocks)
        comments = (one for top in blocks for one in top.walk() if one.kind == "comment")
        hidden = {n for one in (*without, *comments) for n in range(one.start, one.end)}
        kept: list[str] = []
        end = 0
        for block in blocks:
            shown = [n for n in range(block.start, block.end) if n not in hidden]
            if shown and kept and kept[-1] and block.start > end:
                kept.append("")
            kept += (self.lines[n].rstrip() for n in shown)
            end = block.end
        return textwrap.dedent("\n".join(kept)).strip("\n")


def _within(outer: Purpose, own: Purpose) -> Purpose:
    """The purpose of a heading under another, which is usually its own.

    `Tests` under `Risks` is still about risks, but `Manual checks` under `Verification` is manual.
    """
    if outer in NEVER_STEPS and own not in NEVER_STEPS:
        return outer
    return own or outer
