"""One look at the machine's processes, summed by session. It blocks, so call it from a thread."""

import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from termdeck.core.dataclass import dataclass
from termdeck.core.process_tree import ProcessTree, parent_of, status_fields
from termdeck.deck.processes import session_of

_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


@dataclass
class Load:
    cpu_percent: float = 0
    """The share of one core that it has used since the last sample."""
    memory_bytes: int = 0
    processes: int = 0


@dataclass(frozen=True)
class Host:
    cores: int
    memory_bytes: int


def this_host() -> Host:
    """What this process may use: in a container, that is less than the machine has."""
    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Host(cores or 1, memory)


class Sampler:
    """It finds out once whose each process is, so a sample reads only the sessions' own."""

    def __init__(self) -> None:
        self.host = this_host()
        self._leaders: dict[int, str] = {}
        self._owned: dict[int, str] = {}
        self._cpu_seconds: dict[str, float] = {}
        self._taken_at = 0.0

    def sample(self, leaders: Mapping[int, str]) -> dict[str, Load]:
        """`leaders` maps each session's program to the session."""
        if not leaders.items() <= self._leaders.items():
            self._owned = {}  # A new program may have been taken for a stranger.
        self._leaders = dict(leaders)
        pids = ProcessTree().pids
        self._owned = {pid: self._owned[pid] for pid in pids if pid in self._owned}
        loads = {session: Load() for session in leaders.values()}
        seconds = dict.fromkeys(loads, 0.0)
        for pid in pids:
            if (session := self._owner(pid)) in loads:
                with suppress(psutil.Error, OSError):
                    cpu_seconds, memory_bytes = _used_by(pid)
                    seconds[session] += cpu_seconds
                    loads[session].memory_bytes += memory_bytes
                    loads[session].processes += 1
        now = time.monotonic()
        for session, load in loads.items():
            spent = seconds[session] - self._cpu_seconds.get(session, seconds[session])
            load.cpu_percent = max(0.0, 100 * spent / (now - self._taken_at))
        self._cpu_seconds, self._taken_at = seconds, now
        return loads

    def _owner(self, pid: int) -> str:
        if pid not in self._owned:
            self._owned[pid] = ""
            with suppress(OSError):
                session = self._leaders.get(os.getsid(pid))
                if not session and (parent := parent_of(pid)):
                    session = self._owner(parent)
                # A daemon leaves its parent and its terminal, but keeps the session's variable.
                self._owned[pid] = session or session_of(pid)
        return self._owned[pid]


def _used_by(pid: int) -> tuple[float, int]:
    """Its CPU seconds, with those of the children that it has reaped, and its memory."""
    if sys.platform != "linux":
        process = psutil.Process(pid)
        return sum(process.cpu_times()[:4]), process.memory_info().rss
    fields = status_fields(pid)  # psutil takes five times as long, and an idle deck does this too.
    return sum(map(int, fields[11:15])) / _TICKS_A_SECOND, int(fields[21]) * _PAGE_BYTES
