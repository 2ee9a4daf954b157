"""Where a reader stands among the blocks that it has: what is on screen, and what is marked."""

import re
from collections.abc import Sequence

from termdeck.core.conversation import START, Route
from termdeck.ui.text.spans import Line, plain
from termdeck.ui.views.transcripts.sheet import EntryLines

Place = tuple[Route, int]
"""An entry's route, and a line of it."""


class Window:
    def __init__(self) -> None:
        self.blocks: dict[Route, EntryLines] = {}
        self.marked = START
        """The route of the entry that keys act on. It is always in view."""
        self.height = 1
        self._places: list[Place] = []
        self._starts: dict[Route, int] = {}
        self._top = 0

    def take(self, blocks: Sequence[EntryLines]) -> None:
        """The line at the top stays there, as far as it still exists."""
        top = self.top
        self.blocks = {block.route: block for block in blocks}
        self._places, self._starts = [], {}
        for block in blocks:
            self._starts[block.route] = len(self._places)
            self._places += ((block.route, line) for line in range(len(block.lines)))
        self.show(top)

    @property
    def top(self) -> Place:
        return self._places[self._top] if self._places else (START, 0)

    @property
    def spare(self) -> tuple[int, int]:
        """How many lines are ready above the screen, and below it."""
        return self._top, max(0, len(self._places) - self._top - self.height)

    def shown(self) -> list[tuple[Place, Line]]:
        places = self._places[self._top : self._top + self.height]
        return [(place, self.blocks[place[0]].lines[place[1]]) for place in places]

    def show(self, place: Place, row: int = 0) -> None:
        """Put `place` on this row of the screen, or as near as the ends allow."""
        self._move_to(self._index(place) - row)

    def scroll(self, lines: int) -> None:
        """At either end, the mark goes on instead."""
        before = self._top
        self._move_to(before + lines)
        if self._top == before and lines:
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
            self._move_to(min(start, max(self._top, start + len(block.lines) - self.height)))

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
        self._top = max(0, min(top, len(self._places) - self.height))
        # The blank line above an entry is its own, but does not show it.
        seen = [at for (at, _), line in self.shown() if line and self.blocks[at].entry]
        if seen:
            self.marked = min(max(self.marked, seen[0]), seen[-1])
