import asyncio
import shlex

from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.machine import NAME, Machine, delete_machine, save_machine
from termdeck.core.text import one_line
from termdeck.machines.machines import Machines


async def machine_add(
    context: Context, name: str, destination: str | None, via: str | None, program: str | None
) -> None:
    machines = context.deck.part(Machines)
    if not NAME.fullmatch(name):
        raise UsageError("a machine's name takes up to 32 letters, digits, dots and dashes")
    if name in machines.replicas:
        raise TermdeckError(f"there is a machine `{name}` already")
    words = tuple(shlex.split(via or ""))
    machine = Machine(name, "" if words else destination or name, words, program or "termdeck")
    machines.link(machine)
    try:
        await machines.reach(name)
        await asyncio.to_thread(save_machine, context.paths, machine)
    except BaseException:
        await machines.unlink(name)
        raise


async def machine_list(context: Context) -> list[dict[str, object]]:
    return [
        {
            "name": one.name,
            "state": link.state,
            "round_trip_ms": link.round_trip and round(link.round_trip * 1000, 1),
            "version": one_line(link.hello.version, 20) if link.hello else None,
            "sessions": len(one.mirrors),
            "problem": link.problem or None,
        }
        for one in context.deck.part(Machines).replicas.values()
        for link in [one.link]
    ]


async def machine_remove(context: Context, name: str) -> None:
    machines = context.deck.part(Machines)
    await asyncio.to_thread(delete_machine, context.paths, machines[name].name)
    await machines.unlink(name)
