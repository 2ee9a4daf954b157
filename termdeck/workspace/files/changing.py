"""Create and move files, never over one that exists."""

import os
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.workspace.files.names import changeable, explained, relative, shown


def vacant(root: Path, given: str | Path) -> Path:
    """The path for a new file, which must not exist yet. Its folder is created."""
    path = changeable(root, given)
    if os.path.lexists(path):
        raise TermdeckError(f"{shown(path.relative_to(root))} exists; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def existing(root: Path, given: str | Path) -> Path:
    path = changeable(root, given)
    if not os.path.lexists(path):
        raise TermdeckError(f"there is no {shown(path.relative_to(root))} in {shown(root)}")
    return path


def create(root: Path, given: str | Path, folder: bool) -> str:
    with explained("create", given):
        path = vacant(root, given)
        path.mkdir() if folder else path.touch(exist_ok=False)
    return str(path.relative_to(root))


def move(root: Path, given: str | Path, to: str | Path) -> str:
    """Rename it to `to`, or move it into `to` if that is a folder."""
    with explained("move", given):
        source, place = existing(root, given), root / relative(root, to)
        if place.is_relative_to(source) and place != source:
            raise TermdeckError(f"cannot move {shown(source.name)} into itself")
        target = vacant(root, place / source.name if place.is_dir() and place != source else place)
        source.rename(target)
    return str(target.relative_to(root))
