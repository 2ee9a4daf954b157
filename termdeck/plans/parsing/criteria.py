"""Gather acceptance criteria: under a heading such as `Success criteria`, or after such a label."""

import re
from collections.abc import Iterable, Iterator

from termdeck.plans.parsing.blocks import BOX, MARKER, MarkdownBlock
from termdeck.plans.parsing.outline import Outline, label_of
from termdeck.plans.parsing.wording import CRITERIA, purpose_of

_INLINE = re.compile(r"[-*_ ]*(?P<label>[^:*_`]{4,40})[*_]*:[*_]*\s+(?P<words>\S.*)")


def criteria_in(
    outline: Outline, blocks: Iterable[MarkdownBlock], purposes: tuple[str, ...] = CRITERIA
) -> Iterator[str]:
    for block in blocks:
        if block.kind in ("heading", "comment"):
            continue
        if block.purpose in purposes:
            is_label = block.kind == "paragraph" and block.is_one_line and label_of(block.text)
            if not is_label and (text := _without_marker(outline.markdown([block]))):
                yield text
        elif block.kind == "paragraph":
            yield from _inline(outline.lines_in(block))
        else:
            yield from criteria_in(outline, block.children, purposes)


def _inline(lines: list[str]) -> Iterator[str]:
    """Criteria after a label, such as `**Verify**: the page opens`, with the lines that follow."""
    found: list[list[str]] = []
    running_on = False
    for line in lines:
        if labelled := _INLINE.fullmatch(line.rstrip()):
            running_on = purpose_of(labelled["label"]) in CRITERIA
            found += [[labelled["words"]]] if running_on else []
        elif running_on:
            found[-1].append(line.strip())
    return map(" ".join, found)


def _without_marker(text: str) -> str:
    for opening in (MARKER, BOX):
        if found := opening.match(text):
            text = text[found.end() :].lstrip()
    return text
