"""From a command's parsed arguments to its call."""

import os
from collections.abc import Mapping
from typing import Any

from termdeck.cli.bare_ids import with_machines
from termdeck.cli.call import CommandCall
from termdeck.commands.declaration import Command
from termdeck.commands.registry import Registry
from termdeck.commands.routing import CWD, ON, is_path_there
from termdeck.core.control import working_folder
from termdeck.core.errors import UsageError


def invoke(
    registry: Registry, command: Command, given: Mapping[str, Any], layers: Mapping[str, Any]
) -> int:
    """`layers` holds what `-C`, `--set` and their kin were given. Returns the exit status."""
    arguments = dict(given)
    json = arguments.pop("json", False)
    for name, value in layers.items():
        if name in arguments:  # A command that declares such an option takes it from either place.
            arguments[name] = arguments[name] or value
    own = {param.name for param in command.params}
    arguments = {name: one for name, one in arguments.items() if name in own or one is not None}
    call = CommandCall(registry, command, with_machines(command, arguments), json)
    if call.machine and layers:
        raise UsageError(f"{call.machine} has its own settings; give no -C or --set with it")
    if CWD in arguments.keys() - own and not call.machine:
        raise UsageError(f"`{command.name}` takes --{CWD} only with --{ON}; go to that folder")
    for param in command.params:
        is_here = param.kind == "path" and not (call.machine and is_path_there(param))
        if is_here and (value := arguments[param.name]):
            whole = [*map(absolute, value)] if param.many else absolute(value)
            call.arguments[param.name] = whole
    return call.present()


def absolute(path: str) -> str:
    return os.path.join(working_folder(), os.path.expanduser(path))
