"""Which agent a shell's foreground job is, and which conversation a process has open. It blocks."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress

import psutil

from termdeck.agents.folders import agent_declaring
from termdeck.agents.logs.base import CLOCK_SLACK, Env, Log, LogFormat
from termdeck.agents.logs.formats import LOG_VARIABLES, log_format
from termdeck.agents.profile import Profile
from termdeck.agents.view import squashed
from termdeck.core.dataclass import dataclass
from termdeck.core.process_tree import ProcessTree, family_of

FORK_WORDS = frozenset({"fork", "--fork", "--fork-session"})
"""Beside one of these, the id on a command line is that of the parent conversation."""
_INTERPRETER = re.compile(r"(?i)node(js)?|bun|deno|python[\d.]*|(ba|da|z)?sh")
_JAVASCRIPT = re.compile(r"node(js)?|bun|deno")
_DEEPEST_WRAPPING = 5
_MOST_LOGS_TRIED = 20


@dataclass(frozen=True)
class Process:
    pid: int
    started_at: float
    cwd: str
    arguments: tuple[str, ...]
    env: Env
    """Only the variables that say where logs are kept."""
    may_be_wrapper: bool = False
    """The agent itself was not found at or below it, so `env` may yet turn out otherwise."""

    def is_alive(self) -> bool:
        return psutil.pid_exists(self.pid)


@dataclass(frozen=True)
class Identity:
    conversation: str | None
    source: str
    exact: bool = True


def process_facts(pid: int, program: str = "") -> Process | None:
    """If `pid` is a wrapper, the environment is that of the `program` which it has started."""
    try:
        process = psutil.Process(pid)
        agent = _agent_below(process, program) if program else None
        return Process(
            pid,
            process.create_time(),
            process.cwd(),
            tuple(process.cmdline()),
            _log_variables(agent or process),
            may_be_wrapper=bool(program) and agent is None,
        )
    except psutil.Error:
        return None


def _agent_below(top: psutil.Process, program: str) -> psutil.Process | None:
    """The process nearest `top` that runs `program`. Deeper ones may have other environments."""
    level, tree = [top], None
    for _ in range(_DEEPEST_WRAPPING):
        for process in level:
            with suppress(psutil.Error):
                if _runs(process, program):
                    return process
        tree = tree or ProcessTree()
        level = [child for process in level for child in tree.children(process.pid)]
    return None


def _runs(process: psutil.Process, program: str) -> bool:
    """A shell script with the agent's name does not count. npm's JavaScript launcher does."""
    first, second = ([os.path.basename(word) for word in process.cmdline()] + ["", ""])[:2]
    name = second if _JAVASCRIPT.fullmatch(first) else first
    return re.split(r"[-.]", name.lstrip("."))[0] == program


def _log_variables(process: psutil.Process) -> Env:
    env = {name: value for name, value in process.environ().items() if name in LOG_VARIABLES}
    # The agent takes a relative folder from its own working folder.
    return {
        name: os.path.join(process.cwd(), value) if value and LOG_VARIABLES[name] else value
        for name, value in env.items()
    }


def agent_in_job(group: int, programs: Mapping[str, str]) -> tuple[str, int] | None:
    """The agent's name and pid. It may run under an interpreter, a wrapper or `npx`."""
    for process in family_of(group):
        with suppress(psutil.Error, OSError):
            for name in program_names(process):
                if (agent := programs.get(name)) and os.getpgid(process.pid) == group:
                    return agent, process.pid
    return None


def program_names(process: psutil.Process) -> list[str]:
    """The names that it may go by: its own, and that of the script which it interprets."""
    words = [os.path.basename(word) for word in process.cmdline() if word[:1] != "-"]
    names = [process.name(), *words[:1]]
    if words and _INTERPRETER.fullmatch(words[0]):
        names += [*words[1:2], " ".join(words[1:3])]
    return [form for name in names for form in (name, os.path.splitext(name)[0])]


def is_daemon(process: psutil.Process, daemon_arguments: Collection[str]) -> bool:
    """Whether it is a process that an agent shares among its terminals."""
    with suppress(psutil.Error):
        return bool(daemon_arguments) and not {*daemon_arguments}.isdisjoint(process.cmdline())
    return False


def exact_identity(
    profile: Profile, process: Process, title: str, current: str | None
) -> Identity | None:
    """What the agent itself says, in its process's file or its title."""
    agent = agent_declaring("conversation_file", profile.conversation_file)
    if agent and (found := _named_in_file(log_format(agent), process)):
        return Identity(found, "its process's own file")
    if held := held_conversations(profile, process.pid):
        # Its subagents' conversations may be open too.
        return Identity(current if current in held else held[0], "a file that it keeps open")
    match = profile.conversation_title.search(title) if profile.conversation_title else None
    parts = match.groupdict() if match else {}
    if parts.get("id"):
        return Identity(parts["id"], "its title")
    if parts.get("start") and current and current.startswith(parts["start"]):
        return Identity(current, "its title")
    if parts.get("start") and profile.log_format:
        return Identity(
            log_format(profile.log_format).find(parts["start"], process.env), "its title"
        )
    if match and not any(parts.values()):
        return Identity(None, "its title")
    return None


def held_conversations(profile: Profile, pid: int) -> list[str]:
    """The conversations whose files the agent has open, or else the first child that has any."""
    if not (pattern := profile.conversation_held):
        return []
    for process in family_of(pid):
        with suppress(psutil.Error, OSError):
            files = sorted(process.open_files(), key=lambda file: file.fd)
            found = (pattern.search(file.path) for file in files)
            if ids := [id for match in found if match and (id := match.groupdict().get("id"))]:
                return ids
    return []


def _named_in_file(logs: LogFormat, process: Process) -> str | None:
    """A process with no file of its own may be a wrapper, so those below it are tried."""

    def named(pid: int) -> str | None:
        return logs.open_conversation(pid, process.started_at, process.env)

    if process.is_alive() and (own := named(process.pid)) is not None:
        return own
    return next(filter(None, (named(one.pid) for one in family_of(process.pid))), None)


def inferred_identity(
    profile: Profile, process: Process, name: str, screen: str, taken: Collection[str], first: bool
) -> Identity | None:
    """The one conversation of its folder whose last prompt or reply is on its screen.

    `name` is the conversation's name from the title. Without one, only logs written since the
    process started are tried. An id on its command line counts only the `first` time, since the
    user may have switched conversations since.
    """
    logs, shown = log_format(profile.log_format), squashed(screen)
    recent = sorted(logs.logs(process.env), key=lambda log: -log.modified_at)
    named = [word for word in process.arguments if any(log.conversation == word for log in recent)]
    fitting = [
        log.conversation
        for log in recent[:_MOST_LOGS_TRIED]
        if log.conversation not in taken
        and (name or log.modified_at > process.started_at - CLOCK_SLACK)
        and _fits(logs, log, process, name, shown)
    ]
    if len(fitting) == 1:
        return Identity(fitting[0], "the one log that fits its folder and screen", exact=False)
    if first and named and not fitting and FORK_WORDS.isdisjoint(process.arguments):
        return Identity(named[0], "its command line", exact=False)
    return None


def _fits(logs: LogFormat, log: Log, process: Process, name: str, shown: str) -> bool:
    try:
        start = next(logs.read(log), None)
    except OSError:
        return False
    if start is None or os.path.realpath(start.details.folder) != process.cwd:
        return False
    if not (log.title or start.details.title).startswith(name):
        return False
    summary = logs.summary(log.conversation, process.env)
    prompt = squashed(summary.last_prompt)[-60:] if summary else ""
    reply = re.sub(r"\W", "", summary.last_reply)[-60:] if summary else ""
    # A short reply such as "Done." could be anyone's.
    return bool(prompt and prompt in shown) or (
        len(reply) > 30 and reply in re.sub(r"\W", "", shown)
    )
