"""A checkout's branch, and how many lines have changed in it. Every call blocks."""

import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from termdeck.core.project import WorktreeRecord
from termdeck.workspace.commits import commit_of, current_branch
from termdeck.workspace.git import PLAIN_DIFF, Git
from termdeck.workspace.pacing import paced_records
from termdeck.workspace.repository.checkout import plain_git
from termdeck.workspace.repository.status import is_linked
from termdeck.workspace.root import holds_home

_MOST_NEW_FILES = 2000
_LARGEST_NEW_FILE = 1 << 20
_SHORT_ID = 7


class Whereabouts(NamedTuple):
    branch: str = ""
    worktree: str = ""


def whereabouts(root: Path) -> Whereabouts:
    if not os.path.lexists(root / ".git"):
        return Whereabouts()
    branch = current_branch(root) or commit_of(root, "HEAD")[:_SHORT_ID]
    return Whereabouts(branch, root.name if is_linked(root) else "")


def lines_changed(
    root: Path, worktrees: Mapping[str, WorktreeRecord]
) -> dict[str, tuple[int, int]]:
    """By path, the lines added and removed. New files count too."""
    git = plain_git(root, low_priority=True)
    # Nobody asked for this, so the filters that the repository defines are not run.
    counts = replace(git, nested=True).run(
        "diff", "--numstat", "-z", *PLAIN_DIFF, "--ignore-submodules", _start(git, worktrees), "--"
    )
    rows = [row.split("\t", 2) for row in paced_records(counts) if not row.startswith("-")]
    found = {path: (_lines_in(root / path), 0) for path in _new_files(git)}
    return found | {path: (int(added), int(removed)) for added, removed, path in rows}


def _new_files(git: Git) -> list[str]:
    """A repository of dotfiles has none, or the whole home folder would be read at each command."""
    if holds_home(git.folder):
        return []
    listed = git.run("ls-files", "-z", "--others", "--exclude-standard")
    return [*map(os.fsdecode, listed.split(b"\0", _MOST_NEW_FILES)[:-1])]


def _start(git: Git, worktrees: Mapping[str, WorktreeRecord]) -> str:
    """What the files are compared with."""
    root = git.folder
    if not (head := commit_of(root, "HEAD")):
        return git.line("hash-object", "-t", "tree", "--stdin")
    if not is_linked(root):
        return head
    record = worktrees.get(str(root))
    base = f"refs/heads/{record.base}" if record and record.base else "main-worktree/HEAD"
    return git.line("merge-base", base, head, accept=(0, 1, 128)) or head


def _lines_in(path: Path) -> int:
    with suppress(OSError):
        found = path.lstat()
        if stat.S_ISREG(found.st_mode) and 0 < found.st_size <= _LARGEST_NEW_FILE:
            data = path.read_bytes()
            return 0 if b"\0" in data else data.count(b"\n", 0, -1) + 1
    return 0
