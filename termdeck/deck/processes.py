"""Look at, and end, the processes of a session. All of this blocks, so call it from a thread."""

import os
import signal
import time
from collections import defaultdict
from collections.abc import Container, Mapping
from contextlib import suppress

import psutil

from termdeck.deck.environment import SESSION_VARIABLE

_GRACE_SECONDS = 2.0


def folder_of(pid: int) -> str | None:
    try:
        folder = psutil.Process(pid).cwd()
    except psutil.Error:
        return None
    return folder if os.path.isdir(folder) else None


def environment_of(pid: int) -> dict[str, str]:
    try:
        return psutil.Process(pid).environ()
    except psutil.Error:
        return {}


def end_processes(sessions: Mapping[str, int | None], others: Container[int] = ()) -> None:
    """End everything that these sessions started. Each maps to its program's pid, if it runs.

    `others` are other sessions' programs. What shares a terminal with them is not looked into.
    """
    doomed = _members(sessions, others) if sessions else set()
    for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGCONT):
        _send(doomed, number)
    deadline = time.monotonic() + _GRACE_SECONDS
    while any(map(_is_alive, doomed)) and time.monotonic() < deadline:
        time.sleep(0.01)
    # Some may have forked meanwhile. The pids are not trusted again: they may have been reused.
    for _ in range(5 if doomed else 0):
        doomed = set(filter(_is_alive, doomed | _members(dict.fromkeys(sessions), others)))
        if not doomed:
            break
        _send(doomed, signal.SIGKILL)
        time.sleep(0.02)


def _members(sessions: Mapping[str, int | None], others: Container[int]) -> set[psutil.Process]:
    """A daemon leaves its parent and its terminal, but still carries the session's variable."""
    leaders = set(sessions.values())
    found: set[psutil.Process] = set()
    children: defaultdict[int, list[psutil.Process]] = defaultdict(list)
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            # Kernel threads, which may be most of the list, are in session 0.
            if not (leader := os.getsid(pid)) or leader in others:
                continue
            process = psutil.Process(pid)
            children[process.ppid()].append(process)
            if leader in leaders or process.environ().get(SESSION_VARIABLE) in sessions:
                found.add(process)
    parents = list(filter(None, leaders))
    while parents:
        for child in children.pop(parents.pop(), ()):
            found.add(child)
            parents.append(child.pid)
    return {process for process in found if process.pid != os.getpid()}


def _send(processes: set[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
