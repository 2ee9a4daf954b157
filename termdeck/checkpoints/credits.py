"""Who made each change that happened during a turn, as it is stored with the turn's checkpoint."""

import json
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from termdeck.checkpoints.changes import Change, counted_change
from termdeck.checkpoints.head import HEAD_PATH
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.snapshot import FileEntry, Snapshot
from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.store.checkpoints import CheckpointRecords


class Author(StrEnum):
    TURN = "turn"
    OTHER = "other"
    """Another session, or the user."""
    UNCLEAR = "unclear"


class Credit(NamedTuple):
    """`Credit(Author.TURN)` alone is for an edit that no snapshot shows."""

    author: Author
    others: tuple[str, ...] = ()
    """The other sessions that changed it, or may have."""
    part: tuple[FileEntry | None, FileEntry | None] | None = None
    """If others changed the file too, this holds it without the turn's part, and as it ended."""


def dump_credits(credits: Mapping[str, Credit]) -> str:
    return json.dumps(credits)


def parse_credits(stored: str) -> dict[str, Credit]:
    credits = {}
    for path, (author, others, part) in json.loads(stored).items():
        old, new = (entry and FileEntry(*entry) for entry in part or (None, None))
        credits[path] = Credit(Author(author), tuple(others), part and (old, new))
    return credits


def credits_of(records: CheckpointRecords, turn: Checkpoint) -> dict[str, Credit]:
    """A path with no credit is the turn's alone."""
    if stored := records.credits(number=turn.number):
        return parse_credits(stored[0])
    return _from_overlaps(records, turn) if turn.shared else {}


def _from_overlaps(records: CheckpointRecords, turn: Checkpoint) -> dict[str, Credit]:
    """Version 0.1.0 stored no credits. There, what an overlapping turn also lists is unclear."""
    times = {each.number: each.created_at for each in records.checkpoints()}
    began, paths = times.get(turn.base or 0, 0), set(records.changed_paths(turn.number))
    credits: dict[str, Credit] = {}
    for other in records.checkpoints(kind=CheckpointKind.AFTER_TURN, shared=True):
        overlaps = other.created_at > began and times.get(other.base or 0, 0) < turn.created_at
        if overlaps and other.session != turn.session:
            both = paths.intersection(records.changed_paths(other.number))
            credits |= dict.fromkeys(both, Credit(Author.UNCLEAR, (other.session,)))
    return credits


def own_changes(
    objects: ObjectStore, whole: Iterable[Change], credits: Mapping[str, Credit], before: Snapshot
) -> list[Change]:
    """The turn's part of the changes to files, with those that are unclear."""
    changes = {change.path: change for change in whole if change.path != HEAD_PATH}
    for path, credit in credits.items():
        change = changes.pop(path, None)
        if credit.part and credit.part[0] != credit.part[1]:
            # A file that is in neither snapshot may have been an ignored one.
            is_ignored = change.ignored if change else before.manifest.has_ignore_rules
            changes[path] = counted_change(objects, path, *credit.part, ignored=is_ignored)
        elif change and not credit.part and credit.author is not Author.OTHER:
            changes[path] = change
        elif credit == Credit(Author.TURN):
            changes[path] = Change(path, None, None, before.manifest.why_no_copy(path))
    return [change for _, change in sorted(changes.items())]
