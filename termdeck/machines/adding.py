"""Check what the user says of a new machine, and keep a machine only once its link has worked.

One that lacks only termdeck or a login is stored as *pending*, for `machine install` or `connect`.
"""

import asyncio
import os
import re
import shlex
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress

from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.machine import (
    NAME,
    Machine,
    delete_machine,
    is_pending,
    load_machine,
    machine_names,
    save_machine,
)
from termdeck.core.text import listed, one_line
from termdeck.deck.deck import Deck
from termdeck.machines.calls import Unreachable
from termdeck.machines.finding import NotInstalled, find_termdeck
from termdeck.machines.machines import Machines
from termdeck.machines.transport import Transport

_DESTINATION = re.compile(r"[\w.@:%+=,/\[\]\\-]{1,255}")
_WITH_PORT = re.compile(r"[^:/]+:\d+")
_PENDING_SECONDS = 900


def described_machine(
    name: str,
    destination: str | None,
    via: str | None,
    program: str | None,
    cwd: str,
    env: Mapping[str, str],
) -> Machine:
    if not NAME.fullmatch(name):
        example = f", as in `machine add lab {one_line(name)}`" if "@" in name else ""
        raise UsageError(
            "a machine's name takes up to 32 letters, digits, dots and dashes, and begins with a "
            f"letter or a digit; what `ssh` is given goes after it{example}"
        )
    if program is not None and not (program.isprintable() and program[:1] not in ("", "-")):
        raise UsageError("--program takes the path of termdeck on that machine")
    if via is not None and destination is not None:
        raise UsageError("give a destination for ssh, or --via, but not both")
    if via is not None:
        return Machine(name, "", _via_words(via, cwd, env), program or "termdeck")
    destination = name if destination is None else destination
    if re.search("(^|[@/])-", destination) or not _DESTINATION.fullmatch(destination):
        raise UsageError(
            f"`{one_line(destination)}` is no destination; give HOST, USER@HOST or "
            "ssh://USER@HOST:PORT, and put ssh's options in ~/.ssh/config"
        )
    if _WITH_PORT.fullmatch(destination):
        raise UsageError(f"ssh takes a port as ssh://{destination}")
    return Machine(name, destination, (), program or "termdeck")


def _via_words(via: str, cwd: str, env: Mapping[str, str]) -> tuple[str, ...]:
    """The program is stored by its path, since the server has another PATH and folder."""
    try:
        first, *rest = shlex.split(via) or [""]
    except ValueError as error:
        raise UsageError(f"--via cannot be split into words: {str(error).lower()}") from error
    if not first:
        raise UsageError("--via takes a command, such as `docker exec -i NAME`")
    named = os.path.join(cwd, os.path.expanduser(first)) if "/" in first else first
    if not (found := shutil.which(named, path=env.get("PATH"))):
        raise UsageError(f"--via begins with `{one_line(first)}`, which is no program here")
    return os.path.normpath(os.path.join(cwd, found)), *rest


def check_new(deck: Deck, machine: Machine) -> None:
    name, linked = machine.name, deck.part(Machines).replicas
    for other in {*linked, *machine_names(deck.paths)}:
        if other.lower() == name.lower():  # Each is a file, and a Mac's files have no case.
            raise TermdeckError(
                f"there is a machine `{other}` already; `termdeck machine connect {other}` logs in "
                f"again, and `termdeck machine remove {other}` frees the name"
            )
    for other, replica in linked.items():
        if machine.destination and machine.destination == replica.link.machine.destination:
            raise TermdeckError(f"that is the same machine as `{other}`")
    if hidden := [one for one in deck.sessions if one.name.startswith(f"{name}/")]:
        raise TermdeckError(
            f"{listed([f'`{one.name}`' for one in hidden])} here would be taken for a session on "
            f"{name}; choose another name, or `termdeck rename {hidden[0].id} NAME` first"
        )


async def add_machine(
    deck: Deck, machine: Machine, wanted: str, notice: Callable[[str], None]
) -> None:
    """`wanted` is where the user says that termdeck is."""
    check_new(deck, machine)
    await drop_pending(deck, machine.name, keep=machine.destination)
    transport, failure = Transport(deck.paths, machine), None
    try:
        if machine.via and wanted.startswith("/"):  # It needs no shell there, unless this fails.
            try:
                await link_new(deck, machine)
                return
            except TermdeckError as error:
                failure = error
        findings = await find_termdeck(transport, wanted)
        program = findings.usable()
        if failure:
            raise failure
        await link_new(deck, machine._replace(program=program))
    except BaseException as error:
        waits = isinstance(error, NotInstalled) or transport.refusal
        deck.events.spawn(_end_unused_login(deck, transport, _PENDING_SECONDS if waits else 0))
        if waits:
            await asyncio.to_thread(save_machine, deck.paths, machine, pending=True)
        raise
    if findings.logout_warning:
        notice(findings.logout_warning)


async def link_new(deck: Deck, machine: Machine) -> None:
    machines = deck.part(Machines)
    check_new(deck, machine)
    link = machines.link(machine).link
    try:
        await machines.reach(machine.name)
        await asyncio.to_thread(save_machine, deck.paths, machine)
    except BaseException as error:
        await machines.unlink(machine.name)
        if isinstance(error, Unreachable):
            why = link.problem or "its termdeck does not answer"
            raise TermdeckError(f"cannot add {machine.name}: {why}") from error
        raise
    await asyncio.to_thread(delete_machine, deck.paths, machine.name, pending=True)


async def drop_pending(deck: Deck, name: str, keep: str = "") -> None:
    """Forget a machine that was never added, and log out of it unless it is at `keep`."""
    if is_pending(deck.paths, name):
        with suppress(TermdeckError):
            if (machine := load_machine(deck.paths, name, pending=True)).destination != keep:
                await Transport(deck.paths, machine).log_out()
        await asyncio.to_thread(delete_machine, deck.paths, name, pending=True)


async def _end_unused_login(deck: Deck, transport: Transport, seconds: float) -> None:
    await asyncio.sleep(seconds)
    if transport.machine.name not in deck.part(Machines).replicas:
        await transport.log_out()
