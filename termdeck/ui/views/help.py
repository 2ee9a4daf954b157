"""The keys: first those of the view that it was opened from, then those after the prefix."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from termdeck.config.keymap import DIRECT, Binding, Keymap
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, key_of, spelled
from termdeck.ui.screen_part import Handler, ScreenPart
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, cells, fit, wrap
from termdeck.ui.topics import by_topic, family, in_order
from termdeck.ui.view import View
from termdeck.ui.views.page import Page
from termdeck.ui.widgets.field import Field

_COLUMN = 62
_KEYS = 14
_LONGEST_QUERY = 80
_LEAST_FAMILY = 4


class _Section(NamedTuple):
    title: str
    mode: str
    bindings: Sequence[Binding]


def open_help(client: Client) -> None:
    view = client.keyboard_view()
    if not isinstance(view, Help):
        client.open(Help(client, view))


class Help(Page):
    def __init__(self, client: Client, view: ScreenPart | None) -> None:
        super().__init__(client, "Keys", self._sections_lines)
        self._here = list(_sections_of(client.keymap, view)) if view else []
        self._filter = Field(placeholder="words, or a key", changed=self._start_over)
        self._everywhere = False
        self._type(False)

    def _type(self, typing: bool) -> None:
        self.takes_text = typing
        self.modes = ("dialog", "edit", "list") if typing else ("help", "list")

    def _start_over(self) -> None:
        self.refresh()
        self.on_top()

    # --- Drawing ---

    def subheading(self, width: int) -> list[Line]:
        typed = self._filter.lines(width - 3)[0]
        self.cursor = (self._filter.cursor[0] + 3, 1) if self.takes_text else None
        return [[("accent", " / "), *typed]] if self.takes_text or self._filter.text else []

    def _sections_lines(self, width: int) -> list[Line]:
        keymap, words = self.client.keymap, self._filter.text[:_LONGEST_QUERY].split()
        direct = [
            one._replace(keys=keys)
            for one in in_order(keymap)
            if (keys := keymap.direct_keys(one.action))
        ]
        sections = [*self._here, _Section("With no prefix", DIRECT, direct)] + [
            _Section(f"{keymap.modes['deck'].title} · {topic}", "deck", bindings)
            for topic, bindings in by_topic(keymap).items()
        ]
        if words or self._everywhere:
            shown = {"deck", *(section.mode for section in self._here)}
            others = (mode for mode in keymap.modes.values() if mode.name not in shown)
            sections += [_Section(mode.title, mode.name, mode.bindings) for mode in others]
        prefixes = " or ".join(map(spelled, keymap.prefixes))
        intro = [
            ("text", "The prefix is "),
            ("key", prefixes),
            ("text", " (^ is Ctrl). Twice sends it to the pane."),
        ]
        lines = [] if words else [[], *wrap(intro, width)]
        for section in sections:
            found = [one for one in section.bindings if _is_about(words, section, one)]
            if found:
                # Only someone who searches or lists everything is likely to rebind a key.
                table = f"  [keys.{section.mode}]" if words or self._everywhere else ""
                lines += [[], [("heading", section.title), ("muted", table)]]
                lines += _columns(found if words else list(_families_joined(found)), width)
        return lines or [[], [("muted", "No key is about that. The palette has every command.")]]

    # --- Input ---

    def hints(self) -> list[Hint]:
        if self.takes_text:
            return View.hints(self)
        key = key_of(self.client.keymap, "help", "everywhere")
        fewer = [(key, "fewer")] if self._everywhere else []
        return list((dict(super().hints()) | dict(fewer)).items())

    def help_hint(self) -> None:
        return None

    def handler(self, action: str) -> Handler | None:
        return (self.takes_text and self._filter.handler(action)) or super().handler(action)

    def typed(self, text: str) -> None:
        if self.takes_text:
            self._filter.insert(text)

    def on_search(self) -> None:
        self._type(True)

    def on_accept(self) -> None:
        self._type(False)

    def on_cancel(self) -> None:
        self._type(False)
        self._filter.set_text("")

    def on_everywhere(self) -> None:
        self._everywhere = not self._everywhere
        self.refresh()
        # The other views follow what was there, so go to where they begin.
        self.text.top = len(self._lines) if self._everywhere else 0

    def on_back(self) -> None:
        if self._filter.text:
            self.on_cancel()
        else:
            self.close()


def _sections_of(keymap: Keymap, view: ScreenPart) -> Iterator[_Section]:
    """A section for each of the view's modes, without the keys that do nothing there."""
    taken: set[str] = set()
    # The empty deck shows its keys already.
    for mode in (keymap.modes[name] for name in view.modes if name != "empty"):
        shared = mode.name in ("list", "dialog", "edit")
        bindings = [
            one._replace(keys=keys)
            for one in mode.bindings
            if (keys := tuple(key for key in one.keys if key not in taken))
            and (not shared or view.handler(one.action))
        ]
        taken.update(key for one in bindings if view.handler(one.action) for key in one.keys)
        yield _Section(mode.title, mode.name, bindings)


def _families_joined(bindings: Sequence[Binding]) -> Iterator[Binding]:
    for _, group in groupby(bindings, family):
        members = list(group)
        if len(members) < _LEAST_FAMILY or not all(one.keys for one in members):
            yield from members
            continue
        keys = tuple(one.keys[0] for one in members)
        start, _, first = members[0].help.rpartition(" ")
        if first.isdecimal():
            said = f"{start} {first} to {len(members)}"
            yield Binding("", (keys[0], "…", keys[-1]), said)
        else:
            yield Binding("", keys, f"{start} that way")


def _is_about(words: Sequence[str], section: _Section, binding: Binding) -> bool:
    """A word of one character names a key."""
    said = " ".join([section.title, binding.action, binding.help, *binding.keys]).lower()
    return all(word in binding.keys if len(word) == 1 else word.lower() in said for word in words)


def _columns(bindings: Sequence[Binding], width: int) -> list[Line]:
    count = max(1, width // _COLUMN)
    column = width // count
    # Where there is room the keys' column is the same in every section.
    keys = _KEYS if width >= _COLUMN else max(spans.width(_keys(one)) for one in bindings)
    entries = [_entry(binding, keys, column) for binding in bindings]
    length = -(-len(entries) // count)
    parts = [
        [line for entry in entries[start : start + length] for line in entry]
        for start in range(0, len(entries), length)
    ]
    return [
        [span for cell in row for span in fit(cell or [], column)] for row in zip_longest(*parts)
    ]


def _keys(binding: Binding) -> Line:
    keys = [spelled(key) for key in binding.keys]
    while len(keys) > 1 and cells(" ".join(keys)) > _KEYS:
        keys.pop()
    return [("key", " ".join(keys))] if keys else [("muted", "(palette)")]


def _entry(binding: Binding, keys: int, width: int) -> list[Line]:
    return [
        [("text", "  "), *fit([] if index else _keys(binding), keys + 1), *line]
        for index, line in enumerate(wrap([("text", binding.help)], width - keys - 4))
    ]
