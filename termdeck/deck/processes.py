"""Look at, and end, the processes of a session. All of this blocks, so call it from a thread."""

import os
import re
import signal
import sys
import time
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from contextlib import suppress

import psutil

from termdeck.agents.recognise import is_daemon
from termdeck.core.dataclass import dataclass
from termdeck.core.process_tree import ProcessTree, family_of, processes_of
from termdeck.core.text import one_line
from termdeck.deck.environment import SESSION_VARIABLE

_NAMED_SESSION = re.compile(rb"\0%b=([^\0]*)" % SESSION_VARIABLE.encode())
_GRACE_SECONDS = 2.0
_HANG_UP_SECONDS = 0.2
"""How long a shell's jobs get to act on the hang-up that it passes on, before they are named."""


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


def arguments_of(pid: int) -> list[str]:
    try:
        return psutil.Process(pid).cmdline()
    except psutil.Error:
        return []


def is_busy(pid: int, since: float) -> bool:
    """Whether it or a process below it computes, or one that began after `since` still runs."""
    for process in family_of(pid):
        with suppress(psutil.Error):
            is_new = process.pid != pid and process.create_time() > since
            if process.status() == psutil.STATUS_RUNNING or (is_new and _is_alive(process)):
                return True
    return False


def jobs_of(shell: int, ignored: int | None) -> list[str]:
    """The names of a shell's jobs, whether running, stopped or in the background.

    `ignored` is the process group of one to leave out.
    """
    names: dict[int, str] = {}
    for child in ProcessTree().children(shell):
        with suppress(psutil.Error, OSError):
            group = os.getpgid(child.pid)
            if group not in (shell, ignored) and os.getsid(child.pid) == shell and _is_alive(child):
                names.setdefault(group, one_line(child.name()))
    return list(names.values())


@dataclass(frozen=True)
class HangUp:
    """One terminal to hang up."""

    pid: int
    """Its program, which leads the terminal's Unix session."""
    foreground: int | None
    """The process group of the job that has the terminal."""
    is_agent: bool
    """The program, or else that job, is an agent."""
    daemon_arguments: Collection[str] = ()
    """These mark a child that the agent shares with its copies in other terminals."""


def hang_up(terminals: Sequence[HangUp]) -> None:
    """Signal what the system would if each terminal closed. Only its program is made to end.

    So is an agent, with all that is still its descendant: it runs tools in Unix sessions of their
    own, which no hang-up reaches. What has left its parent, as a daemon does, is not touched.
    """
    tree = ProcessTree()
    jobs = tree.in_groups({terminal.foreground or terminal.pid for terminal in terminals})
    signalled: set[psutil.Process] = set()
    doomed: set[psutil.Process] = set()
    for terminal in terminals:
        program = processes_of([terminal.pid])
        job = jobs[terminal.foreground or terminal.pid]
        signalled.update(program, job)
        doomed.update(program)
        if terminal.is_agent:
            agent = job if terminal.foreground else program
            family = _descendants([one.pid for one in agent], tree)
            leaders = (one for one in family if _group(one) == one.pid)
            shared = {one for one in leaders if is_daemon(one, terminal.daemon_arguments)}
            shared |= _descendants([one.pid for one in shared], tree)
            doomed.update(agent, family - shared)
    for number in (signal.SIGHUP, signal.SIGCONT):
        _send(signalled | doomed, number)
    # A shell must get to pass the hang-up on to its jobs before anything else ends it.
    _send(_survivors(doomed, _GRACE_SECONDS / 4), signal.SIGTERM)
    _send(_survivors(doomed, _GRACE_SECONDS), signal.SIGKILL)


def end_orphaned_agents(agents: Mapping[str, int]) -> None:
    """End these sessions' programs, by the pids that they had, if they outlived their terminals."""
    # The variable shows that a pid has not gone to another program since.
    pids = (pid for id, pid in agents.items() if session_of(pid) == id)
    hang_up([HangUp(pid, None, is_agent=True) for pid in pids])


def left_running(sessions: Mapping[str, int | None], others: Container[int]) -> list[str]:
    """What these sessions started that still runs, as "NAME (pid N)". Children are left out."""
    left = _survivors(members(sessions, others), _HANG_UP_SECONDS)
    pids, names = {one.pid for one in left}, []
    for process in sorted(left, key=lambda one: one.pid):
        with suppress(psutil.Error):
            if process.ppid() not in pids:
                names.append(f"{one_line(process.name())} (pid {process.pid})")
    return names


def end_processes(sessions: Mapping[str, int | None], others: Container[int] = ()) -> None:
    """End everything that these sessions started. Each maps to its program's pid, if it runs.

    `others` are other sessions' programs. What shares a terminal with them is not looked into.
    """
    doomed = members(sessions, others)
    for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGCONT):
        _send(doomed, number)
    _survivors(doomed, _GRACE_SECONDS)
    # Some may have forked meanwhile. The pids are not trusted again: they may have been reused.
    for _ in range(5 if doomed else 0):
        doomed = set(filter(_is_alive, doomed | members(dict.fromkeys(sessions), others)))
        if not doomed:
            break
        _send(doomed, signal.SIGKILL)
        time.sleep(0.02)


def members(sessions: Mapping[str, int | None], others: Container[int]) -> set[psutil.Process]:
    """A daemon leaves its parent and its terminal, but still carries the session's variable."""
    if not sessions:
        return set()
    tree, leaders = ProcessTree(), set(sessions.values())
    found, strangers = [], {os.getpid()}
    for pid in tree.pids:
        try:
            leader = os.getsid(pid)
        except OSError:
            continue
        # Kernel threads, which may be most of the list, are in session 0.
        if not leader or leader in others or pid in strangers:
            strangers.add(pid)
        elif leader in leaders or session_of(pid) in sessions:
            found.append(pid)
    return {*processes_of(found), *tree.descendants(filter(None, leaders), strangers)}


def session_of(pid: int) -> str:
    """The session that its environment names, if any."""
    if sys.platform != "linux":
        return environment_of(pid).get(SESSION_VARIABLE, "")
    try:  # This is asked of every process, and parsing a whole environment costs much more.
        with open(f"/proc/{pid}/environ", "rb", buffering=0) as file:
            named = _NAMED_SESSION.search(b"\0" + file.read())
    except OSError:
        return ""
    return os.fsdecode(named[1]) if named else ""


def _descendants(pids: Iterable[int], tree: ProcessTree) -> set[psutil.Process]:
    """Without this server, which a command in a pane may have started, and what is below it."""
    return set(tree.descendants(pids, spared={os.getpid()}))


def _group(process: psutil.Process) -> int | None:
    try:
        return os.getpgid(process.pid)
    except OSError:
        return None


def _survivors(processes: set[psutil.Process], seconds: float) -> set[psutil.Process]:
    """Those that have not ended within this time."""
    deadline = time.monotonic() + seconds
    while (processes := set(filter(_is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.01)
    return processes


def _send(processes: set[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
