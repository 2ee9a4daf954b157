"""The entries of one folder, and every file that is not ignored."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from termdeck.workspace.files.names import explained
from termdeck.workspace.files.search import ripgrep
from termdeck.workspace.git import Git, GitError, GitMissing
from termdeck.workspace.pacing import paced, paced_records


class FolderItem(NamedTuple):
    path: str
    is_folder: bool
    link: str = ""
    """Where it points, if it is a symlink. The tree does not go through those."""


def entries(root: Path, folder: str) -> list[FolderItem]:
    """Folders first. `folder` is "" for the root."""
    with explained("read", root / folder), os.scandir(root / folder) as listed:
        found = [
            FolderItem(
                os.path.join(folder, one.name),
                one.is_dir(follow_symlinks=False),
                os.readlink(one) if one.is_symlink() else "",
            )
            for one in paced(listed)
            if one.name != ".git"
        ]
    return sorted(found, key=lambda entry: (not entry.is_folder, entry.path.casefold()))


def all_files(root: Path) -> list[str]:
    if shutil.which("rg"):
        with ripgrep(root, "--files") as process:
            return list(paced_records(process.communicate()[0]))
    with suppress(GitError, GitMissing):
        return _listed(Git(root, low_priority=True))
    # git reads a plain folder's ignore files too, if it is lent an empty repository.
    with suppress(GitError, GitMissing, OSError), tempfile.TemporaryDirectory() as empty:
        git = Git(root, {"GIT_DIR": empty, "GIT_WORK_TREE": "."}, low_priority=True)
        Git(Path(empty)).run("init", "-q", "--bare", "--template=")
        return [name for found in _listed(git) for name in _unfolded(root, found)]
    return _walked(root)


def _listed(git: Git) -> list[str]:
    listed = git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return list(dict.fromkeys(paced_records(listed)))


def _unfolded(root: Path, name: str) -> list[str]:
    """git names a repository inside the folder, and does not enter it."""
    return [name + one for one in all_files(root / name)] if name.endswith("/") else [name]


def _walked(root: Path) -> list[str]:
    found: list[str] = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        found += (os.path.relpath(os.path.join(folder, name), root) for name in paced(names))
    return found
