"""What a worktree holds that git does not look at, and so no commit keeps. Every call blocks."""

import filecmp
import os
from collections.abc import Iterator
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.workspace.git import Git
from termdeck.workspace.pacing import paced_records

_CACHE_SIGNATURE = b"Signature: 8a477f597d28d172789f06886806bc55"
_MADE_FROM = {
    "node_modules": ("package.json",),
    ".next": ("package.json",),
    ".tox": ("tox.ini", "tox.toml", "pyproject.toml", "setup.cfg"),
}
_IN_A_VIRTUAL_ENVIRONMENT = frozenset(
    {"pyvenv.cfg", "bin", "lib", "lib64", "include", "share", "etc", "man", ".gitignore"}
    | {"CACHEDIR.TAG", ".lock"}
)


@dataclass(frozen=True)
class Leftovers:
    own: list[str]
    """Files and folders that may be someone's work."""
    built: list[str]
    """Folders that a tool can surely make again. A name such as `build` does not show that."""


def leftovers_in(worktree: Path, main: Path) -> Leftovers:
    """A file that is the same in the checkout `main` is left out, since it would not be lost."""
    found = Leftovers([], [])
    for name in _unseen(worktree):
        if _is_built(worktree / name):
            found.built.append(name)
        elif not _is_copy(worktree / name, main / name):
            found.own.append(name)
    return found


def _unseen(checkout: Path, nested: bool = False) -> Iterator[str]:
    git = Git(checkout, low_priority=True, nested=nested)
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
    for record in paced_records(git.run("status", *options)):
        if record.startswith("!! "):
            yield record[3:].removesuffix("/")
    for record in paced_records(git.run("ls-files", "-z", "-v", "--stage")):
        name = record.partition("\t")[2]
        if record[2:].startswith("160000 "):
            if (checkout / name / ".git").exists():
                yield from (f"{name}/{inner}" for inner in _unseen(checkout / name, True))
            else:  # git never looks into the folder of a submodule that is not checked out.
                yield from (f"{name}/{inner.name}" for inner in (checkout / name).glob("*"))
        # Marked skip-worktree or assume-unchanged, so that its edits show in no status.
        elif (record[0] == "S" or record[0].islower()) and os.path.lexists(checkout / name):
            yield name


def _is_built(path: Path) -> bool:
    if path.is_symlink() or not path.is_dir():
        return False
    try:
        names = set(os.listdir(path))
        if "pyvenv.cfg" in names:
            return names <= _IN_A_VIRTUAL_ENVIRONMENT
        if path.name == "__pycache__":
            return all(name.endswith(".pyc") for name in names)
        if (path / "CACHEDIR.TAG").is_file():
            return (path / "CACHEDIR.TAG").read_bytes().startswith(_CACHE_SIGNATURE)
    except OSError:
        return False
    return any(path.with_name(source).is_file() for source in _MADE_FROM.get(path.name, ()))


def _is_copy(path: Path, original: Path) -> bool:
    try:
        if path.is_symlink():
            return path.readlink() == original.readlink()
        if original.is_symlink():
            return False  # It may lead to this very file.
        if path.is_dir():
            return all(_is_copy(inner, original / inner.name) for inner in path.iterdir())
        return filecmp.cmp(path, original, shallow=False)
    except OSError:
        return False
