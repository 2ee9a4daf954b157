"""Every key, straight from the keymap."""

from collections.abc import Sequence
from itertools import zip_longest

from termdeck.config.keymap import Binding, Keymap, Mode
from termdeck.ui.client import Client
from termdeck.ui.keynames import spelled
from termdeck.ui.text.spans import Line, cells, fit, wrap
from termdeck.ui.views.dialog import Ask
from termdeck.ui.views.page import Page

_COLUMN = 62
_KEYS = 16


def open_help(client: Client) -> None:
    if not (client.views and isinstance(client.views[-1], _Help)):
        client.open(_Help(client))


class _Help(Page):
    modes = ("scrollback", "list")  # The first lends its search key.

    def __init__(self, client: Client) -> None:
        super().__init__(client, "Keys", lambda width: _content(client.keymap, self._query, width))
        self._query = ""

    def on_search(self) -> None:
        self.client.open(Ask(self.client, "Show the keys about", self._narrow))

    def _narrow(self, query: str) -> None:
        self._query = query.strip()[:_COLUMN]
        self.refresh()
        self.on_top()

    def on_back(self) -> None:
        if self._query:
            self._narrow("")
        else:
            self.close()


def _content(keymap: Keymap, query: str, width: int) -> list[Line]:
    prefixes = " or ".join(map(spelled, keymap.prefixes))
    intro = [
        ("text", "The prefix is "),
        ("key", prefixes),
        ("text", ". Twice sends it to the pane."),
    ]
    lines: list[Line] = []
    for mode in sorted(keymap.modes.values(), key=lambda mode: mode.name != "deck"):
        if bindings := [one for one in mode.bindings if _is_about(query, mode, one)]:
            lines += [[], [("heading", mode.title), ("muted", f"  [keys.{mode.name}]")]]
            lines += _columns(bindings, width)
    if query:
        intro = [("muted", f"{'Keys' if lines else 'No key is'} about "), ("strong", query)]
    return [[], *wrap(intro, width), *lines]


def _is_about(query: str, mode: Mode, binding: Binding) -> bool:
    said = " ".join([mode.title, binding.action, binding.help, *binding.keys]).lower()
    return all(word in said for word in query.lower().split())


def _columns(bindings: Sequence[Binding], width: int) -> list[Line]:
    count = max(1, width // _COLUMN)
    column = width // count
    entries: list[Line] = []
    for binding in bindings:
        keys = [spelled(key) for key in binding.keys]
        while len(keys) > 1 and cells(" ".join(keys)) > _KEYS:
            keys.pop()
        lead = fit([("key", " ".join(keys))] if keys else [("muted", "(palette)")], _KEYS + 1)
        for line in wrap([("text", binding.help)], column - _KEYS - 4):
            entries.append([("text", "  "), *lead, *line])
            lead = fit([], _KEYS + 1)
    length = -(-len(entries) // count)
    parts = [entries[start : start + length] for start in range(0, len(entries), length)]
    return [
        [span for cell in row for span in fit(cell or [], column)] for row in zip_longest(*parts)
    ]
