"""Say why a server or a keeper does not answer, and end it by force. All of this blocks.

This is imported only once something is wrong, since psutil is slow to load.
"""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil

from termdeck.core.errors import Unresponsive
from termdeck.core.locks import is_locked, noted_holder

_CURES = {
    "server": "`termdeck server restart` replaces it, and programs keep running",
    "keeper": "`termdeck server stop --kill` ends it, and every program with it",
}
_GRACE_SECONDS = 2.0
_OVERLOAD = 1.5
"""Processes that wait to run, for each processor."""


def explain_silence(lock: Path) -> Unresponsive:
    """For a holder of `lock` that has not answered in time."""
    role, socket = lock.stem, lock.with_suffix(".sock")
    if (holder := local_holder(lock)) is None:
        host = noted_holder(lock)[2]
        where = host if host and host != os.uname().nodename else "another host, or in a container"
        return Unresponsive(
            f"{lock.parent.parent} is in use by a {role} on {where}; run `termdeck server stop "
            "--kill` there, or give this host its own folder with XDG_DATA_HOME"
        )
    who, cure = f"the {role} (pid {holder.pid})", _CURES[role]
    if is_suspended(holder):
        return Unresponsive(f"{who} is suspended; `kill -CONT {holder.pid}` wakes it, or {cure}")
    if not socket.exists():
        return Unresponsive(f"{who} runs, but {socket} is gone; {cure}")
    return Unresponsive(f"{who} is frozen and does not answer; {cure}")


def may_be_starting(lock: Path) -> bool:
    """Whether it is worth waiting longer for the holder of `lock` to listen."""
    if not is_locked(lock):
        return True
    holder = local_holder(lock)
    if holder is None or is_suspended(holder):
        return not is_locked(lock)
    # One that listens has lost its socket. One of 0.1.0 cannot make it again.
    with suppress(psutil.Error):
        return not any(str(one.laddr).endswith(".sock") for one in holder.net_connections("unix"))
    return True


def may_be_starved(lock: Path) -> bool:
    """Whether the holder of `lock` may only be waiting for a processor."""
    overloaded = os.getloadavg()[0] > _OVERLOAD * (os.cpu_count() or 1)
    return overloaded and (holder := local_holder(lock)) is not None and not is_suspended(holder)


def local_holder(lock: Path) -> psutil.Process | None:
    """The process that holds `lock`. It looks twice, since others open the lock for an instant."""
    path = os.path.realpath(lock)
    found = [one for one in psutil.process_iter() if one.pid != os.getpid() and _has(one, path)]
    time.sleep(0.05)
    return next((one for one in found if _has(one, path)), None)


def is_suspended(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
    return False


def end_holder(lock: Path, gently: bool) -> None:
    """With `gently`, it is first woken and given a moment to stop by itself."""
    if (holder := local_holder(lock)) is None:
        if is_locked(lock):
            raise explain_silence(lock)
        return
    rounds = [(signal.SIGTERM, signal.SIGCONT)] if gently else []
    for numbers in (*rounds, (signal.SIGKILL,)):
        with suppress(psutil.Error):
            for number in numbers:
                holder.send_signal(number)
        deadline = time.monotonic() + _GRACE_SECONDS
        while not _has_ended(holder) and time.monotonic() < deadline:
            time.sleep(0.01)


def _has_ended(process: psutil.Process) -> bool:
    """It shows as a zombie while its other threads are still ending, and they keep its socket."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.Error:
        return True


def _has(process: psutil.Process, path: str) -> bool:
    try:
        ours = process.uids().real == os.getuid()
        return ours and any(file.path == path for file in process.open_files())
    except psutil.Error:
        return False
