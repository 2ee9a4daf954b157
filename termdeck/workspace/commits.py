"""Make commits in a user's name, without their hooks. Every call blocks."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from termdeck.workspace.git import Git, GitError, join_records, split_records
from termdeck.workspace.pacing import paced_records

_ROLES = ("AUTHOR", "COMMITTER")
_STAND_IN = (("NAME", "termdeck"), ("EMAIL", "termdeck@localhost"))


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


def commit_only(
    repository: Path, author: Mapping[str, str], paths: Collection[str], message: str
) -> str:
    """Commit these paths, and leave all else, staged or not, as it is. Empty if none changed."""
    git = Git(repository, {**author, "GIT_LITERAL_PATHSPECS": "1"})
    changed = join_records(set(uncommitted(repository)).intersection(paths))
    if not changed:
        return ""
    git.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=changed)
    from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
    text = os.fsdecode(message.encode(errors="replace"))
    git.run("commit", "-q", "--no-gpg-sign", "--only", "-m", text, *from_stdin, stdin=changed)
    return commit_of(repository, "HEAD")
