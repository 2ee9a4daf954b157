"""Every declared command, and the checking of its arguments."""

import math
from collections.abc import Mapping

from termdeck.commands.declaration import Command, Param
from termdeck.core.discovery import modules_of
from termdeck.core.errors import UsageError
from termdeck.core.text import nearest, one_line

_TYPES = {"text": (str,), "path": (str,), "int": (int,), "float": (int, float), "flag": (bool,)}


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
            closest = nearest(name, self.commands)
            raise UsageError(f"unknown command `{one_line(name)}`; did you mean `{closest}`?")
        return self.commands[name]


def checked_arguments(command: Command, given: Mapping[str, object]) -> dict[str, object]:
    """A value for each parameter: None, False or an empty list where none was given."""
    names = [param.name for param in command.params]
    for name in given.keys() - names:
        raise UsageError(f"`{command.name}` takes no `{one_line(name)}`; it takes {names}")
    return {param.name: _value(command, param, given.get(param.name)) for param in command.params}


def _value(command: Command, param: Param, value: object) -> object:
    values = value if param.many and isinstance(value, list | tuple) else [value]
    values = [one for one in values if one is not None]
    if param.required and not values:
        raise UsageError(f"`{command.name}` needs `{param.name}`")
    for one in values:
        if type(one) not in _TYPES[param.kind] or (type(one) is float and not math.isfinite(one)):
            raise UsageError(f"`{param.name}` must be {param.kind}, not {one_line(repr(one), 40)}")
        if param.choices and one not in param.choices:
            raise UsageError(f"`{param.name}` must be one of {', '.join(param.choices)}")
    if param.many:
        return values
    return bool(value) if param.kind == "flag" else value
