import asyncio
from contextlib import suppress

from termdeck.commands.approving import check_is_user
from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.machine import (
    Machine,
    delete_machine,
    is_machine,
    is_pending,
    load_machine,
    machine_names,
    save_machine,
)
from termdeck.core.text import one_line
from termdeck.deck.environment import follow_ssh_agent
from termdeck.machines.adding import (
    add_machine,
    check_new,
    described_machine,
    drop_pending,
    link_new,
)
from termdeck.machines.calls import Unreachable
from termdeck.machines.finding import find_termdeck
from termdeck.machines.forwards import Forward
from termdeck.machines.link import Link, LinkState
from termdeck.machines.machines import Machines
from termdeck.machines.replica import Replica
from termdeck.machines.transport import Transport

_PORTS = range(1, 65536)


def _check_is_user(context: Context) -> None:
    check_is_user(context, "machines and their ports are left to the user")


def _transport(context: Context, name: str) -> Transport:
    """The way to a linked machine, or to one that still waits for `machine install`."""
    machines, paths = context.deck.part(Machines), context.paths
    if name not in machines.replicas and is_pending(paths, name):
        return Transport(paths, load_machine(paths, name, pending=True))
    if name not in machines.replicas and is_machine(paths, name):
        load_machine(paths, name)  # It says why it could not be read.
    return machines[name].link.transport


async def machine_vet(
    context: Context,
    name: str,
    destination: str | None,
    via: str | None,
    program: str | None,
    new: bool,
) -> str:
    _check_is_user(context)
    if new:
        machine = described_machine(name, destination, via, program, context.cwd, context.env)
        check_new(context.deck, machine)
    else:
        machine = _transport(context, name).machine
    if machine.destination:
        follow_ssh_agent(context.env, context.paths)
    return machine.destination


async def machine_add(
    context: Context, name: str, destination: str | None, via: str | None, program: str | None
) -> str:
    _check_is_user(context)
    machine = described_machine(name, destination, via, program, context.cwd, context.env)
    await add_machine(context.deck, machine, program or "", context.notice)
    return _linked(context, name)


async def machine_connect(context: Context, name: str) -> str:
    _check_is_user(context)
    transport, machines = _transport(context, name), context.deck.part(Machines)
    transport.allow_login()
    if name in machines.replicas:
        with suppress(Unreachable):
            await machines.reach(name, wake=True)
            return _linked(context, name)
    # termdeck may have moved there, or have gone.
    findings = await find_termdeck(transport)
    return await _link_to(context, transport.machine._replace(program=findings.usable()))


async def machine_install(context: Context, name: str) -> str:
    from termdeck.machines.installing import install_termdeck

    _check_is_user(context)
    transport = _transport(context, name)
    transport.allow_login()
    findings = await find_termdeck(transport)
    program = await install_termdeck(transport, findings, context.progress, context.notice)
    if findings.logout_warning:
        context.notice(findings.logout_warning)
    return await _link_to(context, transport.machine._replace(program=program))


async def _link_to(context: Context, machine: Machine) -> str:
    machines, name = context.deck.part(Machines), machine.name
    if name not in machines.replicas:
        await link_new(context.deck, machine)
        return _linked(context, name)
    link = machines[name].link
    link.transport.machine = link.machine._replace(program=machine.program)
    await _save(context, link)
    for _ in range(3):  # The try that is under way may have begun before the change.
        with suppress(Unreachable):
            await machines.reach(name, wake=True)
            return _linked(context, name)
        await asyncio.sleep(0.3)
    raise Unreachable(link.refusal)


async def _save(context: Context, link: Link) -> None:
    machine = link.machine._replace(forwards=link.forwards.pairs)
    if machine.name in context.deck.part(Machines).replicas:  # It may have been removed meanwhile.
        await asyncio.to_thread(save_machine, context.paths, machine)


def _linked(context: Context, name: str) -> str:
    row = _row(context.deck.part(Machines)[name])
    return f"{name} is linked: termdeck {row['version']}, {row['round_trip_ms']} ms away"


async def machine_list(context: Context) -> list[dict[str, object]]:
    replicas = context.deck.part(Machines).replicas
    rows = {name: _row(one) for name, one in replicas.items()}
    for name in machine_names(context.paths):
        problem = f"its file cannot be read; `termdeck machine remove {name}`, and add it again"
        rows.setdefault(name, _NO_LINK | {"name": name, "problem": problem})
    return list(rows.values())


_NO_LINK: dict[str, object] = {
    **dict.fromkeys(("name", "destination", "via", "program", "round_trip_ms", "version")),
    "state": LinkState.DOWN,
    "sessions": 0,
    "forwards": [],
}


def _row(replica: Replica) -> dict[str, object]:
    link = replica.link
    return {
        "name": replica.name,
        "destination": link.machine.destination or None,
        "via": list(link.machine.via) or None,
        "program": link.machine.program,
        "state": link.state,
        "round_trip_ms": link.round_trip and round(link.round_trip * 1000, 1),
        "version": one_line(link.hello.version, 20) if link.hello else None,
        "sessions": len(replica.mirrors),
        "forwards": [f"{here}:{there}" for there, here in link.forwards.pairs],
        "problem": link.problem or None,
    }


async def machine_remove(context: Context, name: str) -> None:
    _check_is_user(context)
    machines, paths = context.deck.part(Machines), context.paths
    if name in machines.replicas or not (is_pending(paths, name) or is_machine(paths, name)):
        transport = machines[name].link.transport
        await machines.unlink(name)
        await transport.log_out()
    await asyncio.to_thread(delete_machine, paths, name)
    await drop_pending(context.deck, name)


async def machine_forward(
    context: Context, name: str | None, port: int | None, local: int | None, cancel: bool
) -> list[dict[str, object]]:
    machines = context.deck.part(Machines)
    if any(one is not None and one not in _PORTS for one in (port, local)):
        raise UsageError("a port is a number from 1 to 65535")
    machine, _, session = (name or "").partition("/")
    if not (port or local or cancel or session):
        replicas = [machines[machine]] if machine else machines.replicas.values()
        return [_forward(it.name, one) for it in replicas for one in it.link.forwards.open.values()]
    _check_is_user(context)
    if not machine or (local and cancel):
        raise UsageError("name a machine and its port, as in `termdeck machine forward lab 3000`")
    link = machines[machine].link
    forwards = link.forwards
    ports = [port] if port else _ports_of(context, name) if name and session else []
    if cancel:
        if not (closing := [one for one in forwards.open if one in ports or not ports]):
            which = f"port {port} of {machine} is not" if port else f"no port of {name} is"
            raise TermdeckError(f"{which} forwarded; `termdeck machine forward` lists them")
        for one in closing:
            forwards.cancel(one)
        await _save(context, link)
        return []
    if local and len(ports) != 1:
        raise UsageError("--local is for one port; name that after the machine")
    await machines.reach(machine, wake=True)
    try:
        return [_forward(machine, await forwards.add(one, local)) for one in ports]
    finally:
        await _save(context, link)


def _ports_of(context: Context, word: str) -> list[int]:
    if not (ports := context.deck.sessions.with_pane(word).ports):
        raise TermdeckError(f"{one_line(word)} listens on no port yet; name the port after it")
    return list(ports)


def _forward(machine: str, forward: Forward) -> dict[str, object]:
    return {
        "machine": machine,
        "port": forward.port,
        "local_port": forward.local_port,
        "address": f"localhost:{forward.local_port}",
        "problem": forward.problem or None,
    }
