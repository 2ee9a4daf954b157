"""Read the fingerprints of a folder. It blocks, and changes nothing."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.workspace.commits import commit_of
from termdeck.workspace.git import Git, GitError, GitMissing
from termdeck.workspace.repository.status import git_folder, is_stranded
from termdeck.workspace.root import workspace_root

_ADDRESS = re.compile(r"(?:\w[\w+]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/@]*@)?([^/:]+):)(.*)")


@dataclass(frozen=True)
class Fingerprints:
    workspace: str
    checkout: str
    """The main checkout, of which `workspace` may be a worktree."""
    roots: tuple[str, ...] = ()
    remote: str = ""
    tip: str = ""
    is_stranded: bool = False
    """A worktree whose repository has moved or gone, so that `checkout` is only itself."""


def fingerprints_of(folder: Path) -> Fingerprints:
    """Without git, or a repository that it can read, the only fingerprint is the path."""
    root = _workspace(folder)
    if os.path.lexists(root / ".git"):
        with suppress(GitError, GitMissing):
            tip = commit_of(root, "HEAD")
            return Fingerprints(str(root), _checkout(root), _roots(root, tip), remote_of(root), tip)
    return Fingerprints(str(root), str(root), is_stranded=is_stranded(root))


def main_checkout(folder: Path) -> Path:
    """The main checkout of `folder`. It is quicker than all the fingerprints: it reads no log."""
    root = _workspace(folder)
    with suppress(GitError, GitMissing):
        return Path(_checkout(root))
    return root


def _workspace(folder: Path) -> Path:
    try:
        return workspace_root(folder)
    except GitMissing:
        folder = Path(os.path.realpath(folder))
        return next((up for up in (folder, *folder.parents) if (up / ".git").exists()), folder)


def _checkout(root: Path) -> str:
    if not (root / ".git").is_file():
        return str(root)
    shared = Path(os.path.realpath(root / Git(root).line("rev-parse", "--git-common-dir")))
    if shared == Path(os.path.realpath(git_folder(root))):
        return str(root)  # A submodule, or a checkout whose repository is kept elsewhere.
    return str(shared.parent if shared.name == ".git" else shared)


def _roots(root: Path, tip: str) -> tuple[str, ...]:
    """The first commits. A shallow clone has none: its oldest is only where it was cut."""
    git = Git(root, low_priority=True)
    if not tip or git.line("rev-parse", "--is-shallow-repository") == "true":
        return ()
    return tuple(git.line("rev-list", "--max-parents=0", "--first-parent", tip, "--").split())


def remote_of(checkout: Path) -> str:
    """The address of `origin`, or else of the first remote, without scheme, user or password."""
    if not os.path.lexists(checkout / ".git"):
        return ""
    with suppress(GitError, GitMissing):
        found = Git(checkout).line("config", "-z", "--get-regexp", r"^remote\..*\.url$")
        urls = dict(entry.partition("\n")[::2] for entry in found.split("\0")[:-1])
        url = urls.get("remote.origin.url") or next(iter(urls.values()))
        if not url.startswith("file://") and (match := _ADDRESS.fullmatch(url)):
            return f"{match[1] or match[2]}/{match[3].strip('/').removesuffix('.git')}".lower()
        return os.path.realpath(checkout / url.removeprefix("file://")).removesuffix("/.git")
    return ""


def has_any(checkout: str, commits: Iterable[str]) -> bool:
    with suppress(GitError, GitMissing):
        return any(commit_of(Path(checkout), commit) for commit in commits)
    return False
