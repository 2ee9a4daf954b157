"""Where the user's repository stands. A revert never moves HEAD, so it says how to."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from termdeck.core.dataclass import dataclass
from termdeck.workspace.git import Git

HEAD_PATH = ".git/HEAD"
"""Stands for HEAD in a list of changes. No file in a snapshot can have this name."""


class Head(NamedTuple):
    ref: str
    """The branch's full name, or `HEAD` when it is detached."""
    commit: str
    """Empty before the first commit."""

    def __str__(self) -> str:
        branch = self.ref.removeprefix("refs/heads/")
        return f"{branch} at {self.commit[:12]}" if self.commit else "no commit"


@dataclass(frozen=True)
class MovedHead:
    then: Head
    now: Head | None
    """None when the repository is gone."""
    moved_again: bool
    """It has also moved since the turn that is being undone."""

    @property
    def command(self) -> str:
        """The shell command that puts HEAD and the index back without touching a file."""
        then, now = self.then, self.now
        if now is None:
            return ""
        if not then.commit:
            return "git update-ref -d HEAD"
        reset = f"git reset {then.commit[:12]}"
        if then.ref == now.ref:
            return reset
        if then.ref == "HEAD":
            return f"git update-ref --no-deref HEAD {then.commit[:12]} && git reset"
        return f"git symbolic-ref HEAD {shlex.quote(then.ref)} && {reset}"


def repository_git(root: Path) -> Git:
    return Git(root, {"GIT_CEILING_DIRECTORIES": str(root.parent)})


def head_moved_at(root: Path) -> float:
    """When HEAD or its log was last written; 0 if there is neither."""
    asked = ("rev-parse", "--git-path", "HEAD", "--git-path", "logs/HEAD")
    files = [
        root / name for name in repository_git(root).line(*asked, accept=(0, 128)).splitlines()
    ]
    return max((file.stat().st_ctime for file in files if os.path.isfile(file)), default=0)
