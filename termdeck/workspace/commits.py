"""Read commits and branches, and find the name to commit in. Every call blocks."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.workspace.git import Git, GitError, split_records
from termdeck.workspace.pacing import paced_records

_ROLES = ("AUTHOR", "COMMITTER")
_STAND_IN = (("NAME", "termdeck"), ("EMAIL", "termdeck@localhost"))


@dataclass(frozen=True)
class StoredCommit:
    id: str
    tree: str
    parents: list[str]
    author: dict[str, str]
    """As the variables that would give a new commit the same author."""
    message: str
    signed: bool


def identity(repository: Path, env: Mapping[str, str]) -> dict[str, str]:
    """The variables that name the user in a commit, or a stand-in if git does not know them."""
    stand_in = {f"GIT_{role}_{key}": value for role in _ROLES for key, value in _STAND_IN}
    own = {name: env[name] for name in stand_in if env.get(name)}
    try:
        for role in _ROLES:
            Git(repository, own).run("var", f"GIT_{role}_IDENT")
    except GitError:
        return stand_in | own
    return own


def commit_of(repository: Path, name: str) -> str:
    """Empty when `name` is no commit, as HEAD is not in a new repository."""
    return Git(repository).line("rev-parse", "-q", "--verify", f"{name}^{{commit}}", accept=(0, 1))


def current_branch(repository: Path) -> str:
    # Not --short, which gives `heads/NAME` when a tag has the same name.
    ref = Git(repository).line("symbolic-ref", "-q", "HEAD", accept=(0, 1))
    return ref.removeprefix("refs/heads/")


def uncommitted(repository: Path, all_submodules: bool = False) -> list[str]:
    """The changed paths. `all_submodules` adds submodules that git is configured to ignore."""
    submodules = ["--ignore-submodules=none"] if all_submodules else []
    options = ("--no-renames", "-uall", *submodules)
    status = Git(repository, low_priority=True).run("status", "--porcelain", "-z", *options)
    return [record[3:] for record in paced_records(status)]


def in_conflict(checkout: Path) -> list[str]:
    unmerged = split_records(Git(checkout).run("ls-files", "-z", "--unmerged"))
    return list(dict.fromkeys(record.partition("\t")[2] for record in unmerged))


def empty_commit(repository: Path, author: Mapping[str, str], message: str) -> str:
    git = Git(repository, author)
    return git.line("commit-tree", git.line("mktree"), "-m", message)


def read_commit(repository: Path, id: str) -> StoredCommit:
    header, _, message = os.fsdecode(Git(repository).run("cat-file", "commit", id)).partition(
        "\n\n"
    )
    named = re.search(r"(?m)^author (.*?) ?<(.*)> (.*)$", header)
    keys = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")
    author = dict(zip(keys, (named[1], named[2], f"@{named[3]}"), strict=True)) if named else {}
    parents = re.findall(r"(?m)^parent (\w+)$", header)
    return StoredCommit(id, header.split()[1], parents, author, message, "\ngpgsig" in header)


def tree_of(repository: Path, commit: str) -> str:
    return Git(repository).line("rev-parse", f"{commit}^{{tree}}")


def branch_tip(repository: Path, branch: str) -> str:
    """Empty if there is no such branch. `commit_of` would also accept `main~1`."""
    exactly = ("show-ref", "--verify", "--hash", f"refs/heads/{branch}")
    return Git(repository).line(*exactly, accept=(0, 128))


def present_name(repository: Path, branch: str) -> str:
    """What the branch is called now, if it was renamed. git notes that in its reflog."""
    if not branch or branch_tip(repository, branch):
        return branch
    note = f"--grep-reflog=Branch: renamed refs/heads/{branch} to "
    options = ("--walk-reflogs", "--fixed-strings", "--no-show-signature", "--format=%gD")
    entries = Git(repository).line("log", *options, note, "--branches", accept=(0, 128)).split()
    names = {entry.rpartition("@{")[0].removeprefix("refs/heads/") for entry in entries}
    return names.pop() if len(names) == 1 else branch
