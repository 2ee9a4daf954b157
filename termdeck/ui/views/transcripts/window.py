"""The loaded part of a transcript, as a box that scrolls and has one entry marked."""

import re
from collections.abc import Callable, Sequence

from termdeck.core.conversation import START, Route
from termdeck.ui.client import Client
from termdeck.ui.text.spans import Line, plain
from termdeck.ui.views.transcripts.layout import EntryLines
from termdeck.ui.widgets.scrolling import ScrollBox

Place = tuple[Route, int]
"""An entry's route, and a line of it."""


class Window(ScrollBox):
    def __init__(self, client: Client, decorate: Callable[[Place, Line], Line]) -> None:
        """`decorate` adds the gutter and the search's marks to a line as it is drawn."""
        super().__init__(client, lambda: len(self._places), lambda at, _: [decorate(*self._at(at))])
        self.blocks: dict[Route, EntryLines] = {}
        self.marked = START
        """The route of the entry that keys act on. It is always in view."""
        self._places: list[Place] = []
        self._starts: dict[Route, int] = {}

    def take(self, blocks: Sequence[EntryLines]) -> None:
        """The line at the top stays there, as far as it still exists."""
        top = self.top_place
        self.blocks = {block.route: block for block in blocks}
        self._places, self._starts = [], {}
        for block in blocks:
            self._starts[block.route] = len(self._places)
            self._places += ((block.route, line) for line in range(len(block.lines)))
        self.show(top)

    @property
    def top_place(self) -> Place:
        return self._places[self.top] if self._places else (START, 0)

    @property
    def spare(self) -> tuple[int, int]:
        """How many lines are ready above the screen, and below it."""
        return self.top, max(0, len(self._places) - self.top - self.height)

    def shown(self) -> list[tuple[Place, Line]]:
        return [self._at(index) for index in self.lay_out(self.height)]

    def _at(self, index: int) -> tuple[Place, Line]:
        route, number = place = self._places[index]
        return place, self.blocks[route].lines[number]

    def show(self, place: Place, row: int = 0) -> None:
        """Put `place` on this row of the screen, or as near as the ends allow."""
        self._move_to(self._index(place) - row)

    def scroll(self, lines: int) -> None:
        """At either end, where it cannot scroll, the mark moves to the next entry instead."""
        before = self.top
        self._move_to(before + lines)
        if self.top == before and lines:
            self.mark_neighbour(backwards=lines < 0)

    def mark_neighbour(self, backwards: bool) -> None:
        if backwards:
            self.mark(max((one for one in self.blocks if one < self.marked), default=self.marked))
        else:
            self.mark(min((one for one in self.blocks if one > self.marked), default=self.marked))

    def mark(self, route: Route) -> None:
        """Mark an entry, and scroll as little as shows the whole of it, or else its start."""
        block = self.blocks.get(route)
        if block and block.entry:
            start, self.marked = self._starts[route], route
            self._move_to(min(start, max(self.top, start + len(block.lines) - self.height)))

    def matching_lines(self, route: Route, pattern: re.Pattern[str]) -> list[int]:
        lines = self.blocks[route].lines if route in self.blocks else ()
        return [number for number, line in enumerate(lines) if pattern.search(plain(line))]

    def _index(self, place: Place) -> int:
        route, line = place
        if route not in self._starts:
            later = (start for one, start in self._starts.items() if one > route)
            return next(later, len(self._places))
        return self._starts[route] + min(line, max(0, len(self.blocks[route].lines) - 1))

    def _move_to(self, top: int) -> None:
        self.top = max(0, top)
        # An entry does not count as visible if only the blank line above it is.
        seen = [at for (at, _), line in self.shown() if line and self.blocks[at].entry]
        if seen:
            self.marked = min(max(self.marked, seen[0]), seen[-1])
