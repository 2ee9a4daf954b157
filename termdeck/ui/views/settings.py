"""The settings screen: theme, notifications and keys. It writes through `config set`."""

import asyncio
from collections.abc import Iterator
from functools import partial
from typing import get_args

from termdeck.config.dotted import spelled, written
from termdeck.config.layers import DEFAULT
from termdeck.config.sections.notifications import Occasion
from termdeck.config.values import Value, user_values
from termdeck.core.paths import private_folder
from termdeck.core.text import one_line
from termdeck.terminal.events import Mouse
from termdeck.ui import keynames
from termdeck.ui.client import Client
from termdeck.ui.editor import edit_file
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line, fit, spread
from termdeck.ui.view import Handler, View
from termdeck.ui.views.dialog import Ask
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.picker import Entry, Picker
from termdeck.ui.views.plans.rows import ListRow, RowList, heading

_SWITCHES = {
    "bell": "Ring the terminal's bell",
    "desktop": "Show a desktop notice",
    "send_text": "Send the command or question to the URLs",
}
_LABEL_COLUMNS = 60


class SettingsView(View):
    modes = ("settings", "list")

    def __init__(self, client: Client, themes: list[str]) -> None:
        super().__init__(client)
        self._themes, self._settings = themes, client.deck.settings
        self._labels: dict[str, str] = {}
        self._rows = RowList(lambda: list(self._all_rows()))

    # --- Rows ---

    def _all_rows(self) -> Iterator[ListRow]:
        values = {one.key: one for one in user_values(self._settings)}
        theme = values["theme",]
        yield heading(("muted strong", "THEME"))
        for name in self._themes:
            chosen = name == theme.value.strip().lower()
            mark: Line = [("ok", "● in use")] if chosen else []
            yield self._row(theme, name, mark, partial(self._set, theme, name), name, chosen)
        yield from (heading(), heading(("muted strong", "NOTIFICATIONS")))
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
            yield self._row(kinds, f"Tell of: {kind}", _switch(on), change, kind, not on)
        yield from (heading(), heading(("muted strong", "KEYS")))
        yield self._keys_row(values["keys", "prefix"], "The prefix")
        for mode in sorted(self._settings.keymap.modes.values(), key=lambda m: m.name != "deck"):
            yield from (heading(), heading(("muted strong", f"KEYS · {mode.title.upper()}")))
            for binding in mode.bindings:
                yield self._keys_row(values["keys", mode.name, binding.action], binding.help)

    def _keys_row(self, one: Value, label: str) -> ListRow:
        ask = partial(self._ask_words, one, "Keys, such as: v ctrl+x f5")
        return self._row(one, label, _or_none(" ".join(map(keynames.spelled, one.value))), ask)

    def _row(
        self, one: Value, label: str, shown: Line, change: Handler, part: str = "", own: bool = True
    ) -> ListRow:
        """One setting may fill several rows, each a `part`. Those not its `own` name no source."""
        key = f"{spelled(one.key)} {part}".strip()
        self._labels[key] = label
        changed = one.source != DEFAULT
        source = one_line(one.source.rpartition("/")[2]) * (changed and own)

        def draw(width: int) -> Line:
            name = fit([("text", f" {one_line(label)}")], min(_LABEL_COLUMNS, width * 3 // 5))
            return spread([*name, ("text", "  "), *shown], [("muted", f" {source}")], width)

        actions: dict[str, Handler] = {"open": change}
        if changed:
            actions["reset"] = partial(self._call, "config unset", one)
        return ListRow(draw, key, lambda: actions)

    # --- Changes ---

    def _ask_words(self, one: Value, title: str) -> None:
        def accept(text: str) -> None:
            self._set(one, text.split())

        self.client.open(Ask(self.client, title, accept, " ".join(one.value)))

    def _set(self, one: Value, value: object) -> None:
        self._call("config set", one, value=value if isinstance(value, str) else written(value))

    def _call(self, command: str, one: Value, **arguments: object) -> None:
        async def call() -> None:
            if said := await self.client.call(command, key=spelled(one.key), **arguments):
                self.client.say(said, error=True)

        self.client.spawn(call())

    # --- The view ---

    def lines(self, width: int, height: int) -> list[Line]:
        client = self.client
        if self._settings is not client.deck.settings:
            self._settings = client.deck.settings
            self._rows.refresh()
        file = one_line(abbreviated(str(client.deck.paths.config_file), client.context.env))
        bar = title_bar([("heading", "Settings")], [("muted", file)], width)
        return [bar, [], *self._rows.lines(width, height - 2)]

    def handler(self, action: str) -> Handler | None:
        return super().handler(action) or self._rows.handler(action)

    def mouse(self, event: Mouse) -> None:
        self._rows.mouse(event, 2)

    def on_find(self) -> None:
        entries = [
            Entry(one_line(label), partial(self._rows.choose, key), key)
            for key, label in self._labels.items()
        ]
        self.client.open(Picker(self.client, "Find a setting", entries))

    def on_edit_file(self) -> None:
        async def edit() -> None:
            await asyncio.to_thread(private_folder, self.client.deck.paths.config)
            await edit_file(self.client, self.client.deck.paths.config_file)
            await self.client.call("server reload")

        self.client.spawn(edit())

    def on_back(self) -> None:
        self.close()


def _switch(on: bool) -> Line:
    return [("ok", "● on")] if on else [("muted", "○ off")]


def _or_none(text: str) -> Line:
    return [("key", text)] if text else [("muted", "none")]
