"""Keep git outside from running a container's files by way of a filter. It blocks.

git starts a filter or a merge driver in the workspace, and `.gitattributes` there can ask for any
that the config defines. `python -m tool` then imports the workspace's `tool.py`, and a formatter
loads the workspace's config. No mount can prevent that.
"""

import os
import re
from pathlib import Path

from termdeck.config.sections.containers import ContainerSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.shell import UnreadableCommand, simple_commands
from termdeck.core.text import one_line
from termdeck.workspace.git import Git, split_records

_DEFINED = r"^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$"
_LOAD_NOTHING = frozenset(
    {"git-lfs", "git-crypt", "cat", "true", "false", "tr", "sort", "expand", "unexpand", "gzip"}
)


def require_harmless_filters(root: Path, settings: ContainerSettings) -> None:
    if not os.path.lexists(root / ".git"):
        return
    listed = Git(root).run("config", "-z", "--get-regexp", _DEFINED, accept=(0, 1, 128))
    for key, command in dict(one.partition("\n")[::2] for one in split_records(listed)).items():
        name = key.partition(".")[2].rpartition(".")[0]
        if name not in settings.trusted_filters and not _is_harmless(command, root):
            raise TermdeckError(
                f"git would run `{one_line(command, 100)}` ({one_line(key)}) outside the "
                "container, among files written inside; unset it, or if it loads no code from the "
                f"workspace, add `{one_line(name)}` to `containers.trusted_filters`"
            )


def _is_harmless(command: str, root: Path) -> bool:
    try:
        commands = simple_commands(re.sub(r"%[A-Za-z]", "file", command)) if command else []
    except UnreadableCommand:
        return False
    return all(_loads_nothing(words[0], root) for words in commands)


def _loads_nothing(program: str, root: Path) -> bool:
    in_workspace = "/" in program and (root / program).resolve().is_relative_to(root.resolve())
    return os.path.basename(program) in _LOAD_NOTHING and not in_workspace
