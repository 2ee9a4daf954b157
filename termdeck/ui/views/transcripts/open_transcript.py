"""One transcript being read: it keeps a window's worth of it in memory, however long it is."""

import asyncio
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace

from termdeck.core.conversation import END, START, Conversation, Entry, Route
from termdeck.transcripts.index import Query, Transcripts
from termdeck.turns.transcripts.library import Library
from termdeck.ui.text.transcript import can_unfold
from termdeck.ui.views.transcripts.layout import EntryLines, Layout, lay_out
from termdeck.ui.views.transcripts.window import Place, Window

_SCREENS_READY = 3


class OpenTranscript:
    def __init__(self, library: Library, ids: Callable[[], list[str]], window: Window) -> None:
        """`ids` gives what the transcript may be stored as; a session's changes with time."""
        self._library, self._ids = library, ids
        self._loading = asyncio.Lock()
        self._layout = Layout(78, 24 * _SCREENS_READY, False, frozenset())
        self.window = window
        self.conversation: Conversation | None = None
        self.follows = True
        """It stays at the end as the transcript grows."""
        self.query = ""
        self.matches: list[Route] = []
        self.match: Place | None = None

    @property
    def entry(self) -> Entry | None:
        block = self.window.blocks.get(self.window.marked)
        return block.entry if block else None

    @property
    def pattern(self) -> re.Pattern[str] | None:
        return self._layout.pattern

    def is_unfolded(self, route: Route) -> bool:
        return self._layout.is_unfolded(route)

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
        last = blocks[max(blocks)]
        has_start, has_end = START in blocks, last.is_last
        self.follows = has_end and not below and self.window.marked == last.route
        near = 2 * self.window.height
        return (above < near and not has_start) or (below < near and not has_end)

    async def load(self, around: Route | None = None) -> None:
        """Without `around`, what is on screen stays there."""
        async with self._loading:
            ids, layout, known = self._ids(), self._layout, self.window.blocks
            follows = self.follows and around is None
            wanted = around if around is not None else END if follows else self.window.top_place[0]

            def read(index: Transcripts) -> tuple[Conversation | None, list[EntryLines]]:
                found = next(filter(None, map(index.conversation, ids)), None)
                return found, lay_out(index, found, wanted, layout, known) if found else []

            self.conversation, blocks = await self._library.read(read)
            self.window.take(blocks)
            if follows and self.follows:
                self.window.marked = END
                self.window.show((END, 0))

    async def go_to(self, route: Route) -> None:
        self.follows = False
        await self.load(route)
        self.window.marked = route
        self.window.show((route, 0))
        self.moved()

    async def go_to_turn(self, backwards: bool) -> bool:
        id, position = self._id, self.window.marked[0]
        turn = await self._library.read(lambda index: index.next_turn(id, position, backwards))
        if turn:
            await self.go_to((turn.position,))
        return turn is not None

    async def fold(self, route: Route) -> None:
        self._layout = replace(self._layout, flipped=self._layout.flipped ^ {route})
        self.follows = False
        await self.load(route)
        self.window.mark(route)
        self.moved()

    async def fold_all(self) -> None:
        unfolded, marked = not self._layout.all_unfolded, self.window.marked
        self._layout = replace(self._layout, all_unfolded=unfolded, flipped=frozenset())
        await (self.load() if self.follows else self.go_to(marked if unfolded else marked[:1]))

    async def search(self, typed: str, position: int | None = None) -> None:
        """Land on the match at `position`; by default the next from the top of the screen."""
        query = Query.parse(typed)
        self.query = typed if query.terms else ""
        self._layout = replace(self._layout, pattern=query.pattern if query.terms else None)
        self.match = None
        await self._find_matches()
        if position is not None:
            id = self._id
            route = await self._library.read(lambda index: index.tree(id).route(position))
            await self._land(route, backwards=False)
        elif self.matches:
            at = bisect_left(self.matches, self.window.top_place[0])
            await self._land(self.matches[min(at, len(self.matches) - 1)], backwards=False)

    async def next_match(self, backwards: bool) -> None:
        """It goes round at the ends."""
        route = self.window.marked
        if self.pattern and self.match and self.match[0] == route:
            lines = self.window.matching_lines(route, self.pattern)
            at = (
                bisect_left(lines, self.match[1]) - 1
                if backwards
                else bisect_right(lines, self.match[1])
            )
            if 0 <= at < len(lines):
                self._show_match((route, lines[at]))
                return
        await self._find_matches()
        if self.matches:
            at = (
                bisect_left(self.matches, route) - 1
                if backwards
                else bisect_right(self.matches, route)
            )
            await self._land(self.matches[at % len(self.matches)], backwards)

    @property
    def _id(self) -> str:
        return self.conversation.id if self.conversation else next(iter(self._ids()), "")

    async def _find_matches(self) -> None:
        id, typed = self._id, self.query

        def find(index: Transcripts) -> list[Route]:
            return sorted(map(index.tree(id).route, index.search_within(id, typed)))

        self.matches = await self._library.read(find)

    async def _land(self, route: Route, backwards: bool) -> None:
        calls = (route[:depth] for depth in range(1, len(route)))
        hiding = {call for call in calls if not self.is_unfolded(call)}
        self._layout = replace(self._layout, flipped=self._layout.flipped ^ hiding)
        await self.go_to(route)
        if self.entry and can_unfold(self.entry) and not self.is_unfolded(route):
            await self.fold(route)
        lines = self.window.matching_lines(route, self.pattern) if self.pattern else []
        self._show_match((route, (lines or [0])[-1 if backwards else 0]))

    def _show_match(self, place: Place) -> None:
        self.match, self.window.marked = place, place[0]
        self.window.show(place, self.window.height // 3)
        self.follows = False
