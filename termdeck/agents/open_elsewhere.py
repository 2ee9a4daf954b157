"""Which process, outside termdeck's panes, has a conversation open. All of this blocks."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress

import psutil

from termdeck.agents.folders import agent_declaring
from termdeck.agents.logs.base import Env, Log, LogFormat
from termdeck.agents.logs.formats import log_format
from termdeck.agents.profile import Profile
from termdeck.agents.recognise import FORK_WORDS, held_conversations, is_daemon, program_names
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class OutsideProcess:
    pid: int
    terminal: str
    exact: bool
    """False when the agent leaves no mark of what it has open, so that this is inferred."""
    is_daemon: bool = False
    """It serves the agent's terminals, and none of them seems to have the conversation."""


@dataclass(frozen=True)
class OwnUse:
    """What termdeck's own sessions account for."""

    programs: Collection[int]
    """The pids of the panes' programs."""
    conversations: Collection[str]
    """Those that the panes have open."""
    until: float
    """When a session last had the wanted conversation, so that its writes are no clue."""
    contained: Collection[str] = ()
    """The sessions in containers. Their agents are the engine's children, and not a pane's."""


def process_with(
    profile: Profile, conversation: str, env: Env, own: OwnUse
) -> OutsideProcess | None:
    processes = _outside_agents(profile, own)
    daemons = [one for one in processes if is_daemon(one, profile.daemon_arguments)]
    others = [one for one in processes if one not in daemons]
    # A daemon holds a conversation for its terminals, and for a while after the last has quit.
    daemon = next((one for one in daemons if _marked(profile, one, conversation, env)), None)
    for process in others:
        with suppress(psutil.Error, OSError):
            marked = None if daemon else _marked(profile, process, conversation, env)
            if marked or (
                marked is None and _inferred(profile, process, others, conversation, env, own)
            ):
                return OutsideProcess(process.pid, process.terminal() or "", exact=bool(marked))
    return OutsideProcess(daemon.pid, "", exact=True, is_daemon=True) if daemon else None


def _outside_agents(profile: Profile, own: OwnUse) -> list[psutil.Process]:
    wanted = {os.path.basename(profile.program), profile.log_format} - {""}
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            # Kernel threads, which may be most of the list, are in session 0.
            if (leader := os.getsid(pid)) and leader not in own.programs:
                process = psutil.Process(pid)
                if (
                    wanted.intersection(program_names(process))
                    and process.uids().real == os.getuid()
                    and process.status() != psutil.STATUS_ZOMBIE
                    and not (own.contained and _session_of(process) in own.contained)
                ):
                    found.append(process)
    return found


def _session_of(process: psutil.Process) -> str:
    try:
        return process.environ().get("TERMDECK_SESSION", "")
    except psutil.AccessDenied:
        return ""


def _marked(profile: Profile, process: psutil.Process, conversation: str, env: Env) -> bool | None:
    """Whether the agent's own files say that it has it open. None if it keeps no such file."""
    try:
        if agent := agent_declaring("conversation_file", profile.conversation_file):
            named = log_format(agent).open_conversation(process.pid, process.create_time(), env)
            return named == conversation
        if profile.conversation_held:
            return conversation in held_conversations(profile, process.pid)
        logs = log_format(profile.log_format) if profile.log_format else None
        if logs and (held := logs.held_file(conversation, env)):
            return os.path.realpath(held) in (file.path for file in process.open_files())
    except psutil.Error:
        return False
    return None


def _inferred(
    profile: Profile,
    process: psutil.Process,
    peers: Sequence[psutil.Process],
    conversation: str,
    env: Env,
    own: OwnUse,
) -> bool:
    """Each agent in a folder is taken to have one of the conversations last written there.

    Until one has been written, it has the one on its command line.
    """
    words = {word.rpartition("=")[2] for word in process.cmdline()}
    named = conversation in words and not words & FORK_WORDS
    if not profile.log_format:
        return named
    logs, folder = log_format(profile.log_format), process.cwd()
    written = [
        log
        for log in sorted(logs.logs(env), key=lambda log: -log.modified_at)
        if log.modified_at > process.create_time()
        and log.conversation not in own.conversations
        and (log.conversation != conversation or log.modified_at > own.until)
        and _folder_of(logs, log) == folder
    ]
    agents = _agents_in(folder, peers)
    latest = [log.conversation for log in written[:agents]]
    return conversation in latest or (named and len(latest) < agents)


def _agents_in(folder: str, processes: Sequence[psutil.Process]) -> int:
    """A launcher and the program that it starts are one agent, in one process group."""
    groups = set()
    for process in processes:
        with suppress(psutil.Error, OSError):  # It may have ended since it was listed.
            if process.cwd() == folder:
                groups.add(os.getpgid(process.pid))
    return len(groups)


def _folder_of(logs: LogFormat, log: Log) -> str:
    start = next(logs.read(log), None)
    return os.path.realpath(start.details.folder) if start and start.details.folder else ""
