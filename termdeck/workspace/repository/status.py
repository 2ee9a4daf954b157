"""Where a checkout stands, and which of its files have changed."""

import os
from contextlib import suppress
from dataclasses import field
from pathlib import Path
from typing import NamedTuple

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.workspace.pacing import paced_records
from termdeck.workspace.repository.checkout import checkout

_FIELDS_BEFORE_PATH = {"1": 8, "u": 10}
_OPERATIONS = (
    ("rebase-merge", "rebase"),
    ("rebase-apply/applying", "am"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
)
CONFLICTS = {
    "UU": "both changed",
    "AA": "both added",
    "DD": "both deleted",
    "AU": "added by us",
    "UA": "added by them",
    "DU": "deleted by us",
    "UD": "deleted by them",
}


class StatusEntry(NamedTuple):
    path: str
    code: str
    """git's two letters, for the index and the file; a dot is no change, `.?` is untracked."""
    submodule: bool = False

    @property
    def conflict(self) -> str:
        return CONFLICTS.get(self.code, "")

    @property
    def staged(self) -> bool:
        return self.code[0] != "." and not self.conflict

    @property
    def unstaged(self) -> bool:
        return self.code[1] != "." and not self.conflict

    @property
    def untracked(self) -> bool:
        return self.code == ".?"


@dataclass
class GitStatus:
    branch: str = ""
    """Empty on a detached HEAD."""
    commit: str = ""
    """Empty before the first commit."""
    upstream: str = ""
    ahead: int = 0
    behind: int = 0
    operation: str = ""
    """The git command that has stopped half way."""
    changes: list[StatusEntry] = field(default_factory=list)

    def check_committable(self) -> None:
        if any(change.conflict for change in self.changes):
            raise TermdeckError("some files are in conflict; resolve them first")
        if not (self.operation or any(change.staged for change in self.changes)):
            raise TermdeckError("nothing is staged; stage a file or a hunk first")


def read_status(root: Path, *paths: str, files: bool = True) -> GitStatus:
    """The status of `paths`, or of everything. Without `files`, untracked files are left out."""
    options = ("--porcelain=v2", "-z", "--branch", "--no-renames", "-uall" if files else "-uno")
    output = checkout(root, low_priority=True).run("status", *options, "--", *paths)
    status = GitStatus(operation=operation(root))
    for record in paced_records(output):
        if record[0] == "#":
            _note(status, *record[2:].split(" ", 1))
        elif record[0] == "?":
            # Only a repository inside this one is listed as a folder.
            status.changes.append(StatusEntry(record[2:].rstrip("/"), ".?", record.endswith("/")))
        else:
            fields = record.split(" ", _FIELDS_BEFORE_PATH[record[0]])
            status.changes.append(StatusEntry(fields[-1], fields[1], fields[2][0] == "S"))
    return status


def operation(root: Path) -> str:
    folder = git_folder(root)
    return next((name for mark, name in _OPERATIONS if (folder / mark).exists()), "")


def git_folder(root: Path) -> Path:
    """Where git keeps a checkout's index and state. In a worktree, `.git` only names that."""
    with suppress(OSError):
        if (root / ".git").is_file():  # Reading a pipe of that name would never end.
            named = os.fsdecode((root / ".git").read_bytes())
            return root / named.removeprefix("gitdir: ").rstrip("\r\n").partition("\0")[0]
    return root / ".git"


def is_linked(root: Path) -> bool:
    """Whether it is the top of a linked worktree. A submodule's git folder has no `commondir`."""
    return os.path.isfile(git_folder(root) / "commondir")


def is_stranded(root: Path) -> bool:
    """A worktree whose `.git` names a repository that has moved or gone."""
    return os.path.isfile(root / ".git") and not os.path.isdir(git_folder(root))


def _note(status: GitStatus, name: str, value: str) -> None:
    if name == "branch.oid" and value != "(initial)":
        status.commit = value
    elif name == "branch.head" and value != "(detached)":
        status.branch = value
    elif name == "branch.upstream":
        status.upstream = value
    elif name == "branch.ab":
        status.ahead, status.behind = (abs(int(count)) for count in value.split())
