import shlex
from typing import ClassVar, Literal

from termdeck.config.schema import required, setting
from termdeck.core.dataclass import dataclass

Decision = Literal["allow", "deny", "ask"]


def _filled(patterns: tuple[str, ...]) -> None:
    # Left empty, a condition would count as absent, and its rule would match everything.
    if not patterns or not all(pattern.strip() for pattern in patterns):
        raise ValueError("it is empty; give a value, or leave the key out to match everything")


def _commands(patterns: tuple[str, ...]) -> None:
    _filled(patterns)
    for pattern in patterns:
        if {"&&", "||", "|", ";"} & set(shlex.split(pattern)):
            raise ValueError("a pattern is one command; list the parts of a chain one by one")


def _folders(folders: tuple[str, ...]) -> None:
    _filled(folders)
    if not all(folder.startswith(("/", "~")) for folder in folders):
        raise ValueError("give the whole folder, starting with / or ~")


@dataclass(frozen=True)
class Rule:
    """A rule matches a request if all of its keys do. Each key takes one value, or a list of
    alternatives."""

    decision: Decision = required("Whether to approve the request once, deny it, or ask you.")
    agent: tuple[str, ...] = setting((), "The agent that asks.", check=_filled)
    project: tuple[str, ...] = setting(
        (),
        "A folder that the session is in. A project's folder covers its worktrees.",
        check=_folders,
    )
    tool: tuple[str, ...] = setting(
        (), "`shell`, `edit`, or the agent's own name for a tool.", check=_filled
    )
    command: tuple[str, ...] = setting(
        (),
        "A command, word for word. A final `*` stands for any further arguments.",
        check=_commands,
    )
    path: tuple[str, ...] = setting(
        (),
        "A pattern for files, relative to the session's folder. `**` matches any number"
        " of folders.",
        check=_filled,
    )


@dataclass(frozen=True)
class PolicySettings:
    """Which approvals are answered for you. With no rules, you answer them all."""

    TABLE: ClassVar = "policy"

    rules: tuple[Rule, ...] = setting(
        (), "The rules. The first one that matches a request decides it."
    )


SECTION = PolicySettings
