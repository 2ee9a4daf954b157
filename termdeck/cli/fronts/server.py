import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from termdeck import __version__
from termdeck.cli.call import CommandCall
from termdeck.cli.printing import print_notice
from termdeck.core.control import NoServer, reach_server, working_folder
from termdeck.core.daemon import python_module
from termdeck.core.errors import TermdeckError, Unresponsive, UsageError
from termdeck.core.http_flag import OFF, read_http_flag, write_http_flag
from termdeck.core.locks import is_locked
from termdeck.core.paths import Paths
from termdeck.keeper.visit import ask_keeper

_STOP_SECONDS = 30


def attach(call: CommandCall) -> int:
    from termdeck.cli import attach as attaching

    return attaching.attach(call.paths, call.arguments["read_only"])


def server_start(call: CommandCall) -> None:
    from termdeck.core.address import Address

    http, address = call.arguments["http"], call.arguments["address"] or ""
    if address and not http:
        raise UsageError("an address goes after --http; see `termdeck server start --help`")
    if address not in ("", OFF):
        Address.parse(address)
    if call.arguments["foreground"]:
        http_flag = ("--http", address, working_folder()) if http else ()
        if sys.stderr.isatty():
            print_notice("starting the server here; Ctrl+C stops it, and programs keep running")
        os.execv(sys.executable, python_module("termdeck.server", *http_flag))
    if http:
        call.show(call.run("server http", {"address": address}))
        return
    with suppress(NoServer):
        pid = call.run("server status", {})["pid"]
        raise TermdeckError(f"a server is already running (pid {pid}); `termdeck` attaches to it")
    reach_server(call.paths, start=True).close()


def server_status(call: CommandCall) -> None:
    status = call.result()
    problem = status.pop("http_problem", None)
    call.show(status | {"http": status["http"] or "off"})
    if problem:
        call.show(f"http_problem: {problem}")


def server_stop(call: CommandCall) -> None:
    paths, kill = call.paths, call.arguments["kill"]
    for _ in range(2):  # The server and the keeper may both be stuck.
        try:
            _stop(call, kill)
            break
        except Unresponsive as problem:
            with_keeper = kill and problem.role == "keeper"
            _end_by_force(problem, paths, gently=True, with_keeper=with_keeper)
            if with_keeper:
                return
    if not kill:
        ask_keeper(paths, "revive")  # With no command: a server that has just died stays so.


def _stop(call: CommandCall, kill: bool) -> None:
    if kill and is_locked(call.paths.keeper_lock):
        # Only a server can end the programs and record that it did.
        reach_server(call.paths, start=True).close()
    with suppress(NoServer):
        call.result()
        _await_release(call.paths.server_lock)
        if kill:
            _await_release(call.paths.keeper_lock)


def _end_by_force(
    problem: Unresponsive, paths: Paths, gently: bool, with_keeper: bool = False
) -> None:
    from termdeck.core.stuck import end_holder

    # The server goes first. It would replace a dead keeper, and restart the programs.
    end_holder(paths.server_lock, gently)
    if with_keeper:
        end_holder(paths.keeper_lock, gently=False)
    print_notice(f"{str(problem).partition(';')[0]}, so it was ended by force")


def server_restart(call: CommandCall) -> None:
    from termdeck.config.schema import ConfigError
    from termdeck.config.settings import load_settings

    try:
        load_settings(call.paths)  # The next server would refuse to start.
    except ConfigError as error:
        raise ConfigError(f"{error}; nothing was restarted") from error
    try:
        with suppress(NoServer):
            _restart(call)
    except Unresponsive as problem:
        _end_by_force(problem, call.paths, gently=False)
    reach_server(call.paths, start=True).close()


def _restart(call: CommandCall) -> None:
    status = call.run("server status", {})
    if status["version"] == __version__ and os.path.isdir(status.get("installation", "/")):
        call.result()
        return
    # A server from another installation would restart as that version, so replace it.
    flag = read_http_flag(call.paths)
    call.run("server stop", {})
    _await_release(call.paths.server_lock)
    write_http_flag(call.paths, flag)


def _await_release(lock: Path) -> None:
    deadline = time.monotonic() + _STOP_SECONDS
    while is_locked(lock):
        if time.monotonic() > deadline:
            raise Unresponsive(f"the {lock.stem} has not stopped after {_STOP_SECONDS} s")
        time.sleep(0.005)
