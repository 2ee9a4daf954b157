"""Read a plain, correct command line without click, which takes longer to import than all else.

Help, mistakes and the options that change settings are left to `parser`, so that every message
has one source.
"""

from collections.abc import Sequence
from typing import Any

from termdeck.commands.declaration import Command, Param
from termdeck.commands.registry import Registry

_NUMBERS = {"int": int, "float": float}
_JSON = Param("json", "", "flag")


def read_plainly(registry: Registry, words: Sequence[str]) -> tuple[Command, dict[str, Any]] | None:
    """The command, and its arguments as click would give them. None if click has to decide."""
    if not words or words[0].startswith("-") or " " in words[0]:
        return None
    command = registry.find(words[0], " ".join(words[:2]))
    if command is None or command.own_parser:
        return None
    try:
        return command, _arguments(command, words[len(command.name.split()) :])
    except ValueError:
        return None


def _arguments(command: Command, words: Sequence[str]) -> dict[str, Any]:
    params = [*command.params, _JSON] if command.json else command.params
    options = {f"--{one.name.replace('_', '-')}": one for one in params if not one.positional}
    given: dict[str, list[str]] = {one.name: [] for one in params}
    loose: list[str] = []
    rest = iter(words)
    for word in rest:
        spelled, equals, value = word.partition("=")
        if word == "--":
            loose += rest
        elif word == "-" or not word.startswith("-"):
            loose.append(word)
        elif not (option := options.get(spelled)) or (equals and option.kind == "flag"):
            raise ValueError(word)
        elif equals or option.kind == "flag":
            given[option.name].append(value)
        elif (value := next(rest, "-")).startswith("-"):
            raise ValueError(word)
        else:
            given[option.name].append(value)
    positional = [one for one in params if one.positional]
    if any(one.many for one in positional[:-1]):
        raise ValueError(command.name)
    for param in positional:
        count = len(loose) if param.many else 1
        given[param.name], loose = loose[:count], loose[count:]
    if loose:
        raise ValueError(loose[0])
    return {one.name: _value(one, given[one.name]) for one in params}


def _value(param: Param, words: Sequence[str]) -> object:
    if param.kind == "flag":
        return bool(words)
    if (param.required and not words) or (param.choices and set(words) - set(param.choices)):
        raise ValueError(param.name)
    values = tuple(map(_NUMBERS.get(param.kind, str), words))
    if param.many:
        return values
    return values[-1] if values else None
