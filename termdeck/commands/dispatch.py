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
from termdeck.core.discovery import resolve
from termdeck.core.errors import TermdeckError, UsageError, as_user_error


def bound_handler(
    command: Command, context: Context, arguments: Mapping[str, object]
) -> partial[Any]:
    if command.needs == "terminal":
        raise UsageError(f"`{command.name}` runs only from a shell: termdeck {command.name}")
    if command.changes and context.read_only:
        raise TermdeckError("this client is read-only; attach without --read-only to change things")
    handler = resolve(f"termdeck.commands.handlers.{command.module}:{command.function}")
    return partial(
        cast(Callable[..., Any], handler), context, **checked_arguments(command, arguments)
    )


async def run_command(command: Command, context: Context, arguments: Mapping[str, object]) -> Any:
    import asyncio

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
