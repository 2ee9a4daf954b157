"""Run a command for the palette, and show its result: in a message, or on a page."""

from collections.abc import Mapping, Sequence
from functools import partial

from termdeck.commands.declaration import Command
from termdeck.ui.client import Client
from termdeck.ui.text.blocks import indented
from termdeck.ui.text.results import result_lines
from termdeck.ui.text.spans import Line, cells, wrap
from termdeck.ui.text.table import table_lines
from termdeck.ui.views.page import Page


async def show_result(client: Client, command: Command, arguments: dict[str, object]) -> None:
    with client.busy(command.name):
        result = await client.call(command.name, **arguments)
    lines = result_lines(result, command.columns)
    if len(lines) <= 1:
        said = lines[0] if lines else "none" if command.columns else "done"
        client.say(f"{command.name}: {said}")
        return
    if isinstance(result, dict):
        content = partial(_fields, result)
    elif isinstance(result, list) and command.columns:
        content = partial(_table, lines, result, command.columns)
    else:
        content = partial(_wrapped, lines)
    sessions, word = client.deck.sessions, str(arguments.get("session"))
    about = sessions.everywhere.get(word) or sessions.records.get(word)
    title = command.name.capitalize() + (f" {about.label}" if about else "")
    client.open(Page(client, title, content))


def _fields(result: Mapping[str, object], width: int) -> list[Line]:
    indent = max(map(len, result)) + 2
    lines: list[Line] = [[]]
    for name, value in result.items():
        label = name.replace("_", " ").ljust(indent)
        lines += indented(wrap([("text", _text(value))], width - indent), ("muted", label))
    return lines


def _table(
    aligned: list[str], rows: Sequence[Mapping[str, object]], columns: Sequence[str], width: int
) -> list[Line]:
    """`aligned` is how the command line prints it; when that is too wide, the cells wrap."""
    if max(map(cells, aligned)) <= width:
        return [[], [("muted", aligned[0])], *([("text", line)] for line in aligned[1:])]
    head = [[("muted", name.replace("_", " ").upper())] for name in columns]
    body = [[[("text", _text(row.get(name)))] for name in columns] for row in rows]
    return [[], *table_lines(head, body, ["left"] * len(columns), width)]


def _text(value: object) -> str:
    (line,) = result_lines({"": value})
    return line.removeprefix(": ")


def _wrapped(lines: list[str], width: int) -> list[Line]:
    wrapped: list[Line] = []
    for text in map(str.expandtabs, lines):
        line = [("text", text)]
        # A whole scrollback may come through here, and `wrap` is too slow for every line of it.
        wrapped += [line] if len(text) <= width and text.isascii() else wrap(line, width)
    return wrapped
