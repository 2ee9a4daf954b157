"""What the shell is offered. It is imported only while completing, and starts no server."""

import os
import shlex

from click.shell_completion import CompletionItem

from termdeck.commands.declaration import Param
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.store.session_names import session_names

_NAME_A_SESSION = ("session", "request", "transcript", "also")
_NAME_AN_AGENT = ("agent", "reviewer", "critic")
_TAKE_CLOSED_ONES = ("resume", "fork", "capture", "rename", "transcript", "checkpoint", "bundle")


def completions(param: Param, command: str, begun: str) -> list[CompletionItem]:
    """`command` is its first word, if one has been typed."""
    if param.kind == "path":
        return [CompletionItem(begun, type="file")]
    if param.name == "set" or (command == "config" and param.name in ("key", "table")):
        return [CompletionItem(key) for key in _setting_keys() if key.startswith(begun)]
    if param.name in _NAME_AN_AGENT and not param.positional:
        return [CompletionItem(name) for name in _agents() if name.startswith(begun)]
    if param.name not in _NAME_A_SESSION:
        return [CompletionItem(choice) for choice in param.choices if choice.startswith(begun)]
    # bash inserts a word as it is, where the others quote it.
    in_bash = os.environ.get("_TERMDECK_COMPLETE", "").startswith("bash")
    return [
        CompletionItem(shlex.quote(name) if in_bash else name, help=agent)
        for name, agent in session_names(Paths().database, command in _TAKE_CLOSED_ONES).items()
        if name.startswith(begun)
    ]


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
