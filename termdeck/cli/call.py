"""Run a parsed command, in the server or in this process, and show what comes of it."""

import importlib
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termdeck.cli.printing import print_json, print_notice, print_result
from termdeck.commands.declaration import Command
from termdeck.commands.registry import Registry
from termdeck.commands.routing import ON, routed
from termdeck.core.control import Restarting, call_server, reach_server, working_folder
from termdeck.core.paths import Paths

if TYPE_CHECKING:
    from termdeck.commands.context import Context


class CommandCall:
    """A front is `fronts/MODULE.py:FUNCTION(call)`. It may return the exit status."""

    def __init__(
        self, registry: Registry, command: Command, arguments: dict[str, Any], json: bool
    ) -> None:
        self.registry, self.command, self.arguments, self.json = registry, command, arguments, json
        self.paths = Paths()
        self.machine, _ = routed(self.paths, command, arguments)
        """The other machine that it is meant for, if it is."""

    def present(self) -> int:
        if (self.command.own_json or not self.json) and (front := self._front()):
            return front(self) or 0
        self.show(self.result())
        return 0

    def show(self, result: object) -> None:
        if self.json:
            print_json(result)
        else:
            print_result(result, self.command.columns)

    def result(self) -> Any:
        return self.run(self.command.name, self.arguments)

    def run(
        self,
        name: str,
        arguments: Mapping[str, object],
        on_item: Callable[[Any], None] = print_result,
    ) -> Any:
        command = self.registry[name]
        if goes_afar := bool(self.machine and not command.local):
            arguments = {**arguments, ON: self.machine}
        if goes_afar or command.needs != "nothing":
            while True:
                connection = reach_server(self.paths, goes_afar or command.needs == "server")
                with suppress(Restarting):
                    return call_server(connection, name, arguments, on_item, print_notice)
        from termdeck.commands.dispatch import bound_handler

        return bound_handler(command, self.context(on_item), arguments)()

    def context(self, on_item: Callable[[Any], None] = lambda _: None) -> "Context":
        """The context for a handler that runs in this process."""
        from termdeck.commands.context import Context

        return Context(self.paths, working_folder(), os.environ, progress=on_item)

    def _front(self) -> Callable[["CommandCall"], int | None] | None:
        if not Path(__file__).with_name("fronts").joinpath(f"{self.command.module}.py").exists():
            return None
        module = importlib.import_module(f"termdeck.cli.fronts.{self.command.module}")
        return getattr(module, self.command.function, None)
