"""Lay out the entries around one place of a transcript. It blocks, so call it from a thread."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from termdeck.core.conversation import Conversation, Entry, Kind
from termdeck.transcripts.index import Transcripts
from termdeck.ui.text.spans import Line, clip, plain
from termdeck.ui.text.transcript import entry_lines, header_lines

MOST_LINES = 10_000
"""Of one entry."""
_FETCHED = 12
_BEFORE_MATCH = 2_000
_WIDEST_PROSE = 120


@dataclass(frozen=True)
class Look:
    """All that an entry's lines depend on."""

    columns: int
    unfolded: bool
    previous: Kind | None
    pattern: re.Pattern[str] | None


@dataclass(frozen=True)
class Block:
    position: int
    lines: Sequence[Line]
    entry: Entry | None = None
    """None for the header, which stands before the first entry."""
    look: Look | None = None


@dataclass(frozen=True)
class Layout:
    columns: int
    reach: int
    """How many lines to have ready on each side."""
    all_unfolded: bool
    flipped: frozenset[int]
    """The positions that are folded the other way."""
    pattern: re.Pattern[str] | None = None
    """What is being searched for."""

    def is_unfolded(self, position: int) -> bool:
        return self.all_unfolded != (position in self.flipped)


def lay_out(
    index: Transcripts,
    conversation: Conversation,
    around: int,
    layout: Layout,
    known: Mapping[int, Block],
) -> list[Block]:
    """Blocks that are `known`, and have not changed, are used again."""
    positions = conversation.positions
    around = min(max(around, positions.start), positions.stop - 1)
    columns = layout.columns if conversation.plain else min(layout.columns, _WIDEST_PROSE)
    fetched: dict[int, Entry] = {}

    def entry_at(position: int) -> Entry | None:
        if position not in fetched and position in positions:
            start = position - position % _FETCHED
            found = index.entries(conversation.id, start, start + _FETCHED)
            fetched.update((entry.position, entry) for entry in found)
        return fetched.get(position)

    def block_at(position: int) -> Block | None:
        if position == positions.start - 1:
            return Block(position, [*header_lines(conversation, columns)[1:], []])
        entry, above = entry_at(position), entry_at(position - 1)
        if entry is None:
            return None
        previous = above.kind if above else None
        look = Look(columns, layout.is_unfolded(position), previous, layout.pattern)
        before = known.get(position)
        if before and (before.entry, before.look) == (entry, look):
            return before
        return Block(position, _lines(entry, look), entry, look)

    def walk(position: int, step: int) -> Iterator[Block]:
        room = layout.reach
        while room > 0 and (block := block_at(position)):
            yield block
            room -= len(block.lines) * (position != around)
            position += step

    return [*reversed(list(walk(around - 1, -1))), *walk(around, 1)]


def _lines(entry: Entry, look: Look) -> list[Line]:
    """Of an entry that is too long, its start; or, when the match lies further on, that part."""
    lines = _limited(entry, look)
    if len(lines) > MOST_LINES and (pattern := look.pattern):
        found = pattern.search(entry.tool.result if entry.tool else entry.text)
        if found and not any(pattern.search(plain(line)) for line in lines):
            rest = "… " + found.string[max(0, found.start() - _BEFORE_MATCH) :]
            call = replace(entry.tool, result=rest, input="", diff="") if entry.tool else None
            return _limited(replace(entry, text="" if call else rest, tool=call), look)
    return lines


def _limited(entry: Entry, look: Look) -> list[Line]:
    lines = entry_lines(entry, look.columns, look.unfolded, look.previous)
    shown = list(islice(lines, MOST_LINES))
    if next(lines, None) is not None:
        shown.append(clip([("muted", "… there is more: copy this entry, or export")], look.columns))
    return shown
