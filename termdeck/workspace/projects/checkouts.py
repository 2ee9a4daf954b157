"""Find this machine's checkout of a project that another machine has. Every call blocks."""

import hashlib
import os
import re
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.project import CheckoutPrints
from termdeck.core.text import listed
from termdeck.store.database import Database
from termdeck.store.projects import load_projects
from termdeck.workspace.commits import commit_of
from termdeck.workspace.git import Git, GitError, GitMissing
from termdeck.workspace.projects.fingerprints import fingerprints_of, has_any, remote_of
from termdeck.workspace.projects.registry import register_project

_COMMIT = re.compile(r"[0-9a-f]{12,64}")
_RECENT_COMMITS = 100
_SHORT_ID = 12
_SEARCH_SECONDS = 2.5
_SEARCH_DEPTH = 4
_NOT_SEARCHED = ("node_modules", "venv", "site-packages", "Library", "snap")
_CURE = "name the folder there with --cwd"


class NoCheckout(TermdeckError):
    pass


def prints_of(folder: Path) -> CheckoutPrints:
    """Empty outside a repository."""
    with suppress(TermdeckError):
        prints = fingerprints_of(folder)
        recent = ("rev-list", "--first-parent", f"-{_RECENT_COMMITS}", prints.tip, "--")
        commits = Git(Path(prints.workspace)).line(*recent).split() if prints.tip else []
        if commits or prints.remote:
            return CheckoutPrints(
                _address(prints.remote),
                _digest(os.path.basename(prints.checkout)),
                prints.roots,
                tuple(commit[:_SHORT_ID] for commit in commits),
                os.path.relpath(os.path.realpath(folder), prints.workspace),
            )
    return CheckoutPrints()


def matching_checkout(database: Database, wanted: CheckoutPrints, home: Path) -> Path:
    """Among the projects that are known, or else among the repositories under `home`."""
    if not (wanted.address or wanted.commits):
        raise NoCheckout(f"your folder is in no repository, so none matches it; {_CURE}")
    known = [
        Path(folder)
        for project in load_projects(database)
        for folder in project.workspaces
        if (os.path.exists if folder == project.folder else os.path.isdir)(f"{folder}/.git")
    ]
    found = _matching(known, wanted)
    if not found and len(found := _matching(_repositories(home), wanted)) == 1:
        register_project(database, found[0])  # So that it need not be searched for again.
    if len(found) > 1:
        raise TermdeckError(f"several checkouts match, {listed([*map(str, found)])}; {_CURE}")
    if not found:
        raise NoCheckout(f"no checkout of your project was found; {_CURE}, or clone it there")
    return found[0]


def _matching(checkouts: Iterable[Path], wanted: CheckoutPrints) -> list[Path]:
    found = []
    for checkout in checkouts:
        with suppress(GitError, GitMissing):
            found += [checkout] if _is_same(checkout, wanted) else []
    return sorted(set(found))


def _is_same(checkout: Path, wanted: CheckoutPrints) -> bool:
    """A shared first commit is not enough, since all copies of a template share that too."""
    address = _address(remote_of(checkout))
    if address and address == wanted.address:
        return True
    oldest = [one for one in wanted.roots or wanted.commits[-1:] if _COMMIT.fullmatch(one)]
    if not has_any(str(checkout), oldest):
        return False
    if _digest(checkout.name) == wanted.name:
        return True
    if address and wanted.address:
        return False
    is_behind = commit_of(checkout, "HEAD")[:_SHORT_ID] in wanted.commits
    return is_behind or has_any(str(checkout), filter(_COMMIT.fullmatch, wanted.commits[:1]))


def _repositories(home: Path) -> Iterator[Path]:
    """The nearest first, for as long as there is time."""
    waiting, deadline = deque([(home, 0)]), time.monotonic() + _SEARCH_SECONDS
    while waiting and time.monotonic() < deadline:
        folder, depth = waiting.popleft()
        with suppress(OSError), os.scandir(folder) as entries:
            names = [one.name for one in entries if one.is_dir(follow_symlinks=False)]
            if depth and ".git" in names:
                yield folder
            elif depth < _SEARCH_DEPTH:
                inside = (one for one in names if one[0] != "." and one not in _NOT_SEARCHED)
                waiting.extend((folder / name, depth + 1) for name in inside)


def _address(remote: str) -> str:
    """A remote that is a path says nothing to another machine."""
    return _digest(remote) if remote and not remote.startswith("/") else ""


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]
