"""Run a command on another machine, and bring what it does to panes and focus back here."""

import asyncio
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from termdeck.commands.approving import calling_agent
from termdeck.commands.context import Context
from termdeck.commands.declaration import Command
from termdeck.commands.naming import result_here, with_cures_here
from termdeck.commands.registry import checked_arguments
from termdeck.commands.remote_output import RemoteOutput
from termdeck.commands.routing import CWD, OUTPUT
from termdeck.commands.whereabouts import whereabouts
from termdeck.config.sections.approvals import ApprovalSettings
from termdeck.core.errors import TermdeckError, TimedOut
from termdeck.core.machine import qualified
from termdeck.core.text import one_line
from termdeck.deck.events import Changed
from termdeck.deck.placement import Placement
from termdeck.machines.calls import Unreachable
from termdeck.machines.machines import Machines
from termdeck.machines.messages import SLOW_SECONDS, Call, Caller, Reply
from termdeck.machines.replica import Replica
from termdeck.machines.uploads import copy_files
from termdeck.prompts.images import check_image
from termdeck.prompts.pasted_files import checked_sizes

_PAUSE_SECONDS = 0.25


async def run_on(
    machine: str, command: Command, context: Context, arguments: Mapping[str, Any]
) -> Any:
    cwd = arguments.get(CWD)
    if all(param.name != CWD for param in command.params):
        arguments = {name: one for name, one in arguments.items() if name != CWD}
    values = checked_arguments(command, arguments).items()
    # What was not given is left out, so that a version that lacks it can do the rest.
    given = {name: one for name, one in values if not (one is None or one is False or one == [])}
    for name in given.keys() & {param.name for param in command.params if param.copied}:
        given[name] = await _copies(context, machine, given[name], are_images=name == "image")
    if given.keys() >= {"wait", "once"}:
        # A prompt fails at once if the link is down. After that it is safe to send again, because
        # its `once` key keeps it from being queued twice.
        await context.deck.part(Machines).reach(machine, wake=True)
    elif not (command.waits or ("wait" in given and not command.changes)):
        return await _call(machine, command, context, given, cwd)
    return await _outlast_link(machine, command, context, given, cwd)


async def _copies(context: Context, machine: str, paths: Any, are_images: bool) -> Any:
    """Copy one file or a list of files to the machine, and return their paths there."""
    many = isinstance(paths, list)
    files = [
        os.path.normpath(os.path.join(context.cwd, one)) for one in (paths if many else [paths])
    ]
    for file in files if are_images else ():
        await asyncio.to_thread(check_image, file)
    await asyncio.to_thread(checked_sizes, files)  # Before any wait for the link.
    replica = await context.deck.part(Machines).reach(machine, wake=True)
    copies = await copy_files(context.deck.events, replica.link, files)
    return copies if many else copies[0]


async def _outlast_link(
    machine: str, command: Command, context: Context, given: dict[str, Any], cwd: str | None
) -> Any:
    """Ask again whenever the link has been lost, with the time that is left."""
    timeout, began = given.get("timeout"), time.monotonic()
    try:
        # The far end says better why the time ran out, so it gets the chance to.
        async with asyncio.timeout(None if timeout is None else max(0, timeout) + SLOW_SECONDS):
            while True:
                with suppress(Unreachable):
                    return await _call(machine, command, context, given, cwd)
                await link_return(context, machine)
                if timeout is not None:
                    given["timeout"] = round(max(0, began + timeout - time.monotonic()), 1)
    except TimeoutError:
        raise TimedOut(f"{machine} has not answered after {timeout:g} s") from None


async def link_return(context: Context, machine: str) -> None:
    """Say that a link is bad, and wait until it is up again. Fails if the machine is removed."""
    machines = context.deck.part(Machines)
    why = machines[machine].link.refusal or f"the link to {machine} was lost"
    context.notice(f"{why}; waiting for it")
    await asyncio.sleep(_PAUSE_SECONDS)
    replicas = machines.replicas
    await context.deck.events.until(
        lambda: machine not in replicas or not replicas[machine].link.refusal, Changed
    )


async def _call(
    machine: str, command: Command, context: Context, given: dict[str, Any], cwd: str | None
) -> Any:
    deck = context.deck
    began_at = deck.tabs.focused(context.viewpoint)
    # An answer never waits for a link: by then it may not be what the user wants.
    wake = command.changes and "request" not in given
    replica = await deck.part(Machines).reach(machine, wake)
    where = await whereabouts(context, machine, command, given, cwd)
    output = None
    if OUTPUT in given or command.output_ending:
        output = RemoteOutput(context, command, given)
        given = given | {OUTPUT: f"output{output.path.suffix}"}

    def may_focus() -> bool:
        """The user may have gone on to type elsewhere while the link was slow."""
        has_moved_on = deck.tabs.focused(context.viewpoint) not in (began_at, None)
        return not context.in_pane and not (context.client and has_moved_on)

    def hear(reply: Reply) -> None:
        if pane := reply.pane:
            beside = began_at if context.client and pane.split else context.pane
            beside = qualified(machine, pane.beside) if pane.beside else beside
            wish = Placement(pane.split, pane.tab, beside, pane.focus and may_focus())
            replica.wished[pane.session] = context.viewpoint, wish
        elif reply.notice is not None:
            context.notice(f"{machine}: {with_cures_here(machine, one_line(reply.notice, 2000))}")
        elif isinstance(line := reply.item, str) and not (command.hidden or command.spans):
            context.progress(_mirror_id(replica, line) or with_cures_here(machine, line))
        elif reply.output is None:
            context.progress(reply.item)
        elif output:
            output.take(reply.output)

    call = replica.link.open(Call(command.name, given, caller_of(context), where))
    call.on_reply = hear
    try:
        reply = await call.last_reply()
    except TermdeckError as error:
        error.args = (with_cures_here(machine, str(error)),)
        raise
    if (focused := replica.mirrors.get(reply.focus or "")) and may_focus():
        deck.tabs.focus(context.viewpoint, focused.id)
    if output:
        await asyncio.to_thread(output.write)
        return None if reply.result is None else str(output.path)
    if (id := _mirror_id(replica, reply.result)) or context.client:
        return id or reply.result  # A view knows which machine it has asked.
    return result_here(machine, command, reply.result, is_quoted="wait" in given)


def caller_of(context: Context) -> Caller:
    return Caller(
        calling_agent(context),
        context.deck.settings[ApprovalSettings].from_agents,
        in_deck=context.client is not None,
        read_only=context.read_only,
    )


def _mirror_id(replica: Replica, value: object) -> str | None:
    mirror = replica.mirrors.get(value) if isinstance(value, str) else None
    return mirror.id if mirror else None
