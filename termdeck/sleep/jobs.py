"""Tell an agent's background jobs from the processes that only serve it. All of this blocks.

An agent gives each command a Unix session of its own, or at least no input. An MCP or language
server stays in the agent's session and reads its requests from a pipe, and a launcher's child
shares the terminal. Those two come back with the agent, and a job would not.
"""

import os
import shutil
import stat
import subprocess
import sys
import time
from collections.abc import Collection, Container, Mapping
from contextlib import suppress

import psutil

from termdeck.agents.choices import Running
from termdeck.agents.recognise import is_daemon
from termdeck.core.process_tree import family_of
from termdeck.core.secrets import masked
from termdeck.core.text import one_line
from termdeck.deck.processes import members

_LAUNCH_SECONDS = 30
"""A launcher starts its child within this time. What takes the terminal later is a command."""
_BRIEF_SECONDS = 2.0
"""An idle agent runs hooks, git and its status line now and then. Those end within this time."""
_LONGEST_COMMAND = 60
_LSOF_SECONDS = 10
PIPE = "pipe"


def background_jobs(
    session: str, agent: int, others: Container[int], daemon_arguments: Collection[str]
) -> list[str]:
    """Each as "COMMAND (pid N)". `others` are the programs of the other sessions."""
    deadline = time.monotonic() + _BRIEF_SECONDS
    while (jobs := _jobs(session, agent, others, daemon_arguments)) and time.monotonic() < deadline:
        time.sleep(_BRIEF_SECONDS / 10)
    return jobs


def _jobs(
    session: str, agent: int, others: Container[int], daemon_arguments: Collection[str]
) -> list[str]:
    jobs = {}
    for process in members({session: agent}, others):
        with suppress(psutil.Error, OSError):
            shared = any(is_daemon(one, daemon_arguments) for one in _line_of(process, agent))
            if not (shared or process.status() == psutil.STATUS_ZOMBIE or _serves(process, agent)):
                command = one_line(masked(" ".join(process.cmdline())), _LONGEST_COMMAND)
                jobs[process.pid] = process.ppid(), command
    # The shell that wraps a command says less than the command does.
    wrappers = {parent for parent, _ in jobs.values()}
    return [f"`{jobs[pid][1]}` (pid {pid})" for pid in sorted(jobs.keys() - wrappers)]


def _line_of(process: psutil.Process, agent: int) -> list[psutil.Process]:
    """The process and its ancestors below the agent. Only itself, if it has left the agent."""
    line = [process, *process.parents()]
    pids = [one.pid for one in line]
    return line[: pids.index(agent)] if agent in pids else [process]


def _serves(process: psutil.Process, agent: int) -> bool:
    if process.pid == agent:
        return True
    line = _line_of(process, agent)
    if os.getsid(process.pid) != agent or line[-1].ppid() != agent:
        return False
    sources = [input_of(one.pid) for one in line]
    if PIPE in sources:
        return True
    is_early = process.create_time() - psutil.Process(agent).create_time() < _LAUNCH_SECONDS
    return is_early and sources[0] is not None and sources[0] == input_of(agent)


def as_running(agent: int, session_env: Mapping[str, str]) -> Running:
    """The program that termdeck started, and those below it that share its terminal."""
    commands, terminal = [], input_of(agent)
    variables: set[tuple[str, str]] = set()
    for process in family_of(agent):
        with suppress(psutil.Error):
            if input_of(process.pid) == terminal:
                commands.append(process.cmdline())
                variables.update(process.environ().items())
    return Running(commands, variables, session_env)


def input_of(pid: int) -> str | None:
    """`PIPE` for a pipe or a socket, or else a path. None if it cannot be told."""
    try:
        return _input_from_proc(pid) if sys.platform == "linux" else _input_from_lsof(pid)
    except (OSError, subprocess.TimeoutExpired):
        return None


def _input_from_proc(pid: int) -> str:
    link = f"/proc/{pid}/fd/0"
    mode = os.stat(link).st_mode
    return PIPE if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) else os.readlink(link)


def _input_from_lsof(pid: int) -> str | None:
    program = shutil.which("lsof") or "/usr/sbin/lsof"
    command = [program, "-nP", "-a", "-p", str(pid), "-d", "0", "-F", "tn"]
    told = subprocess.run(command, capture_output=True, timeout=_LSOF_SECONDS, check=False).stdout
    fields = {line[:1]: line[1:] for line in os.fsdecode(told).splitlines()}
    return PIPE if fields.get("t") in ("PIPE", "FIFO", "unix") else fields.get("n")
