"""git for one checkout, whose output does not depend on the user's settings."""

import os
from pathlib import Path

from termdeck.core.errors import TermdeckError, UsageError
from termdeck.workspace.files.names import shown
from termdeck.workspace.git import Git
from termdeck.workspace.root import FolderMissing

_SETTINGS = (
    # `git diff` would lock the index to refresh it, whatever GIT_OPTIONAL_LOCKS says.
    "diff.autoRefreshIndex=false",
    "diff.suppressBlankEmpty=false",
    "apply.ignoreWhitespace=no",
    "core.quotePath=false",
    "log.showSignature=false",
    "color.ui=false",
)


class NoRepository(TermdeckError):
    def __init__(self, root: Path) -> None:
        super().__init__(f"{shown(root)} is not a git repository; run `git init` there, or clone")


def checkout(root: Path, literal: bool = True, low_priority: bool = False) -> Git:
    """git for the checkout `root`. With `literal`, a path is never read as a pattern."""
    if not root.is_dir():
        raise FolderMissing(root)
    if not os.path.lexists(root / ".git"):
        raise NoRepository(root)
    return plain_git(root, literal, low_priority)


def plain_git(repository: Path, literal: bool = True, low_priority: bool = False) -> Git:
    """Like `checkout`, but without its checks, so that it also serves a bare repository."""
    environment = {
        "GIT_CEILING_DIRECTORIES": str(repository.parent),
        "GIT_LITERAL_PATHSPECS": str(int(literal)),
    }
    return Git(repository, environment, _SETTINGS, low_priority)


def safe_name(text: str) -> str:
    """A name that git cannot take for an option."""
    if not text or text.startswith("-") or "\0" in text:
        raise UsageError(f"`{shown(text)}` is no name for git: it is empty, or starts with a dash")
    return text
