"""An empty deck, which says what to press."""

from functools import partial

from termdeck.ui.keynames import key_of, spelled
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.view import Handler, View


class Welcome(View):
    modes = ("empty",)

    def handler(self, action: str) -> Handler | None:
        return partial(self.client.actions[action], self.client)

    def lines(self, width: int, height: int) -> list[Line]:
        keymap = self.client.keymap
        block: list[Line] = [[("strong", "No sessions yet")], []]
        for binding in keymap.modes["empty"].bindings:
            if key := key_of(keymap, "empty", binding.action):
                block.append([("key", f"{key:<3}"), ("text", f" {binding.help}")])
        prefix: Line = [("muted", "Once a pane is open, press the prefix first: ")]
        for index, key in enumerate(keymap.prefixes):
            prefix += [("muted", " or " * bool(index)), ("key", spelled(key).replace("^", "Ctrl+"))]
        block += [[], *wrap(prefix, min(width - 2, 45))]
        margin = ("text", " " * max(0, (width - max(map(spans.width, block))) // 2))
        return [[]] * ((height - len(block)) * 2 // 5) + [[margin, *line] for line in block]
