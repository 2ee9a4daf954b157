"""The server and the keeper: whether each runs and answers. Neither is started."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from termdeck import __version__
from termdeck.admin.doctor.finding import Finding
from termdeck.core.control import call_server, installation, reach_server
from termdeck.core.errors import TermdeckError
from termdeck.core.locks import ask_to_mend, is_locked
from termdeck.core.paths import Paths
from termdeck.core.stuck import explain_silence, is_suspended, local_holder
from termdeck.keeper.visit import ask_keeper


def check_daemons(paths: Paths) -> Iterator[Finding]:
    ask_to_mend(paths.keeper_lock)
    server = _check_server(paths)
    yield server
    if not _is_held(paths.keeper_lock):
        yield Finding("keeper", "ok", "not running")
        return
    try:
        _check_keeper(paths, through_server=server.status == "ok" and _is_held(paths.server_lock))
        yield Finding("keeper", "ok", f"listens on {paths.keeper_socket}")
    except TermdeckError as error:
        yield _failure("keeper", error)


def _check_server(paths: Paths) -> Finding:
    if not _is_held(paths.server_lock):
        return Finding("server", "ok", "not running; `termdeck` starts it")
    try:
        _refuse_suspended(paths.server_lock)
        status: Any = call_server(reach_server(paths, start=False), "server status", {})
    except TermdeckError as error:
        return _failure("server", error)
    cure, folder = "`termdeck server restart`", status.get("installation", installation())
    if not os.path.isdir(folder):
        return Finding("server", "fail", f"it was started from {folder}, which is gone", cure)
    if status["version"] != __version__:
        return Finding("server", "warn", f"it is {status['version']}", cure)
    return Finding("server", "ok", f"pid {status['pid']} answers on {paths.server_socket}")


def _check_keeper(paths: Paths, through_server: bool) -> None:
    _refuse_suspended(paths.keeper_lock)
    if not paths.keeper_socket.is_socket():
        raise explain_silence(paths.keeper_lock)
    if through_server:
        call_server(reach_server(paths, start=False), "server ping-keeper", {})
    elif not ask_keeper(paths, "ping"):
        raise explain_silence(paths.keeper_lock)


def _refuse_suspended(lock: Path) -> None:
    """Or one that is on another host. Neither is worth waiting for."""
    holder = local_holder(lock)
    if is_suspended(holder) if holder else is_locked(lock):
        raise explain_silence(lock)


def _failure(name: str, error: TermdeckError) -> Finding:
    cause, _, cure = str(error).partition("; ")
    return Finding(name, "fail", cause, cure or "`termdeck server restart`")


def _is_held(lock: Path) -> bool:
    return os.access(lock.parent.parent, os.W_OK) and is_locked(lock)
