"""Run a command. Keys, the palette, the command line and the socket all come through here.

A handler takes a `Context` and the command's arguments by keyword, and returns what JSON can hold.
One that needs the server is a coroutine. One that needs nothing is a plain, blocking function.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, cast

from termdeck.commands.context import Context
from termdeck.commands.declaration import Command
from termdeck.commands.registry import checked_arguments
from termdeck.commands.routing import routed
from termdeck.core.discovery import resolve
from termdeck.core.errors import TermdeckError, UsageError, as_user_error


def bound_handler(
    command: Command, context: Context, arguments: Mapping[str, object]
) -> partial[Any]:
    if command.needs == "terminal":
        raise UsageError(f"`{command.name}` runs only from a shell: termdeck {command.name}")
    _check_may_change(command, context)
    handler = resolve(f"termdeck.commands.handlers.{command.module}:{command.function}")
    return partial(
        cast(Callable[..., Any], handler), context, **checked_arguments(command, arguments)
    )


def _check_may_change(command: Command, context: Context) -> None:
    if command.changes and context.read_only:
        raise TermdeckError("this client is read-only; attach without --read-only to change things")


async def run_command(command: Command, context: Context, arguments: Mapping[str, object]) -> Any:
    import asyncio

    if context.link is None:  # Over a link, names are those of this machine.
        machine, arguments = routed(context.paths, command, arguments)
        if machine:
            from termdeck.commands.forwarding import run_on

            _check_may_change(command, context)
            return await run_on(machine, command, context, arguments)
    call = bound_handler(command, context.without_server() if command.heavy else context, arguments)
    try:
        if command.heavy:
            from termdeck.core.child_process import run_in_child

            return await run_in_child(call)
        return await (call() if inspect.iscoroutinefunction(call.func) else asyncio.to_thread(call))
    except (OSError, UnicodeEncodeError) as error:
        if told := as_user_error(error):
            raise told from error
        raise
