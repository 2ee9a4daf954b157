import time

from termdeck.admin.service.systems import System, this_system
from termdeck.admin.upkeep.pausing import without_server
from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.paths import Paths, private_folder
from termdeck.core.sockets import connect

_LINES = 50
_START_SECONDS = 30


def service_install(context: Context) -> str:
    system = _system(context)
    existed = system.file.exists()
    system.file.parent.mkdir(parents=True, exist_ok=True)
    system.file.write_text(system.definition(), "utf-8", "surrogateescape")
    try:
        told = system.enable()
    except TermdeckError:
        if not existed:
            system.file.unlink()
        raise
    service_restart(context)
    installed = f"Installed {system.file}. The server runs, and starts whenever you log in."
    return f"{installed} {told}".rstrip()


def service_uninstall(context: Context) -> str:
    system = _system(context)
    if not system.file.exists():
        return "The service is not installed."
    system.remove()
    return f"Removed {system.file}. Programs keep running."


def service_start(context: Context) -> None:
    system = _installed(context)
    if system.pid() is None:
        _take_over(system, context.paths)


def service_stop(context: Context) -> None:
    _installed(context).stop()


def service_restart(context: Context) -> None:
    system = _installed(context)
    system.stop()
    _take_over(system, context.paths)


def service_status(context: Context) -> dict[str, object]:
    system = this_system(context.paths, context.env)
    installed = system.file.exists()
    pid = system.pid() if installed else None
    return {"installed": installed, "running": bool(pid), "pid": pid, "file": str(system.file)}


def service_logs(context: Context, lines: int | None) -> list[str]:
    if lines is not None and lines < 1:
        raise UsageError("--lines takes a number from 1 up")
    shown = []
    for log in (context.paths.server_log, context.paths.keeper_log):
        files = [path for path in (log.with_suffix(".log.1"), log) if path.exists()]
        text = "".join(path.read_text(errors="replace") for path in files)
        shown += [f"== {log}", *text.splitlines()[-(lines or _LINES) :]]
    return shown


def _system(context: Context) -> System:
    if context.live:
        raise TermdeckError("this stops the server, so run `termdeck service` in a shell")
    return this_system(context.paths, context.env)


def _installed(context: Context) -> System:
    system = _system(context)
    if not system.file.exists():
        raise TermdeckError("the service is not installed; `termdeck service install` does that")
    return system


def _take_over(system: System, paths: Paths) -> None:
    """A server that was started by hand gives way to the service's."""
    with without_server(paths):
        private_folder(paths.state)
        paths.server_log.touch(mode=0o600)
    system.start()
    deadline = time.monotonic() + _START_SECONDS
    while (connection := connect(paths.server_socket)) is None:
        if time.monotonic() > deadline:
            raise TermdeckError("the service did not start; `termdeck service logs` says why")
        time.sleep(0.02)
    connection.close()
