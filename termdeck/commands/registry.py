"""Every declared command, and the checking of its arguments."""

import re
from collections.abc import Mapping

from termdeck.commands.declaration import Command, Param
from termdeck.core.discovery import modules_of
from termdeck.core.errors import UsageError
from termdeck.core.text import nearest, one_line

_KINDS = {
    "text": ((str,), "text"),
    "path": ((str,), "a path"),
    "int": ((int,), "a whole number"),
    "float": ((int, float), "a number"),
    "flag": ((bool,), "true or false"),
}
_USUAL_WORDS = {"list": "ls", "ls": "list", "ps": "ls", "rm": "remove", "delete": "remove"}
_LARGEST_NUMBER = 10**12
_TYPED = ("text", "payload")
"""Only these parameters can hold a NUL: no path, name or program's argument can."""
_NO_CHARACTER = re.compile("[\ud800-\udc7f\udd00-\udfff]")
"""Lone surrogates, except those with which Python escapes the bytes of a non-UTF-8 name."""


class Registry:
    def __init__(self) -> None:
        self.commands: dict[str, Command] = {}
        self.groups: dict[str, str] = {}
        """The help of each word that begins several commands."""
        for module in modules_of("termdeck.commands.declared"):
            self.groups |= getattr(module, "GROUPS", {})
            stem = module.__name__.rpartition(".")[2]
            self.commands |= {one.name: one._replace(module=stem) for one in module.COMMANDS}

    def __getitem__(self, name: str) -> Command:
        if name not in self.commands:
            raise self.unknown(name)
        return self.commands[name]

    def unknown(self, name: str) -> UsageError:
        """The error for an unknown name. For `stop`, say, it suggests `server stop`."""
        listed = [one.name for one in self.commands.values() if not one.hidden]
        group, _, word = name.rpartition(" ")
        above = f"{group} " if group in self.groups else ""
        beside = {one.removeprefix(above).split()[0] for one in listed if one.startswith(above)}
        meant = _USUAL_WORDS.get(word) if _USUAL_WORDS.get(word) in beside else None
        inside = [one for one in listed if one.endswith(f" {word}")]
        if inside and not (above or meant):
            hint = f"did you mean `{'` or `'.join(inside[:4])}`? "
        elif closest := meant or nearest(word, beside):
            hint = f"did you mean `{above}{closest}`? "
        else:
            hint = ""
        return UsageError(
            f"unknown command `{one_line(name)}`; {hint}`termdeck {above}--help` lists them"
        )


def checked_arguments(command: Command, given: Mapping[str, object]) -> dict[str, object]:
    """A value for each parameter: None, False or an empty list where none was given."""
    names = [param.name for param in command.params]
    for name in given.keys() - names:
        taken = ", ".join(names) or "no argument"
        raise UsageError(f"`{command.name}` takes no `{one_line(name)}`; it takes {taken}")
    return {param.name: _value(command, param, given.get(param.name)) for param in command.params}


def _value(command: Command, param: Param, value: object) -> object:
    values = value if param.many and isinstance(value, list | tuple) else [value]
    values = [one for one in values if one is not None]
    if param.required and not values:
        raise UsageError(f"`{command.name}` needs `{param.name}`")
    for one in values:
        _check(param, one)
    if param.many:
        return values
    return bool(value) if param.kind == "flag" else value


def _check(param: Param, value: object) -> None:
    types, described = _KINDS[param.kind]
    if type(value) not in types:
        raise UsageError(f"`{param.name}` must be {described}, not {one_line(repr(value), 40)}")
    if param.choices and value not in param.choices:
        raise UsageError(f"`{param.name}` must be one of {', '.join(param.choices)}")
    if isinstance(value, int | float) and not abs(value) <= _LARGEST_NUMBER:
        raise UsageError(f"`{param.name}` must be a number up to {_LARGEST_NUMBER:,}")
    if isinstance(value, str) and "\0" in value and param.name not in _TYPED:
        raise UsageError(f"`{param.name}` holds a NUL character; remove it")
    if isinstance(value, str) and _NO_CHARACTER.search(value):
        raise UsageError(f"`{param.name}` holds half a surrogate pair; send whole characters")
