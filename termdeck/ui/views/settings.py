"""The settings screen: theme, notifications and keys. It writes through `config set`."""

import asyncio
from collections.abc import Iterator
from functools import partial
from typing import get_args

from termdeck.config.dotted import spelled, written
from termdeck.config.keymap import DIRECT
from termdeck.config.layers import DEFAULT
from termdeck.config.schema import ConfigError
from termdeck.config.sections.general import General
from termdeck.config.sections.notifications import Occasion
from termdeck.config.themes import load_theme
from termdeck.config.values import SettingValue, user_values
from termdeck.core.paths import Paths, private_folder
from termdeck.core.text import one_line
from termdeck.deck.deck import Reloaded
from termdeck.ui import keynames
from termdeck.ui.client import Client
from termdeck.ui.editor import edit_file
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line, clip, fit, wrap
from termdeck.ui.toolkit import urwid
from termdeck.ui.views.dialog import Ask
from termdeck.ui.views.key_capture import KeyCapture
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.views.rows import ListRow, RowsView

_SWITCHES = {
    "bell": "Ring the terminal's bell",
    "desktop": "Show a desktop notice",
    "send_text": "Send the command or question to the URLs",
}
_VALUE_COLUMNS, _NARROW_VALUE_COLUMNS = 18, 9
_NARROW = 60


class SettingsView(RowsView):
    modes = ("settings", "list")
    follows = False

    def __init__(self, client: Client, themes: list[str]) -> None:
        super().__init__(client)
        self._themes = dict.fromkeys(themes, "")
        """Each theme's description, once its file has been read."""
        self._labels: dict[str, str] = {}
        self._narrow = False
        self._outcome: Line = []
        """What came of the last key that was set. A message would cover the chosen row."""
        self.listen(Reloaded, lambda _: self._list())
        self._list(f"theme {_theme_name(client.deck.settings[General].theme)}")

    async def load(self) -> None:
        paths, names = self.client.deck.paths, list(self._themes)
        self._themes = await asyncio.to_thread(lambda: {n: _described(paths, n) for n in names})
        self._list()

    # --- Rows ---

    def _list(self, chosen: str = "") -> None:
        self.show(list(self._all_rows()), chosen)

    def _all_rows(self) -> Iterator[ListRow]:
        settings = self.client.deck.settings
        values = {one.key: one for one in user_values(settings)}
        theme = values["theme",]
        yield from _heading("Theme")
        for name, description in self._themes.items():
            chosen = name == _theme_name(theme.value)
            shown = [("ok", "● ") if chosen else ("muted", "○ "), ("text", one_line(name))]
            change = partial(self._set, theme, name)
            yield self._row(theme, description, shown, change, name, chosen)
        yield from _heading("Notifications")
        for name, label in _SWITCHES.items():
            one = values["notifications", name]
            yield self._row(one, label, _switch(one.value), partial(self._set, one, not one.value))
        urls, kinds = values["notifications", "urls"], values["notifications", "signals"]
        services = " ".join(one_line(url.partition("://")[0]) for url in urls.value)
        ask = partial(self._ask_words, urls, "Apprise URLs, with spaces between")
        yield self._row(urls, "URLs to notify", _or_none(services), ask)
        for kind in get_args(Occasion):
            on = kind in kinds.value
            toggled = [k for k in get_args(Occasion) if (k in kinds.value) != (k == kind)]
            change = partial(self._set, kinds, toggled)
            yield self._row(kinds, f"Notify of: {kind}", _switch(on), change, kind, not on)
        yield from _heading("Keys")
        yield self._keys_row(values["keys", "prefix"], "The prefix")
        for mode in sorted(settings.keymap.modes.values(), key=lambda one: one.name != "deck"):
            yield from _heading(f"Keys · {mode.title}")
            for binding in mode.bindings:
                direct = values["keys", DIRECT, binding.action] if mode.name == "deck" else None
                yield self._keys_row(
                    values["keys", mode.name, binding.action], binding.help, direct
                )

    def _keys_row(
        self, one: SettingValue, label: str, direct: SettingValue | None = None
    ) -> ListRow:
        row = self._row(
            one, label, _or_none(_spelled_keys(one)), partial(self._capture, one, label)
        )
        actions: dict[str, Handler] = {
            "open": partial(self._capture, one, label),
            "add-key": partial(self._capture, one, label, add=True),
            "type-keys": partial(self._ask_words, one, "Keys, such as: v ctrl+x f5"),
        }
        if changed := [each for each in (one, direct) if each and each.source != DEFAULT]:
            actions["reset"] = partial(self._unset, *changed)
        if direct:
            actions["direct-key"] = partial(self._capture, direct, label)
            if direct.value:
                remark = "" if self._narrow else " with no prefix"
                shown = [("key", f" {_spelled_keys(direct)}"), ("muted", remark)]
                row = row._replace(right=shown)
        return row._replace(actions=lambda: actions)

    def _row(
        self,
        one: SettingValue,
        label: str,
        shown: Line,
        change: Handler,
        part: str = "",
        own: bool = True,
    ) -> ListRow:
        """A setting may fill several rows, each a `part`. Only `own` rows name its source."""
        key = f"{spelled(one.key)} {part}".strip()
        self._labels[key] = label
        changed = one.source != DEFAULT
        source = (
            one_line(one.source.rpartition("/")[2]) if changed and own and not self._narrow else ""
        )
        actions: dict[str, Handler] = {"open": change}
        if changed:
            actions["reset"] = partial(self._unset, one)
        columns = _NARROW_VALUE_COLUMNS if self._narrow else _VALUE_COLUMNS
        left = [("text", " "), *fit(shown, columns), ("text", f" {one_line(label)}")]
        return ListRow(key, left, [("muted", f" {source}")], lambda: actions)

    # --- Changes ---

    def _capture(self, one: SettingValue, label: str, add: bool = False) -> None:
        self._outcome = []

        async def bind(key: str) -> None:
            action = spelled(one.key[1:])
            loss = await self.client.call("config bind", action=action, key=key, add=add)
            free = f"{keynames.spelled(key)} is set. Nothing else had it."
            self._outcome = [("warning", one_line(loss, 1000))] if loss else [("ok", free)]

        titles = {
            "deck": "Press what follows the prefix",
            DIRECT: "Press a key that needs no prefix",
        }
        title, has = titles.get(one.key[1], "Press the key"), _spelled_keys(one)
        note = f"It {'joins' if add else 'replaces'} {has}." if has else "It has no such key yet."
        self.client.open(
            KeyCapture(
                self.client, title, one_line(label), note, lambda key: self.client.spawn(bind(key))
            )
        )

    def _unset(self, *settings: SettingValue) -> None:
        for one in settings:
            self._call("config unset", one)

    def _ask_words(self, one: SettingValue, title: str) -> None:
        def accept(text: str) -> None:
            self._set(one, text.split())

        self.client.open(Ask(self.client, title, accept, " ".join(one.value)))

    def _set(self, one: SettingValue, value: object) -> None:
        self._call("config set", one, value=value if isinstance(value, str) else written(value))

    def _call(self, command: str, one: SettingValue, **arguments: object) -> None:
        self._outcome = []

        async def call() -> None:
            if said := await self.client.call(command, key=spelled(one.key), **arguments):
                self.client.say(said, error=True)

        self.client.spawn(call())

    # --- The view ---

    def canvas(self, width: int, height: int) -> urwid.Canvas:
        if self._narrow != (width < _NARROW):
            self._narrow = not self._narrow
            self._list()
        return super().canvas(width, height)

    def heading(self, width: int) -> list[Line]:
        client = self.client
        file = one_line(abbreviated(str(client.deck.paths.config_file), client.context.env))
        title = title_bar([("heading", "Settings")], clip([("muted", file)], width - 12), width)
        outcome = wrap(self._outcome, width - 3) if self._outcome else ()
        return [title, *([("text", "  "), *line] for line in outcome)]

    def on_find(self) -> None:
        entries = [
            PickerItem(one_line(label), partial(self._list, key), key)
            for key, label in self._labels.items()
        ]
        self.client.open(Picker(self.client, "Find a setting", entries))

    def on_edit_file(self) -> None:
        async def edit() -> None:
            await asyncio.to_thread(private_folder, self.client.deck.paths.config)
            await edit_file(self.client, self.client.deck.paths.config_file)
            await self.client.call("server reload")

        self.client.spawn(edit())


def _theme_name(setting: str) -> str:
    return setting.strip().lower()


def _described(paths: Paths, theme: str) -> str:
    try:
        return load_theme(paths, theme).description
    except ConfigError:
        return "Its file has a mistake; choose it to see which"


def _heading(title: str) -> list[ListRow]:
    return [ListRow("", []), ListRow("", [("muted strong", title.upper())])]


def _switch(on: bool) -> Line:
    return [("ok", "● on")] if on else [("muted", "○ off")]


def _spelled_keys(one: SettingValue) -> str:
    return " ".join(map(keynames.spelled, one.value))


def _or_none(text: str) -> Line:
    return [("key", text)] if text else [("muted", "none")]
