"""Which machine a command is meant for: the one of `--on`, or of a name such as `lab/train`."""

from collections.abc import Mapping

from termdeck.commands.declaration import Command
from termdeck.core.errors import UsageError
from termdeck.core.machine import split_machine
from termdeck.core.paths import Paths

ON = "on"
"""The argument that every command takes, unless it is `local`."""
_OWNED = ("session", "also", "request", "recipient", "run", "transcript", "comparison")
"""The parameters that name something which belongs to one machine."""


def routed(
    paths: Paths, command: Command, given: Mapping[str, object]
) -> tuple[str, dict[str, object]]:
    """The machine, or "" for this one, and the arguments as that machine would spell them."""
    arguments = dict(given)
    if command.local:
        return "", arguments
    on = arguments.pop(ON, None) or ""
    if not isinstance(on, str):
        raise UsageError(f"`{ON}` must be a machine's name")
    machines = {on} if on else set()
    for name in _OWNED:
        value = arguments.get(name)
        words = value if isinstance(value, list | tuple) else [value]
        if words and all(isinstance(word, str) for word in words):
            found = [split_machine(paths, str(word)) for word in words]
            machines |= {machine or on for machine, _ in found}
            arguments[name] = [rest for _, rest in found] if words is value else found[0][1]
    if len(machines) > 1:
        names = " and ".join(sorted(one or "this machine" for one in machines))
        raise UsageError(f"`{command.name}` acts on one machine at a time, not on {names}")
    return (machines.pop() if machines else ""), arguments
