"""Run a command. Keys, the palette, the command line and the socket all come through here.

A handler takes a `Context` and the command's arguments by keyword, and returns what JSON can hold.
One that needs the server is a coroutine. One that needs nothing is a plain, blocking function.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, cast

from termdeck.commands.context import Context
from termdeck.commands.declaration import Command
from termdeck.commands.registry import checked_arguments
from termdeck.commands.routing import HERE, ON, routed, split_folder, works_in_folder
from termdeck.core.discovery import resolve
from termdeck.core.errors import TermdeckError, UsageError, as_user_error
from termdeck.core.machine import machine_names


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
    if command.changes:
        context.check_writable()


async def run_command(command: Command, context: Context, arguments: Mapping[str, object]) -> Any:
    if context.alone:
        return await _run_here(command, context, arguments)
    shares = routed(context.paths, command, arguments)
    _check_may_change(command, context)
    if arguments.get(ON) == HERE:
        context = replace(context, only_here=True)
    if len(shares) > 1:
        return await _run_on_each(command, context, shares)
    return await _run_on(*shares.popitem(), command, context)


async def _run_on(machine: str, given: dict[str, Any], command: Command, context: Context) -> Any:
    if command.spans and not context.alone and (machine or machine_names(context.paths)):
        from termdeck.commands.spanning.gathering import Gathering

        gather = resolve(f"termdeck.commands.spanning.{command.module}:{command.function}")
        gathering = Gathering(
            context, command, given, machine, partial(_run_here, command, context)
        )
        return await cast(Callable[..., Any], gather)(gathering)
    if not (machine or command.local) and works_in_folder(command, given):
        machine = split_folder(context.paths, context.cwd)[0]  # That of a remote pane.
    if not machine:
        return await _run_here(command, context, given)
    from termdeck.commands.forwarding import run_on

    return await run_on(machine, command, context, given)


async def _run_on_each(
    command: Command, context: Context, shares: Mapping[str, dict[str, Any]]
) -> str:
    """Says what each machine has done, and fails if any has."""
    import asyncio

    failures: list[TermdeckError] = []

    async def told(machine: str) -> str:
        try:
            result = await _run_on(machine, shares[machine], command, context)
        except TermdeckError as error:
            failures.append(error)
            return str(error)
        return f"{machine}: {result}" if machine and result else str(result or "")

    said = "; ".join(filter(None, await asyncio.gather(*map(told, shares))))
    if failures:
        raise TermdeckError(said) from failures[0]
    return said


async def _run_here(command: Command, context: Context, arguments: Mapping[str, object]) -> Any:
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
