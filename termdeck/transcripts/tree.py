"""A transcript in reading order: each subagent's work follows the call that started it.

Positions are given out as entries arrive, and subagents work side by side, so a position alone does
not tell where an entry is read. Its route does. Everything here blocks.
"""

from collections.abc import Callable, Iterator

from termdeck.core.conversation import END, START, Node, Route
from termdeck.store import transcript_reads as reads
from termdeck.store.database import Database

IsOpen = Callable[[Route], bool]
"""Whether to go into the work under a call."""

_FETCHED = 16


class Tree:
    def __init__(self, database: Database, conversation: str) -> None:
        self._database, self._id = database, conversation
        self._steps = reads.steps_under(database, conversation)

    def __iter__(self) -> Iterator[Node]:
        return self.onward(START, lambda _: True)

    def route(self, position: int) -> Route:
        return reads.route(self._database, self._id, position) if self._steps else (position,)

    def children(self, call: Node | None = None) -> Iterator[Node]:
        """The entries directly under `call`; by default, the main thread."""
        route, key = (call.route, call.entry.key) if call else ((), "")
        return self._thread(route, key, START[0], backwards=False)

    def onward(self, start: Route, is_open: IsOpen) -> Iterator[Node]:
        """From `start` on. If it lies in work that is not open, from the call that hides it."""
        for route, key, position, is_innermost in self._levels(start, is_open):
            first = position if is_innermost else position + 1
            for node in self._thread(route, key, first, backwards=False):
                yield from self._with_work(node, is_open, backwards=False)

    def backward(self, start: Route, is_open: IsOpen) -> Iterator[Node]:
        """All that `onward` leaves out, the nearest first."""
        for route, key, position, is_innermost in self._levels(start, is_open):
            last = position - 1 if is_innermost else position
            for node in self._thread(route, key, last, backwards=True):
                if node.entry.position == position:
                    yield node
                else:
                    yield from self._with_work(node, is_open, backwards=True)

    def _levels(self, start: Route, is_open: IsOpen) -> list[tuple[Route, str, int, bool]]:
        """The threads that `start` lies in, the innermost first, and its position in each."""
        keys = [""]
        while len(keys) < len(start) and is_open(start[: len(keys)]):
            position = start[len(keys) - 1]
            if not (found := reads.entries(self._database, self._id, position, position + 1)):
                break
            keys.append(found[0].key)
        levels = [(start[:n], key, start[n], n == len(keys) - 1) for n, key in enumerate(keys)]
        return levels[::-1]

    def _with_work(self, node: Node, is_open: IsOpen, backwards: bool) -> Iterator[Node]:
        if not backwards:
            yield node
        if node.steps and is_open(node.route):
            edge = END[0] if backwards else START[0]
            for child in self._thread(node.route, node.entry.key, edge, backwards):
                yield from self._with_work(child, is_open, backwards)
        if backwards:
            yield node

    def _thread(self, route: Route, key: str, position: int, backwards: bool) -> Iterator[Node]:
        while found := reads.thread(self._database, self._id, key, position, _FETCHED, backwards):
            for entry in found:
                yield Node((*route, entry.position), entry, self._steps.get(entry.key, 0))
            position = found[-1].position + (-1 if backwards else 1)
