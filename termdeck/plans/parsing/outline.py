"""A document as a tree of sections."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from termdeck.plans.parsing.blocks import MarkdownBlock, read_blocks
from termdeck.plans.parsing.source import lines_of


@dataclass(eq=False)
class Section:
    heading: MarkdownBlock
    """The root section has an empty heading, of level 0."""
    parent: "Section | None" = None
    blocks: list[MarkdownBlock] = field(default_factory=list)
    """What stands before its first subheading."""
    children: list["Section"] = field(default_factory=list)

    @property
    def name(self) -> str:
        """Its heading's words alone, in lower case."""
        return " ".join(re.findall(r"[^\W\d_]+", self.heading.text.lower()))

    @property
    def items(self) -> list[MarkdownBlock]:
        return [block for block in self.blocks if block.kind == "item"]

    @property
    def lists_checks(self) -> bool:
        return self.name in ("validation commands", "validation command")

    def path(self) -> list["Section"]:
        """The sections from the root down to this one."""
        return [*(self.parent.path() if self.parent else []), self]


class Outline:
    def __init__(self, text: str) -> None:
        self.lines = lines_of(text)
        self.sections = [Section(MarkdownBlock("heading", 0, 0))]
        """In the file's order, from the root."""
        for block in read_blocks(self.lines):
            section = self.sections[-1]
            if block.kind != "heading":
                section.blocks.append(block)
                continue
            while section.parent and section.heading.level >= block.level:
                section = section.parent
            section.children.append(Section(block, section))
            self.sections.append(section.children[-1])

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
