"""A step as it stands in a markdown file, before it is given an id and its place in the order."""

from collections.abc import Iterable, Iterator
from dataclasses import field
from functools import cached_property

from termdeck.core.dataclass import dataclass
from termdeck.core.text import one_line
from termdeck.plans.parsing.blocks import MarkdownBlock
from termdeck.plans.parsing.outline import Section


@dataclass
class WrittenStep:
    section: Section
    blocks: list[MarkdownBlock]
    """Its list item; or a heading and all that is under it."""
    words: str
    id: str = ""
    parallel: bool = False
    parts: list[Section] = field(default_factory=list)
    """The sections that it is made of, if it is a heading."""
    boxes: list[MarkdownBlock] = field(default_factory=list)
    """What is ticked when it is done: list items, or its heading."""
    parents: list[MarkdownBlock] = field(default_factory=list)
    """The tasks that it is a part of, outermost first, each without its parts."""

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


def outer_boxes(blocks: Iterable[MarkdownBlock]) -> Iterator[MarkdownBlock]:
    for block in blocks:
        if block.ticked is None:
            yield from outer_boxes(block.children)
        else:
            yield block
