"""The record of a revert in progress, from which it is taken back if it stops halfway."""

import json
from enum import StrEnum
from pathlib import Path

from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.snapshot import FileEntry
from termdeck.checkpoints.steps import FileStep, FolderStep, RevertSteps
from termdeck.core.dataclass import dataclass
from termdeck.core.files import replace_file


class RevertPhase(StrEnum):
    OLD = "old"
    """The workspace is as it was, but for the staging folder."""
    MOVING = "moving"
    NEW = "new"
    """The revert is made, and only the staging folder is left to remove."""


def journal_file(objects: ObjectStore) -> Path:
    return objects.folder / "journal.json"


@dataclass
class RevertJournal:
    objects: ObjectStore
    staging: str
    """A folder in the workspace's root that holds the files on their way in and out."""
    steps: RevertSteps
    phase: RevertPhase = RevertPhase.OLD

    @classmethod
    def load(cls, objects: ObjectStore) -> "RevertJournal | None":
        try:
            fields = json.loads(journal_file(objects).read_bytes())
        except FileNotFoundError:
            return None
        files = tuple(
            FileStep(path, old and FileEntry(*old), new and FileEntry(*new))
            for path, old, new in fields["files"]
        )
        folders = tuple(FolderStep(*step) for step in fields["folders"])
        return cls(
            objects, fields["staging"], RevertSteps(files, folders), RevertPhase(fields["phase"])
        )

    def enter(self, phase: RevertPhase) -> None:
        fields = vars(self.steps) | {"staging": self.staging, "phase": phase}
        replace_file(journal_file(self.objects), json.dumps(fields).encode(), durable=True)
        self.phase = phase

    def close(self) -> None:
        journal_file(self.objects).unlink()
