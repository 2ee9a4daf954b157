"""Lay out the entries around one place of a transcript. It blocks, so call it from a thread."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

from termdeck.core.conversation import START, Conversation, Entry, Node, Route
from termdeck.core.dataclass import dataclass
from termdeck.transcripts.index import Transcripts
from termdeck.ui.text.spans import Line, clip, plain
from termdeck.ui.text.transcript import header_lines, node_lines

MOST_LINES = 10_000
"""The most lines that are shown of one entry."""
_BEFORE_MATCH = 2_000
_WIDEST_PROSE = 120


@dataclass(frozen=True)
class EntryDisplay:
    """All that an entry's lines depend on."""

    node: Node
    above: Node | None
    columns: int
    unfolded: bool
    pattern: re.Pattern[str] | None


@dataclass(frozen=True)
class EntryLines:
    route: Route
    lines: Sequence[Line]
    look: EntryDisplay | None = None
    """None for the header, which stands before the first entry."""
    is_last: bool = False

    @property
    def entry(self) -> Entry | None:
        return self.look.node.entry if self.look else None

    @property
    def starts_subagent(self) -> bool:
        return bool(self.look and self.look.above and self.look.above.route == self.route[:-1])


@dataclass(frozen=True)
class Layout:
    columns: int
    reach: int
    """How many lines to have ready on each side."""
    all_unfolded: bool
    flipped: frozenset[Route]
    """The entries that are folded the other way."""
    pattern: re.Pattern[str] | None = None
    """What is being searched for."""

    def is_unfolded(self, route: Route) -> bool:
        return self.all_unfolded != (route in self.flipped)


def lay_out(
    index: Transcripts,
    conversation: Conversation,
    around: Route,
    layout: Layout,
    known: Mapping[Route, EntryLines],
) -> list[EntryLines]:
    """Blocks that are `known`, and have not changed, are used again."""
    tree = index.tree(conversation.id)
    columns = layout.columns if conversation.plain else min(layout.columns, _WIDEST_PROSE)
    earlier = tree.backward(around, layout.is_unfolded)
    later = tree.onward(around, layout.is_unfolded)
    middle = next(later, None) or next(earlier, None)
    if middle is None:
        return []
    nearest = next(earlier, None)

    def block(node: Node, above: Node | None) -> EntryLines:
        look = EntryDisplay(node, above, columns, layout.is_unfolded(node.route), layout.pattern)
        before = known.get(node.route)
        lines = before.lines if before and before.look == look else _lines(look)
        return EntryLines(node.route, lines, look)

    def upward() -> Iterator[EntryLines]:
        for node, above in pairwise(chain([nearest], earlier, [None])):
            if node:
                yield block(node, above)
        yield EntryLines(START, [*header_lines(conversation, columns)[1:], []])

    def downward() -> Iterator[EntryLines]:
        above = nearest
        for node, below in pairwise(chain([middle], later, [None])):
            if node:
                yield replace(block(node, above), is_last=below is None)
            above = node

    down = downward()
    return [*_within(upward(), layout.reach)[::-1], next(down), *_within(down, layout.reach)]


def _within(blocks: Iterator[EntryLines], room: int) -> list[EntryLines]:
    taken = []
    while room > 0 and (block := next(blocks, None)):
        taken.append(block)
        room -= len(block.lines)
    return taken


def _lines(look: EntryDisplay) -> list[Line]:
    """Of an entry that is too long, its start; or, when the match lies further on, that part."""
    entry = look.node.entry
    lines = _limited(entry, look)
    if len(lines) > MOST_LINES and (pattern := look.pattern):
        found = pattern.search(entry.tool.result if entry.tool else entry.text)
        if found and not any(pattern.search(plain(line)) for line in lines):
            rest = "… " + found.string[max(0, found.start() - _BEFORE_MATCH) :]
            call = replace(entry.tool, result=rest, input="", diff="") if entry.tool else None
            return _limited(replace(entry, text="" if call else rest, tool=call), look)
    return lines


def _limited(entry: Entry, look: EntryDisplay) -> list[Line]:
    lines = node_lines(replace(look.node, entry=entry), look.columns, look.unfolded, look.above)
    shown = list(islice(lines, MOST_LINES))
    if next(lines, None) is not None:
        shown.append(clip([("muted", "… there is more: copy this entry, or export")], look.columns))
    return shown
