"""A transcript beside a list: the place of a hit, or else its last turn."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from termdeck.core.conversation import END, EntryKind, Route
from termdeck.transcripts.index import Transcripts
from termdeck.turns.transcripts.library import Library
from termdeck.ui.client import Client
from termdeck.ui.text.blocks import marked
from termdeck.ui.text.spans import Line, plain
from termdeck.ui.text.transcript import header_lines
from termdeck.ui.views.transcripts.layout import EntryLines, Layout, lay_out
from termdeck.ui.widgets.loader import Reading

_REACH = 120
_LINES_ABOVE = 6
_LINES_OF_THE_END = 30


def transcript_reading(
    client: Client, ids: Sequence[str], hit: tuple[int, re.Pattern[str] | None] | None = None
) -> Reading:
    """`ids` is what it may be stored as. `hit` is a position, and what was searched for."""
    library = client.deck.part(Library)
    return Reading(lambda width: library.read_now(partial(_lines, ids, hit, width)))


def _lines(
    ids: Sequence[str],
    hit: tuple[int, re.Pattern[str] | None] | None,
    width: int,
    index: Transcripts,
) -> list[Line]:
    if (conversation := next(filter(None, map(index.conversation, ids)), None)) is None:
        return [[("muted", "It has no transcript.")]]
    route, pattern = (index.tree(conversation.id).route(hit[0]), hit[1]) if hit else (END, None)
    opened = frozenset(route[:depth] for depth in range(1, len(route) + 1)) if hit else frozenset()
    blocks = lay_out(index, conversation, route, Layout(width, _REACH, False, opened, pattern), {})
    blocks = [block for block in blocks if block.entry]
    lines = [line for block in blocks for line in block.lines]
    start = _above_hit(blocks, route, pattern) if hit else _last_turn(blocks)
    shown: Iterator[Line] = islice(lines, start, start + 2 * _REACH)
    body = [marked(line, pattern) if pattern else line for line in shown]
    return [*header_lines(conversation, width)[1:], *([[]] if body and body[0] else []), *body]


def _above_hit(blocks: Sequence[EntryLines], route: Route, pattern: re.Pattern[str] | None) -> int:
    before = sum(len(block.lines) for block in blocks if block.route < route)
    own = next((block.lines for block in blocks if block.route == route), ())
    matching = (at for at, line in enumerate(own) if pattern and pattern.search(plain(line)))
    return max(0, before + next(matching, 0) - _LINES_ABOVE)


def _last_turn(blocks: Sequence[EntryLines]) -> int:
    """Where its last prompt starts; in a program's output, near the end."""
    start, at = None, 0
    for block in blocks:
        if block.entry and block.entry.kind is EntryKind.USER:
            start = at
        at += len(block.lines)
    return max(0, at - _LINES_OF_THE_END) if start is None else start
