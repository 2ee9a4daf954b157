"""Undo one turn and keep what came after it, by a three-way merge."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from termdeck.checkpoints.changes import Change, compare_all
from termdeck.checkpoints.errors import UndoConflict
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.plan import WantedChanges
from termdeck.checkpoints.snapshot import SYMLINK, FileEntry, Snapshot, WhyLeftOut

_CONFLICTS_OR_BINARY = range(256)
_JOURNAL = re.compile(r"-(wal|journal)\Z")


def database_of(path: str) -> str:
    """SQLite keeps part of a database in a file beside it. With one of another time, it breaks."""
    return _JOURNAL.sub("", path)


def carry_forward(
    objects: ObjectStore,
    undoing: WantedChanges,
    after: Snapshot,
    present: Snapshot,
    optional: Collection[str],
) -> WantedChanges:
    """Rebase the changes that undo a turn, from the end of that turn onto the present files.

    A conflict in an `optional` file leaves that file alone. So does one in an ignored file, since
    running programs write to those all the time.
    """
    later = {change.path: change for change in compare_all(objects, after, present)}
    changes, conflicts = [], []
    for change in undoing.changes:
        since = later.get(change.path)
        if since is None:
            changes.append(change)
        elif reason := change.uncovered or since.uncovered:
            changes.append(Change(change.path, since.new or since.old, None, reason))
        elif since.new == change.new:
            continue
        elif merged := merged_entry(objects, change.old, since.new, change.new):
            if merged != since.new:
                ignored = change.ignored or since.ignored
                changes.append(Change(change.path, since.new, merged, ignored=ignored))
        elif change.ignored or change.path in optional:
            changes.append(_left(change, WhyLeftOut.CHANGED_SINCE))
        else:
            conflicts.append(change.path)
    if conflicts:
        raise UndoConflict(conflicts)
    now, then = present.manifest.all_folders, after.manifest.all_folders
    untouched = {
        path: mode for path, mode in undoing.folders.items() if now.get(path) == then.get(path)
    }
    newer = later.keys() - {change.path for change in undoing.changes}
    return WantedChanges(keeping_databases_whole(changes, newer), untouched, undoing.target)


def keeping_databases_whole(changes: list[Change], staying: Iterable[str]) -> list[Change]:
    """Leave all the files of a database alone if one of them is `staying`, or cannot go back."""
    stuck = {database_of(path): WhyLeftOut.CHANGED_SINCE for path in staying}
    stuck |= {database_of(each.path): each.uncovered for each in changes if each.uncovered}
    return [
        _left(each, why)
        if not each.uncovered and (why := stuck.get(database_of(each.path)))
        else each
        for each in changes
    ]


def _left(change: Change, why: WhyLeftOut) -> Change:
    return replace(change, new=None, uncovered=why)


def merged_entry(
    objects: ObjectStore,
    base: FileEntry | None,
    present: FileEntry | None,
    wanted: FileEntry | None,
) -> FileEntry | None:
    if not (base and present and wanted) or SYMLINK in (base.mode, present.mode, wanted.mode):
        return None
    undone_bits = base.mode ^ wanted.mode
    mode = (present.mode & ~undone_bits) | (wanted.mode & undone_bits)
    if wanted.blob in (base.blob, present.blob):
        return FileEntry(mode, present.blob)
    if present.blob == base.blob:
        return FileEntry(mode, wanted.blob)
    with objects.scratch() as scratch:
        files = [scratch / name for name in ("present", "base", "wanted")]
        contents = objects.read_each([present.blob, base.blob, wanted.blob])
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content)
        with objects.git().start("merge-file", "--stdout", *map(str, files)) as merging:
            merged = merging.output(accept=_CONFLICTS_OR_BINARY)
    return None if merging.process.returncode else FileEntry(mode, objects.write(merged))
