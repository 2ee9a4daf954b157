import asyncio
import os
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress

from termdeck.cli.call import CommandCall
from termdeck.cli.fronts.machine_links import copy_bytes, write_bytes
from termdeck.core.errors import TermdeckError
from termdeck.core.machine import GREETING, Machine


def machine_add(call: CommandCall) -> None:
    _log_in(call, {**call.arguments, "new": True})
    call.show(call.result())


def machine_connect(call: CommandCall) -> None:
    _log_in(call, call.arguments)
    call.show(call.result())


machine_install = machine_connect


def _log_in(call: CommandCall, arguments: Mapping[str, object]) -> None:
    """Here, where ssh can ask. The server then uses this login."""
    from termdeck.machines.ssh_login import LoginRefused, SshLogin

    if not (destination := call.run("machine vet", arguments)):
        return
    name, may_ask = call.arguments["name"], _has_terminal() or "SSH_ASKPASS" in os.environ
    login = SshLogin(call.paths, Machine(name, destination), os.environ)
    try:
        asyncio.run(login.drop_if_dead())
        asyncio.run(login.make(may_ask))
    except TermdeckError as error:
        needs_terminal = isinstance(error, LoginRefused) and not may_ask
        where = ", and run this in a terminal if that asks for anything" if needs_terminal else ""
        raise TermdeckError(
            f"cannot log in to {name}: {error}; check that `ssh {destination}` works{where}"
        ) from error


def _has_terminal() -> bool:
    """ssh asks there, whatever its standard input is."""
    with suppress(OSError), open("/dev/tty", "rb"):
        return True
    return False


def machine_forward(call: CommandCall) -> None:
    result = call.result()
    if not call.arguments["cancel"]:
        call.show(result)


def machine_dial(call: CommandCall) -> None:
    try:
        peer = socket.create_connection(("localhost", call.arguments["port"]))
    except OSError as error:
        raise TermdeckError("nothing listens there") from error

    def to_peer() -> None:
        copy_bytes(0, peer.fileno())
        with suppress(OSError):
            peer.shutdown(socket.SHUT_WR)

    write_bytes(1, GREETING)
    threading.Thread(target=to_peer, daemon=True).start()
    copy_bytes(peer.fileno(), 1)
