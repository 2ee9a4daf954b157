"""What the shell is offered. It is imported only while completing, and starts no server."""

import os
import re
import shlex

from click.shell_completion import CompletionItem

from termdeck.commands.declaration import Param
from termdeck.commands.routing import ON, may_name_session
from termdeck.core.errors import TermdeckError
from termdeck.core.machine import machine_names, qualified
from termdeck.core.paths import Paths
from termdeck.store.session_names import remote_session_names, session_names

_PLAIN_WORDS = re.compile(r"[\w .+@-]+")
_NAME_AN_AGENT = ("agent", "reviewer", "critic")
_TAKE_CLOSED_ONES = ("resume", "fork", "capture", "rename", "transcript", "checkpoint", "bundle")


def completions(param: Param, command: str, begun: str, on: str) -> list[CompletionItem]:
    """`command` is as much of its name as has been typed, and `on` is what `--on` names."""
    if param.kind == "path":
        return [CompletionItem(begun, type="file")]
    if param.name == "set" or (command.startswith("config") and param.name in ("key", "table")):
        return [CompletionItem(key) for key in _setting_keys() if key.startswith(begun)]
    if param.name in _NAME_AN_AGENT and not param.positional:
        return [CompletionItem(name) for name in _agents() if name.startswith(begun)]
    paths = Paths()
    if param.name == ON or _is_machine(param, command):
        return [CompletionItem(name) for name in machine_names(paths) if name.startswith(begun)]
    if not may_name_session(param):
        return [CompletionItem(choice) for choice in param.choices if choice.startswith(begun)]
    # bash inserts a word as it is, where the others quote it.
    in_bash = os.environ.get("_TERMDECK_COMPLETE", "").startswith("bash")
    return [
        CompletionItem(shlex.quote(name) if in_bash else name, help=agent)
        for name, agent in _sessions(paths, command, on).items()
        if name.startswith(begun)
    ]


def _is_machine(param: Param, command: str) -> bool:
    return command.startswith("machine ") and command != "machine add" and param.name == "name"


def _sessions(paths: Paths, command: str, on: str) -> dict[str, str]:
    if on in machine_names(paths):
        return _sessions_of(paths, on)
    return session_names(paths.database, command.partition(" ")[0] in _TAKE_CLOSED_ONES) | {
        qualified(machine, name): agent
        for machine in machine_names(paths)
        for name, agent in _sessions_of(paths, machine).items()
    }


def _sessions_of(paths: Paths, machine: str) -> dict[str, str]:
    """Another machine chose these words, so none with a sign that a shell acts on is offered."""
    found = remote_session_names(paths.database, machine).items()
    return {name: agent for name, agent in found if _PLAIN_WORDS.fullmatch(name + agent)}


def _agents() -> list[str]:
    from termdeck.agents.catalogue import load_profiles
    from termdeck.config.settings import load_settings

    try:
        return sorted(load_profiles(load_settings(Paths())))
    except TermdeckError:
        return []


def _setting_keys() -> list[str]:
    """The keys of the default settings, so that completion works while the config is broken."""
    from termdeck.config.dotted import spelled
    from termdeck.config.settings import settings_of
    from termdeck.config.values import project_values, user_values

    return [spelled(one.key) for one in (*user_values(settings_of([])), *project_values([]))]
