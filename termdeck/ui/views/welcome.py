"""An empty deck, which says what to press."""

from functools import partial
from itertools import groupby

from termdeck.config.keymap import Binding
from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, spelled
from termdeck.ui.screen_part import Handler
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.view import View

_LAST = ("sidebar", "palette", "help", "detach")
"""These are listed last, after the actions that start some work."""


class Welcome(View):
    modes = ("empty",)

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._actions: dict[int, str] = {}
        """What a click on each line does."""
        self._columns = range(0)

    def mouse(self, event: Mouse) -> None:
        action = self._actions.get(event.y)
        if action and event.action == "press" and event.button == 1 and event.x in self._columns:
            self.client.actions[action](self.client)

    def handler(self, action: str) -> Handler | None:
        return partial(self.client.actions[action], self.client)

    def _bindings(self) -> list[Binding]:
        bound = (one for one in self.client.keymap.modes["empty"].bindings if one.keys)
        return sorted(bound, key=lambda one: one.action in _LAST)

    def hints(self) -> list[Hint]:
        return [(spelled(one.keys[0]), one.hint) for one in self._bindings() if one.hint]

    def lines(self, width: int, height: int) -> list[Line]:
        keymap = self.client.keymap
        title = "No session is open" if self.client.deck.sessions.records else "No sessions yet"
        block: list[Line] = [[("strong", title)], []]
        actions = {}
        for _, group in groupby(self._bindings(), lambda one: one.action in _LAST):
            for binding in group:
                actions[len(block)] = binding.action
                key = spelled(binding.keys[0])
                block.append([("key", f"{key:<3}"), ("text", f" {binding.help}")])
            block.append([])
        prefix: Line = [("muted", "Once a pane is open, press the prefix first: ")]
        for index, key in enumerate(keymap.prefixes):
            prefix += [
                ("muted", " or " if index else ""),
                ("key", spelled(key).replace("^", "Ctrl+")),
            ]
        block += wrap(prefix, min(width - 2, 45))
        left = max(0, (width - max(map(spans.width, block))) // 2)
        top = max(0, (height - len(block)) * 2 // 5)
        self._actions = {top + y: action for y, action in actions.items()}
        self._columns = range(left, width - left)
        return [[]] * top + [[("text", " " * left), *line] for line in block]
