"""One transcript being read: it keeps a window's worth of it in memory, however long it is."""

import asyncio
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace

from termdeck.core.conversation import Conversation, Entry
from termdeck.deck.transcripts.library import Library
from termdeck.transcripts.index import Query, Transcripts
from termdeck.ui.text.transcript import can_unfold
from termdeck.ui.views.transcripts.sheet import Block, Layout, lay_out
from termdeck.ui.views.transcripts.window import Place, Window

END = 1 << 40
_SCREENS_READY = 3


class Reading:
    def __init__(self, library: Library, ids: Callable[[], list[str]]) -> None:
        """`ids` gives what the transcript may be stored as; a session's changes with time."""
        self._library, self._ids = library, ids
        self._loading = asyncio.Lock()
        self._layout = Layout(78, 24 * _SCREENS_READY, False, frozenset())
        self.window = Window()
        self.conversation: Conversation | None = None
        self.follows = True
        """It stays at the end as the transcript grows."""
        self.query = ""
        self.matches: list[int] = []
        self.match: Place | None = None

    @property
    def entry(self) -> Entry | None:
        block = self.window.blocks.get(self.window.marked)
        return block.entry if block else None

    @property
    def pattern(self) -> re.Pattern[str] | None:
        return self._layout.pattern

    def is_unfolded(self, position: int) -> bool:
        return self._layout.is_unfolded(position)

    def resize(self, columns: int, height: int) -> bool:
        """Tells whether it must be loaded again."""
        before, self.window.height = self._layout, height
        self._layout = replace(before, columns=columns, reach=height * _SCREENS_READY)
        if columns != before.columns:
            self.match = None
        return self._layout != before

    def moved(self) -> bool:
        """Call after moving the window. Tells whether more must be loaded."""
        blocks, (above, below) = self.window.blocks, self.window.spare
        if not (self.conversation and blocks):
            return False
        positions = self.conversation.positions
        has_start, has_end = positions.start - 1 in blocks, positions.stop - 1 in blocks
        self.follows = has_end and not below and self.window.marked == positions.stop - 1
        near = 2 * self.window.height
        return (above < near and not has_start) or (below < near and not has_end)

    async def load(self, around: int | None = None) -> None:
        """Without `around`, what is on screen stays there."""
        async with self._loading:
            ids, layout, known = self._ids(), self._layout, self.window.blocks
            follows = self.follows and around is None
            wanted = around if around is not None else END if follows else self.window.top[0]

            def read(index: Transcripts) -> tuple[Conversation | None, list[Block]]:
                found = next(filter(None, map(index.conversation, ids)), None)
                return found, lay_out(index, found, wanted, layout, known) if found else []

            self.conversation, blocks = await self._library.read(read)
            self.window.take(blocks)
            if follows and self.follows:
                self.window.marked = END
                self.window.show((END, 0))

    async def go_to(self, position: int) -> None:
        self.follows = False
        await self.load(position)
        self.window.marked = position
        self.window.show((position, 0))
        self.moved()

    async def go_to_turn(self, backwards: bool) -> bool:
        id, position = self._id, self.window.marked
        turn = await self._library.read(lambda index: index.next_turn(id, position, backwards))
        if turn:
            await self.go_to(turn.position)
        return turn is not None

    async def fold(self) -> None:
        position = self.window.marked
        self._layout = replace(self._layout, flipped=self._layout.flipped ^ {position})
        self.follows = False
        await self.load(position)
        self.window.mark(position)
        self.moved()

    async def fold_all(self) -> None:
        unfolded = not self._layout.all_unfolded
        self._layout = replace(self._layout, all_unfolded=unfolded, flipped=frozenset())
        await (self.load() if self.follows else self.go_to(self.window.marked))

    async def search(self, typed: str, position: int | None = None) -> None:
        """Land on the match at `position`; by default the next from the top of the screen."""
        query = Query.parse(typed)
        self.query = typed if query.terms else ""
        self._layout = replace(self._layout, pattern=query.pattern if query.terms else None)
        self.match = None
        await self._find_matches()
        if position is None and self.matches:
            index = bisect_left(self.matches, self.window.top[0])
            position = self.matches[min(index, len(self.matches) - 1)]
        if position is not None:
            await self._land(position, backwards=False)

    async def next_match(self, backwards: bool) -> None:
        """It goes round at the ends."""
        position = self.window.marked
        if self.pattern and self.match and self.match[0] == position:
            lines = self.window.matching_lines(position, self.pattern)
            at = (
                bisect_left(lines, self.match[1]) - 1
                if backwards
                else bisect_right(lines, self.match[1])
            )
            if 0 <= at < len(lines):
                self._show_match((position, lines[at]))
                return
        await self._find_matches()
        if self.matches:
            at = (
                bisect_left(self.matches, position) - 1
                if backwards
                else bisect_right(self.matches, position)
            )
            await self._land(self.matches[at % len(self.matches)], backwards)

    @property
    def _id(self) -> str:
        return self.conversation.id if self.conversation else next(iter(self._ids()), "")

    async def _find_matches(self) -> None:
        id, typed = self._id, self.query
        self.matches = await self._library.read(lambda index: index.search_within(id, typed))

    async def _land(self, position: int, backwards: bool) -> None:
        await self.go_to(position)
        if self.entry and can_unfold(self.entry) and not self.is_unfolded(position):
            await self.fold()
        lines = self.window.matching_lines(position, self.pattern) if self.pattern else []
        self._show_match((position, (lines or [0])[-1 if backwards else 0]))

    def _show_match(self, place: Place) -> None:
        self.match, self.window.marked = place, place[0]
        self.window.show(place, self.window.height // 3)
        self.follows = False
