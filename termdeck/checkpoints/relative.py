"""Paths as snapshots hold them: strings relative to the root, which is itself ""."""

import os
from collections.abc import Container, Iterator
from pathlib import Path

from termdeck.checkpoints.errors import CheckpointError
from termdeck.core.text import one_line


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def child(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def lineage(path: str) -> Iterator[str]:
    """`path`, then each folder above it, short of the root."""
    while path:
        yield path
        path = parent(path)


def within(path: str, places: Container[str]) -> bool:
    """Whether `path` is one of `places`, or below one."""
    return "" in places or any(step in places for step in lineage(path))


def is_misspelled(root: str | Path, path: str) -> bool:
    """Whether `path` is found only because the file system disregards case, as macOS's does."""
    folder, name = os.path.split(os.path.join(root, path))
    other = os.path.join(folder, name.swapcase())
    return name != name.swapcase() and os.path.lexists(other) and name not in os.listdir(folder)


def relative_to(root: Path, given: str | Path) -> str:
    """A caller's path, absolute or relative to `root`. Its last part may be a symlink."""
    if "\0" in str(given):
        raise CheckpointError("a file name cannot hold a NUL character")
    path = Path(os.path.normpath(root / given))
    if not path.is_relative_to(root):
        path = Path(os.path.realpath(path.parent), path.name)
    if not path.is_relative_to(root):
        raise CheckpointError(one_line(f"{given} is outside the workspace {root}", 400))
    return "/".join(path.relative_to(root).parts)
