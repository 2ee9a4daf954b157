"""What a revert does to the workspace, as plain data."""

from typing import NamedTuple

from termdeck.checkpoints.snapshot import FileEntry
from termdeck.core.dataclass import dataclass


class FileStep(NamedTuple):
    path: str
    old: FileEntry | None
    new: FileEntry | None


class FolderStep(NamedTuple):
    """A folder's permissions before and after; None where there is no folder."""

    path: str
    old: int | None
    new: int | None


@dataclass(frozen=True)
class RevertSteps:
    files: tuple[FileStep, ...]
    folders: tuple[FolderStep, ...]
    """Parents come before their children."""

    def __bool__(self) -> bool:
        return bool(self.files or self.folders)
