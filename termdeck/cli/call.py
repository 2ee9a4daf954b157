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
from termdeck.commands.routing import CWD, ON, routed
from termdeck.core.control import Restarting, call_server, reach_server, working_folder
from termdeck.core.errors import TermdeckError
from termdeck.core.machine import machine_names
from termdeck.core.paths import Paths
from termdeck.core.text import visible

if TYPE_CHECKING:
    from termdeck.commands.context import Context

_SHAPE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


class CommandCall:
    """A front is `fronts/MODULE.py:FUNCTION(call)`. It may return the exit status."""

    def __init__(
        self, registry: Registry, command: Command, arguments: dict[str, Any], json: bool
    ) -> None:
        self.registry, self.command, self.arguments, self.json = registry, command, arguments, json
        self.paths = Paths()
        shares = routed(self.paths, command, arguments)
        self.machine = next(iter(shares)) if len(shares) == 1 else ""
        """The other machine that it is meant for, if it is."""
        spans = command.spans and ON not in arguments and bool(machine_names(self.paths))
        self.is_remote = spans or any(shares)
        """What it prints may come from another machine."""

    def present(self) -> int:
        try:
            return self._present()
        except _SHAPE_ERRORS as error:
            if not self.is_remote:
                raise
            raise TermdeckError(
                f"the answer of {self.machine or 'a machine'} has an unexpected shape; "
                "`termdeck machine list` shows whether its version differs"
            ) from error

    def _present(self) -> int:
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
        exact: bool = False,
    ) -> Any:
        """Another machine's text comes with its control characters made visible, unless `exact`."""
        command = self.registry[name]
        if goes_afar := self.is_remote and not command.local:
            arguments = {ON: self.machine, CWD: self.arguments.get(CWD), **arguments}
            arguments = {key: one for key, one in arguments.items() if one or key not in (ON, CWD)}
        safe = _as_text if goes_afar and not (exact or self.json) else lambda value: value
        if goes_afar or command.needs != "nothing":
            while True:
                connection = reach_server(self.paths, goes_afar or command.needs == "server")
                with suppress(Restarting):
                    return safe(
                        call_server(
                            connection, name, arguments, lambda x: on_item(safe(x)), print_notice
                        )
                    )
        arguments = {key: one for key, one in arguments.items() if key != ON}
        from termdeck.commands.dispatch import bound_handler

        return bound_handler(command, self.context(on_item), arguments)()

    def path(self, there: str) -> str:
        """A path in a result, as a command would take it here."""
        return f"{self.machine}:{there}" if self.machine else there

    def cure(self, text: str) -> str:
        """Advice of a front's own, which must lead to the same machine."""
        from termdeck.commands.naming import with_cures_here

        return with_cures_here(self.machine, text) if self.machine else text

    def said(self, error: TermdeckError) -> str:
        """An error's words, without the name of the machine that they came from."""
        return str(error).removeprefix(f"{self.machine}: ")

    def context(self, on_item: Callable[[Any], None] = lambda _: None) -> "Context":
        """The context for a handler that runs in this process."""
        from termdeck.commands.context import Context

        return Context(self.paths, working_folder(), os.environ, progress=on_item)

    def _front(self) -> Callable[["CommandCall"], int | None] | None:
        if not Path(__file__).with_name("fronts").joinpath(f"{self.command.module}.py").exists():
            return None
        module = importlib.import_module(f"termdeck.cli.fronts.{self.command.module}")
        return getattr(module, self.command.function, None)


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {visible(name): _as_text(one) for name, one in value.items()}
    if isinstance(value, list):
        return [*map(_as_text, value)]
    return visible(value) if isinstance(value, str) else value
