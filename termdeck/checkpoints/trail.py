"""Note each scan that happens during a turn, so that its changes can be told apart in time."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from termdeck.checkpoints.changes import Change, compare_all
from termdeck.checkpoints.claims import TICK_SECONDS, Occasion
from termdeck.checkpoints.head import HEAD_PATH, head_moved_at
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.relative import lineage, parent
from termdeck.checkpoints.snapshot import Snapshot, load_snapshot
from termdeck.core.checkpoint import Mark, Trail

_MOST_MARKS = 100


def marked(objects: ObjectStore, trail: Trail, start: str, now: Snapshot, at: float) -> Trail:
    """`trail`, after a scan that began at `at`. `start` is the snapshot from before the turn."""
    last = trail.marks[-1].snapshot if trail.marks else start
    if last == now.id:
        return replace(trail, scanned_at=at)
    if len(trail.marks) >= _MOST_MARKS:
        return trail
    changes = compare_all(objects, load_snapshot(objects, last), now)
    times = {each.path: _last_write(objects.root, each.path, trail.scanned_at) for each in changes}
    mark = Mark(now.id, trail.scanned_at, at, times)
    return replace(trail, marks=(*trail.marks, mark), scanned_at=at)


def stages(
    objects: ObjectStore, trail: Trail, before: Snapshot, after: Snapshot, whole: list[Change]
) -> Iterator[tuple[Change, Occasion]]:
    """What changed from each scan to the next, and when. `whole` is from `before` to `after`."""
    marks = [mark for mark in trail.marks if mark.at <= trail.own.ended]
    late = trail.marks[len(marks) :]
    last, since = before, late[0].since if late else trail.scanned_at
    for mark in marks:
        now = load_snapshot(objects, mark.snapshot)
        for change in compare_all(objects, last, now):
            written = mark.written[change.path]
            yield change, Occasion(change.path, (mark.since, written[1]), written)
        last = now
    for change in compare_all(objects, last, after) if marks else whole:
        written = _last_write(objects.root, change.path, since)
        yield change, Occasion(change.path, (min(since, written[0]), written[1]), written)


def _last_write(root: Path, path: str, since: float) -> tuple[float, float]:
    """The earliest and latest time at which `path`, changed after `since`, was last written."""
    own = head_moved_at(root) if path == HEAD_PATH else _changed_at(root, path)
    if own >= since - TICK_SECONDS:
        return own, own
    # It is gone, or came with a folder that was moved. Either shows in a folder above it.
    above = (_changed_at(root, folder) for folder in (*lineage(parent(path)), ""))
    return since, next((time for time in above if time >= since - TICK_SECONDS), since)


def _changed_at(root: Path, path: str) -> float:
    with suppress(OSError):
        return os.lstat(root / path).st_ctime
    return 0
