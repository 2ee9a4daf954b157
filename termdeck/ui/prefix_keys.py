"""The keys that follow the prefix, as hints and as a popup."""

import time
from collections.abc import Iterable, Sequence
from itertools import groupby, zip_longest

from termdeck.config.keymap import Binding, Keymap
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, spelled
from termdeck.ui.text.box import boxed
from termdeck.ui.text.spans import Line, fit
from termdeck.ui.topics import by_topic, family, in_order
from termdeck.ui.view import View

_HESITATION_SECONDS = 0.8
_NARROWEST_COLUMN = 15
_WIDEST_COLUMN = 24
_SHORTEST_GROUP = 6


def prefix_hints(keymap: Keymap) -> list[Hint]:
    return _hints(sorted(in_order(keymap), key=lambda one: one.action != "help"))


def _hints(bindings: Iterable[Binding]) -> list[Hint]:
    """A family, such as the four ways to move the focus, is one hint."""
    hints = []
    for _, group in groupby((one for one in bindings if one.hint and one.keys), family):
        first, *others = group
        keys = [spelled(one.keys[0]) for one in (first, *others)]
        if others and all(key.isdecimal() for key in keys):
            keys = [keys[0], "…", max(keys)]
        hints.append(("".join(keys), first.hint))
    return hints


class PrefixKeys(View):
    """A box with more keys than the hint bar has room for, shown on a pause after the prefix."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._due: float | None = None

    def wrapped(self, width: int, height: int) -> list[Line]:
        if not self.client.after_prefix:
            self._due = None
            return []
        self._due = self._due or time.monotonic() + _HESITATION_SECONDS
        if (left := self._due - time.monotonic()) > 0:
            self.client.tick(left)
            return []
        topics = by_topic(self.client.keymap).items()
        groups = [_group(topic, hints) for topic, bindings in topics if (hints := _hints(bindings))]
        body = _side_by_side(groups, width - 4, height - 2)
        return boxed([("strong", "After the prefix")], body, width)

    def lines(self, width: int, height: int) -> list[Line]:
        return self.wrapped(width, height)


def _group(topic: str, hints: Sequence[Hint]) -> list[Line]:
    entries: list[Line] = [[("key", key), ("text", f" {word}")] for key, word in hints]
    return [[("muted strong", topic.upper())], *entries]


def _side_by_side(groups: Sequence[list[Line]], width: int, height: int) -> list[Line]:
    """Without room for all, groups lose their last keys, and then the last groups go."""
    count = max(1, min(len(groups), (width + 1) // _NARROWEST_COLUMN))
    lengths = range(max(_SHORTEST_GROUP, *map(len, groups), 0), _SHORTEST_GROUP - 1, -1)
    ways = (
        _stacked([group[:most] for group in groups[:kept]], count)
        for kept in range(len(groups), -1, -1)
        for most in lengths
    )
    columns = next(way for way in ways if max(map(len, way)) <= max(0, height))
    each = min((width + 1) // count, _WIDEST_COLUMN)
    return [
        [span for cell in row for span in fit(fit(cell or [], each - 1), each)]
        for row in zip_longest(*columns)
    ]


def _stacked(groups: Sequence[list[Line]], count: int) -> list[list[Line]]:
    columns: list[list[Line]] = [[] for _ in range(count)]
    for group in groups:
        shortest = min(columns, key=len)
        shortest += [[], *group] if shortest else group
    return columns
