"""Every declared command, and the checking of its arguments."""

import importlib
import re
from collections.abc import Mapping
from functools import cached_property
from types import ModuleType

from termdeck.commands.declaration import Command, Param
from termdeck.core.discovery import modules_of
from termdeck.core.errors import UsageError
from termdeck.core.text import nearest, one_line

_DECLARED = "termdeck.commands.declared"
_USUAL_MODULES = ("sessions", "server", "signals", "prompts")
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
    """It imports the declarations only as far as it must, beginning with the usual commands."""

    @cached_property
    def commands(self) -> dict[str, Command]:
        return {
            one.name: _placed(one, module)
            for module in modules_of(_DECLARED)
            for one in module.COMMANDS
        }

    @cached_property
    def groups(self) -> dict[str, str]:
        """The help of each word that begins several commands."""
        each = (getattr(module, "GROUPS", {}) for module in modules_of(_DECLARED))
        return {word: about for groups in each for word, about in groups.items()}

    def find(self, *names: str) -> Command | None:
        """The command that has one of these names."""
        for stem in _USUAL_MODULES:
            module = importlib.import_module(f"{_DECLARED}.{stem}")
            for one in module.COMMANDS:
                if one.name in names:
                    return _placed(one, module)
        return next((self.commands[name] for name in names if name in self.commands), None)

    def __getitem__(self, name: str) -> Command:
        if command := self.find(name):
            return command
        raise self.unknown(name)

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


def _placed(command: Command, module: ModuleType) -> Command:
    return command._replace(module=module.__name__.rpartition(".")[2])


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
