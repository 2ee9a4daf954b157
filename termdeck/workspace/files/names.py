"""File names: keep them inside the workspace, and show them on one line."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.text import visible


def shown(path: str | Path) -> str:
    return visible(str(path).replace("\n", "␊").replace("\t", "␉"))


def relative(root: Path, given: str | Path) -> str:
    """`given` relative to the root, with symlinks resolved in all but its last part."""
    if "\0" in str(given):
        raise TermdeckError("a file name cannot hold a NUL character")
    path = root / given
    if path.name == "..":
        path = Path(os.path.realpath(path))
    else:
        path = Path(os.path.realpath(path.parent), path.name)
    if not path.is_relative_to(root):
        raise TermdeckError(f"{shown(given)} is outside the workspace {shown(root)}")
    return str(path.relative_to(root))


def changeable(root: Path, given: str | Path) -> Path:
    name = relative(root, given)
    if name == ".":
        raise TermdeckError("that is the workspace itself; name something in it")
    if ".git" in name.lower().split("/"):
        raise TermdeckError(f"{shown(name)} belongs to git; change it with git's own commands")
    return root / name


@contextmanager
def explained(verb: str, path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TermdeckError(f"cannot {verb} {shown(path)}: {error.strerror or error}") from error
