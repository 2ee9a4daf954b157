"""Which process is below which. It blocks.

psutil reads every process of the machine for each question about children, so asking once for each
session costs the square of their number. On Linux, only the processes that are new are read here.
"""

import os
import sys
import threading
from collections import defaultdict
from collections.abc import Collection, Container, Iterable
from contextlib import suppress

import psutil


class _Parents:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listed: set[tuple[str, int]] = set()
        self._parent_of: dict[int, int] = {}
        self._children_of: defaultdict[int, set[int]] = defaultdict(set)

    def refresh(self) -> list[int]:
        """Returns every pid."""
        with self._lock:
            if sys.platform == "linux":
                # The folder of a process has a new inode, even if its pid has been used before.
                with os.scandir("/proc") as entries:
                    listed = {(one.name, one.inode()) for one in entries}
                gone, new = _pids(self._listed - listed), _pids(listed - self._listed)
                self._listed = listed
            else:
                gone, new = list(self._parent_of), psutil.pids()
            for pid in gone:
                if (parent := self._parent_of.pop(pid, None)) is not None:
                    self._children_of[parent].discard(pid)
            orphans = [child for pid in gone for child in self._children_of.pop(pid, ())]
            for pid in (*orphans, *new):
                if (parent := parent_of(pid)) is None:
                    self._parent_of.pop(pid, None)
                else:
                    self._parent_of[pid] = parent
                    self._children_of[parent].add(pid)
            return list(self._parent_of)

    def children_of(self, pid: int) -> list[int]:
        with self._lock:
            return sorted(self._children_of.get(pid, ()))


_PARENTS = _Parents()


class ProcessTree:
    """The processes that there were when it was made."""

    def __init__(self) -> None:
        self.pids = _PARENTS.refresh()

    def children(self, pid: int) -> list[psutil.Process]:
        return processes_of(one for one in _PARENTS.children_of(pid) if parent_of(one) == pid)

    def descendants(self, pids: Iterable[int], spared: Container[int] = ()) -> list[psutil.Process]:
        """The nearest come first. Those that are `spared` are left out, with what is below them."""
        family = list(pids)
        roots, met = len(family), set(family)
        for parent in family:
            for child in _PARENTS.children_of(parent):
                # A parent that has ended, and is not yet reaped, has lost its children.
                if child not in met and child not in spared and parent_of(child) in met:
                    family.append(child)
                    met.add(child)
        return processes_of(family[roots:])

    def in_groups(self, groups: Collection[int]) -> dict[int, list[psutil.Process]]:
        members: dict[int, list[int]] = {group: [] for group in groups}
        for pid in self.pids:
            try:
                if (group := os.getpgid(pid)) in members:
                    members[group].append(pid)
            except OSError:
                continue
        return {group: processes_of(pids) for group, pids in members.items()}


def family_of(pid: int) -> list[psutil.Process]:
    """A process and all below it, the nearest first."""
    top = processes_of([pid])
    return top and top + ProcessTree().descendants([pid])


def processes_of(pids: Iterable[int]) -> list[psutil.Process]:
    """Those that are still there."""
    found = []
    for pid in pids:
        with suppress(psutil.Error):
            found.append(psutil.Process(pid))
    return found


def parent_of(pid: int) -> int | None:
    try:
        return int(status_fields(pid)[1]) if sys.platform == "linux" else psutil.Process(pid).ppid()
    except (OSError, psutil.Error):
        return None


def status_fields(pid: int) -> list[bytes]:
    """Those of Linux's /proc/PID/stat that follow the name. Raises OSError once it has gone."""
    descriptor = os.open(f"/proc/{pid}/stat", os.O_RDONLY)
    try:
        if fields := os.read(descriptor, 4096).rpartition(b")")[2].split():
            return fields
        raise ProcessLookupError(pid)
    finally:
        os.close(descriptor)


def _pids(entries: Iterable[tuple[str, int]]) -> list[int]:
    return [int(name) for name, _ in entries if name.isdigit()]
