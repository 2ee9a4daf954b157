"""Every key, straight from the keymap."""

from functools import partial
from itertools import zip_longest

from termdeck.config.keymap import Keymap, Mode
from termdeck.ui.client import Client
from termdeck.ui.keynames import spelled
from termdeck.ui.text.spans import Line, cells, fit, wrap
from termdeck.ui.views.page import Page

_COLUMN = 62
_KEYS = 16


def open_help(client: Client) -> None:
    client.open(Page(client, "Keys", partial(_content, client.keymap)))


def _content(keymap: Keymap, width: int) -> list[Line]:
    prefixes = " or ".join(map(spelled, keymap.prefixes))
    intro = [
        ("text", "The prefix is "),
        ("key", prefixes),
        ("text", ". Twice sends it to the pane."),
    ]
    lines: list[Line] = [[], *wrap(intro, width)]
    for mode in sorted(keymap.modes.values(), key=lambda mode: mode.name != "deck"):
        lines += [[], [("heading", mode.title), ("muted", f"  [keys.{mode.name}]")]]
        lines += _columns(mode, width)
    return lines


def _columns(mode: Mode, width: int) -> list[Line]:
    count = max(1, width // _COLUMN)
    column = width // count
    entries: list[Line] = []
    for binding in mode.bindings:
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
