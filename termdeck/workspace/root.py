"""Find the workspace that a folder belongs to."""

import os
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.workspace.git import Git, GitError, join_records


class FolderMissing(TermdeckError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"the folder {one_line(str(folder))} does not exist; create it first")


def holds_home(folder: Path) -> bool:
    """Whether `folder` is the home folder or one above it."""
    return Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(folder)


def workspace_root(folder: Path) -> Path:
    """The top of the checkout that holds `folder`, or else `folder` itself, without symlinks.

    A repository of dotfiles in the home folder claims no folder below it, and no repository
    claims a folder that it ignores.
    """
    folder = Path(os.path.realpath(folder))
    if not os.path.isdir(folder):
        raise FolderMissing(folder)
    top = next((up for up in (folder, *folder.parents) if _has_git(up)), folder)
    if top == folder or holds_home(top):
        return folder
    inside = join_records([f"./{folder.relative_to(top)}"])
    try:
        ignored = Git(top).run("check-ignore", "-z", "--stdin", stdin=inside, accept=(0, 1))
    except GitError:
        return folder  # The repository is broken, or git distrusts its owner.
    return folder if ignored else top


def _has_git(folder: Path) -> bool:
    """An empty `.git` is passed over, as by git. A killed Codex's sandbox leaves those behind."""
    try:
        return bool(os.listdir(folder / ".git"))
    except OSError:
        return os.path.lexists(folder / ".git")
