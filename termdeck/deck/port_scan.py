"""Ask the system which TCP ports each session's processes listen on. It blocks."""

import os
from collections import defaultdict
from collections.abc import Container, Mapping
from contextlib import suppress

import psutil

from termdeck.agents.recognise import program_names
from termdeck.deck.environment import SESSION_VARIABLE
from termdeck.deck.processes import environment_of
from termdeck.workspace.pacing import paced


class PortScan:
    def __init__(self) -> None:
        self._owners: dict[tuple[int, int], str] = {}
        """The session of each process that the last scan met, by its pid and its Unix session."""

    def listening(
        self, programs: Mapping[str, int | None], agents: Container[str]
    ) -> dict[str, tuple[int, ...]]:
        """`programs` maps each session to its program's pid, if it runs.

        `agents` are the names of agents' programs.
        """
        leaders = {pid: id for id, pid in programs.items() if pid}
        owners: dict[tuple[int, int], str] = {}
        ports: defaultdict[str, set[int]] = defaultdict(set)
        for pid in paced(psutil.pids()):
            with suppress(psutil.Error, OSError):
                if (owner := self._owner(pid, leaders, owners)) in programs:
                    ports[owner] |= _ports_of(psutil.Process(pid), agents)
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
                if parent in leaders.values():
                    owner = parent
                else:
                    owner = environment_of(pid).get(SESSION_VARIABLE, "")
            owners[key] = owner
        return owners[key]


def _ports_of(process: psutil.Process, agents: Container[str]) -> set[int]:
    """Some agents listen for their own purposes, on a port that is of no use to the user."""
    sockets = process.net_connections("tcp")
    ports = {one.laddr.port for one in sockets if one.status == psutil.CONN_LISTEN and one.laddr}
    return set() if ports and any(name in agents for name in program_names(process)) else ports
