"""The keys that follow the prefix, as hints and as a popup."""

import time

from termdeck.config.keymap import Keymap
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, spelled
from termdeck.ui.text.box import boxed
from termdeck.ui.text.spans import Line, fit
from termdeck.ui.topics import in_order
from termdeck.ui.view import View

_HESITATION_SECONDS = 0.8
_KEY_CELL = 15


def prefix_hints(keymap: Keymap) -> list[Hint]:
    bindings = sorted(in_order(keymap), key=lambda one: one.action != "help")
    return [(spelled(one.keys[0]), one.hint) for one in bindings if one.hint and one.keys]


class PrefixKeys(View):
    """For whoever stops to think after the prefix: more keys than the hint bar has room for."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._due: float | None = None

    def wrapped(self, width: int) -> list[Line]:
        if not self.client.after_prefix:
            self._due = None
            return []
        self._due = self._due or time.monotonic() + _HESITATION_SECONDS
        if (left := self._due - time.monotonic()) > 0:
            self.client.tick(left)
            return []
        cells = [
            fit([("key", f"{key:>2}"), ("text", f" {word}")], _KEY_CELL)
            for key, word in prefix_hints(self.client.keymap)
        ]
        across = max(1, (width - 4) // _KEY_CELL)
        rows = [cells[start : start + across] for start in range(0, len(cells), across)]
        body = [[span for cell in row for span in cell] for row in rows]
        return boxed([("strong", "After the prefix")], body, width)

    def lines(self, width: int, height: int) -> list[Line]:
        return self.wrapped(width)
