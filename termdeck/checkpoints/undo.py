"""Undo one turn and keep what came after it, by a three-way merge."""

from termdeck.checkpoints.changes import Change, compare
from termdeck.checkpoints.errors import UndoConflict
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.plan import WantedChanges
from termdeck.checkpoints.snapshot import SYMLINK, FileEntry, Snapshot

_CONFLICTS_OR_BINARY = range(256)


def carry_forward(
    objects: ObjectStore, undoing: WantedChanges, after: Snapshot, present: Snapshot
) -> WantedChanges:
    """Rebase the changes that undo a turn, from the end of that turn onto the present files."""
    later = {change.path: change for change in compare(objects, after, present)}
    changes, conflicts = [], []
    for change in undoing.changes:
        since = later.get(change.path)
        if since is None:
            changes.append(change)
        elif reason := change.uncovered or since.uncovered:
            changes.append(Change(change.path, since.new or since.old, None, reason))
        elif since.new == change.new:
            continue
        elif merged := _merge(objects, change.old, since.new, change.new):
            if merged != since.new:
                changes.append(Change(change.path, since.new, merged))
        else:
            conflicts.append(change.path)
    if conflicts:
        raise UndoConflict(conflicts)
    untouched = {
        path: mode
        for path, mode in undoing.folders.items()
        if present.manifest.folders.get(path) == after.manifest.folders.get(path)
    }
    return WantedChanges(changes, untouched, undoing.target)


def _merge(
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
