"""Everything the deck can do, found by typing: its actions, its sessions, and every command."""

import shlex
from functools import partial

from termdeck.commands.declaration import Command, Param
from termdeck.core.errors import UsageError
from termdeck.ui.badges import badge
from termdeck.ui.client import Client
from termdeck.ui.keynames import chord
from termdeck.ui.text.results import result_lines
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.views.field import Field
from termdeck.ui.views.form import Choice, Form, Input
from termdeck.ui.views.page import Page
from termdeck.ui.views.picker import Entry, Picker

_UNSET = "-"


def open_palette(client: Client) -> None:
    keymap = client.keymap
    entries = [
        Entry(one.help, partial(_act, client, one.action), remark=chord(keymap, one.action))
        for one in keymap.modes["deck"].bindings
        if one.action != "palette"
    ]
    entries += [
        Entry(
            f"Go to {one.label}",
            partial(client.show_session, one.id),
            f"{one.name} · {badge(one).word}",
        )
        for one in client.deck.sessions
    ]
    entries += [
        Entry(command.name, partial(_begin, client, command), command.help)
        for command in client.registry.commands.values()
        if command.palette and not command.hidden and command.needs != "terminal"
    ]
    client.open(Picker(client, "Palette", entries))


def _act(client: Client, action: str) -> None:
    client.back_to_panes()
    client.actions[action](client)


def _begin(client: Client, command: Command) -> None:
    if command.params:
        client.open(_CommandForm(client, command))
    else:
        client.spawn(show_result(client, command, {}))


async def show_result(client: Client, command: Command, arguments: dict[str, object]) -> None:
    lines = result_lines(await client.call(command.name, **arguments), command.columns)
    if len(lines) > 1:
        client.open(Page(client, command.name, lambda width: _wrapped(lines, width)))
    else:
        client.say(
            f"{command.name}: {lines[0] if lines else 'none' if command.columns else 'done'}"
        )


def _wrapped(lines: list[str], width: int) -> list[Line]:
    wrapped: list[Line] = []
    for text in map(str.expandtabs, lines):
        line = [("text", text)]
        # A whole scrollback may come through here, and `wrap` is too slow for every line of it.
        wrapped += [line] if len(text) <= width and text.isascii() else wrap(line, width)
    return wrapped


class _CommandForm(Form):
    def __init__(self, client: Client, command: Command) -> None:
        self._command = command
        self._params = {param.name.replace("_", " "): param for param in command.params}
        inputs = {label: _input(client, param) for label, param in self._params.items()}
        super().__init__(client, command.name, inputs, self._call)

    def note(self) -> Line:
        return [("muted", self._params[self.label].help)]

    async def _call(self, values: dict[str, str]) -> None:
        given = {param.name: _value(param, values[label]) for label, param in self._params.items()}
        await show_result(self.client, self._command, given)


def _input(client: Client, param: Param) -> Input:
    if param.kind == "flag":
        return Choice(lambda: ("no", "yes"))
    if param.choices and not param.many:
        return Choice(lambda: (*[_UNSET] * (not param.required), *param.choices))
    focused = client.session if param.name == "session" and param.required else None
    return Field(focused.name if focused else "", "" if param.required else "optional")


def _value(param: Param, text: str) -> object:
    if param.kind == "flag":
        return text == "yes"
    if not text.strip() or (param.choices and text == _UNSET):
        return None
    convert = {"int": int, "float": float}.get(param.kind, str)
    try:
        return [convert(word) for word in shlex.split(text)] if param.many else convert(text)
    except ValueError as error:
        raise UsageError(f"`{param.name}` cannot be `{text}`: {error}") from error
