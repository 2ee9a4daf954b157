"""What the references say, in no particular format. Text marks code with backticks."""

import dataclasses
import json
import typing
from collections.abc import Iterator, Mapping
from typing import Any

import click

from termdeck.agents.profile import Profile
from termdeck.cli.parser import MachineOption, root
from termdeck.commands.registry import Registry
from termdeck.config.keymap import DEFAULT_PREFIXES, KeyOptions, default_modes
from termdeck.config.schema import written_name
from termdeck.config.settings import section_classes
from termdeck.config.themes import Theme
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class Topic:
    title: str
    text: str
    entries: list[tuple[str, str]]
    """Each a term and its meaning."""
    usage: str = ""


def commands() -> Iterator[Topic]:
    return _commands(click.Context(root(), info_name="termdeck"))


def local_commands() -> list[str]:
    """Those that take no `--on`. A group's word stands for all of its commands."""
    listed = [one for one in Registry().commands.values() if not one.hidden]
    mixed = {one.name.split()[0] for one in listed if not one.local}
    names = (one.name for one in listed if one.local)
    return sorted({name if name.split()[0] in mixed else name.split()[0] for name in names})


def _commands(context: click.Context) -> Iterator[Topic]:
    command = context.command
    options = [param for param in command.params if isinstance(param, click.Option)]
    options = [param for param in options if not isinstance(param, MachineOption)]
    entries = [record for param in options if (record := param.get_help_record(context))]
    grouping = isinstance(command, click.Group)
    if context.parent and (entries or not grouping):
        text, *arguments = (command.help or "").split("\n\n")
        usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
        positional = [
            (name, about)
            for name, _, about in (one.partition(": ") for one in arguments)
            if name.isupper()
        ]
        yield Topic(
            context.command_path.removeprefix("termdeck "),
            " ".join(text.split()),
            positional + entries,
            usage,
        )
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if inner := command.get_command(context, name):
                yield from _commands(click.Context(inner, context, name))


def keys() -> Iterator[Topic]:
    prefixes = " or ".join(f"`{key}`" for key in DEFAULT_PREFIXES)
    for mode in sorted(default_modes().values(), key=lambda mode: mode.name != "deck"):
        entries = [
            (
                one.action,
                f"{one.help}: " + (" ".join(f"`{key}`" for key in one.keys) or "in the palette"),
            )
            for one in mode.bindings
        ]
        text = f"{mode.title}, which is {prefixes}." if mode.name == "deck" else f"{mode.title}."
        yield Topic(f"[keys.{mode.name}]", text, entries)


def settings() -> Iterator[Topic]:
    for table, section in sorted(section_classes().items()):
        yield from _tables(table, section)
    yield from _tables("keys", KeyOptions)
    yield from _tables("agents.NAME", Profile)
    for topic in _tables("", Theme):
        yield dataclasses.replace(topic, title=f"In a theme: {topic.title}")


def _tables(name: str, section: type, brackets: str = "[{}]") -> Iterator[Topic]:
    entries, inner = [], []
    for field in dataclasses.fields(section):
        if section is Profile and field.name == "name":
            continue
        key = f"{name}.{written_name(field)}".lstrip(".")
        origin, arguments = typing.get_origin(field.type), typing.get_args(field.type)
        nested = next(
            (one for one in (field.type, *arguments) if dataclasses.is_dataclass(one)), None
        )
        # A table that may hold tables of its own kind describes them already.
        if isinstance(nested, type) and not issubclass(section, nested):
            suffix = ".NAME" if origin is Mapping else ""
            inner.append((key + suffix, nested, "[[{}]]" if origin is tuple else "[{}]"))
        meaning = field.metadata["help"] + ("" if nested else _default(field))
        entries.append((written_name(field), meaning))
    about = (section.__doc__ or "").split("\n\n")[0]
    # A dataclass without a docstring has its name for one.
    about = "" if about == section.__name__ else " ".join(about.split())
    yield Topic(brackets.format(name) if name else "Top level", about, entries)
    for table in inner:
        yield from _tables(*table)


def _default(field: dataclasses.Field[Any]) -> str:
    if field.default_factory is dataclasses.MISSING:
        return " Required."
    value = field.default_factory()
    if value in (None, "", (), {}):
        return ""
    return (
        f" Default: `{json.dumps(value, ensure_ascii=False, default=lambda rule: rule.pattern)}`."
    )
