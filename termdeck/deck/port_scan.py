"""Ask the system which TCP ports each session's processes listen on. It blocks."""

import os
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress

import psutil

from termdeck.agents.recognise import program_names
from termdeck.deck.listening_sockets import listening_sockets
from termdeck.deck.processes import session_of
from termdeck.workspace.pacing import paced


class PortScan:
    def __init__(self) -> None:
        self._owners: dict[tuple[int, int], str] = {}
        """The session of each process that the last scan met, by its pid and its Unix session."""
        self._asked: object = None
        self._answer: dict[str, tuple[int, ...]] = {}

    def listening(
        self, programs: Mapping[str, int | None], agents: Container[str]
    ) -> dict[str, tuple[int, ...]]:
        """`programs` maps each session to its program's pid, if it runs.

        `agents` are the names of agents' programs.
        """
        sockets = listening_sockets()
        if sockets is None or (sockets, programs, agents) != self._asked:
            self._answer = {} if sockets == {} else self._scan(sockets, programs, agents)
            self._asked = (sockets, programs, agents)
        return self._answer

    def _scan(
        self,
        sockets: Mapping[int, int] | None,
        programs: Mapping[str, int | None],
        agents: Container[str],
    ) -> dict[str, tuple[int, ...]]:
        leaders = {pid: id for id, pid in programs.items() if pid}
        owners: dict[tuple[int, int], str] = {}
        ports: defaultdict[str, set[int]] = defaultdict(set)
        for pid in paced(psutil.pids()):
            with suppress(psutil.Error, OSError):
                if (owner := self._owner(pid, leaders, owners)) in programs:
                    ports[owner] |= _ports_of(pid, sockets, agents)
        self._owners = owners
        return {id: tuple(sorted(found)) for id, found in ports.items()}

    def _owner(
        self, pid: int, leaders: Mapping[int, str], owners: dict[tuple[int, int], str]
    ) -> str:
        # Kernel threads are in session 0. A command in a pane may have started this server.
        if pid <= 1 or pid == os.getpid() or not (leader := os.getsid(pid)):
            return ""
        key = (pid, leader)
        if key not in owners:
            owner = leaders.get(leader, self._owners.get(key))
            if owner is None:
                # A daemon leaves its parent and its terminal, but keeps the session's variable.
                parent = self._owner(psutil.Process(pid).ppid(), leaders, owners)
                owner = parent if parent in leaders.values() else session_of(pid)
            owners[key] = owner
        return owners[key]


def _ports_of(pid: int, sockets: Mapping[int, int] | None, agents: Container[str]) -> set[int]:
    """Some agents listen for their own purposes, on a port that is of no use to the user."""
    if sockets is None:
        found = psutil.Process(pid).net_connections("tcp")
        ports = {one.laddr.port for one in found if one.status == psutil.CONN_LISTEN and one.laddr}
    else:
        ports = {sockets[inode] for inode in _sockets_of(pid) if inode in sockets}
    is_agent = ports and any(name in agents for name in program_names(psutil.Process(pid)))
    return set() if is_agent else ports


def _sockets_of(pid: int) -> Iterator[int]:
    for descriptor in os.listdir(f"/proc/{pid}/fd"):
        with suppress(OSError):
            kind, _, inode = os.readlink(f"/proc/{pid}/fd/{descriptor}").partition(":")
            if kind == "socket":
                yield int(inode.strip("[]"))
