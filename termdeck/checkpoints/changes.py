"""What differs between two snapshots."""

from dataclasses import replace
from typing import Literal

from termdeck.checkpoints.head import HEAD_PATH
from termdeck.checkpoints.ignores import ignored_then
from termdeck.checkpoints.objects import DIFF_BYTES, ObjectStore
from termdeck.checkpoints.snapshot import FileEntry, Manifest, Snapshot, WhyLeftOut, entries
from termdeck.core.dataclass import dataclass
from termdeck.workspace.git import split_records


@dataclass(frozen=True)
class Change:
    """One file that differs. `path` is its real name: pass it through `core.text` to show it."""

    path: str
    old: FileEntry | None
    new: FileEntry | None
    uncovered: WhyLeftOut | None = None
    """Set when `old` or `new` is None for lack of a copy, although the file may have existed."""
    added: int = 0
    removed: int = 0
    ignored: bool = False
    """git ignores it, so it may hold secrets, and its text is never shown."""

    def reversed(self) -> "Change":
        return replace(self, old=self.new, new=self.old, added=self.removed, removed=self.added)

    @property
    def status(self) -> Literal["created", "deleted", "modified", "uncovered"]:
        if self.uncovered:
            return "uncovered"
        return "modified" if self.old and self.new else "created" if self.new else "deleted"


def compare(objects: ObjectStore, old: Snapshot, new: Snapshot) -> list[Change]:
    """The changed files, by path, without those that are ignored on both sides."""
    if old.id == new.id:
        return []
    changes = _content_changes(objects, old, new)
    changes |= _mode_changes(objects, old, new, changes)
    asked = old.manifest.first_copies.keys() ^ new.manifest.first_copies.keys()
    unlisted = asked - changes.keys()
    absent = unlisted - entries(objects, old.tree, old.manifest, unlisted).keys()
    changes |= {path: Change(path, None, None) for path in absent}

    unknown_before = _unknown(objects, old, [p for p, each in changes.items() if not each.old])
    unknown_after = _unknown(objects, new, [p for p, each in changes.items() if not each.new])
    for path in unknown_before.keys() | unknown_after.keys():
        change = changes[path]
        # For an ignored path that was covered later, its first copy stands in for earlier ones.
        if unknown_before.get(path) is WhyLeftOut.IGNORED and path in new.manifest.first_copies:
            del unknown_before[path]
            change = counted_change(objects, path, new.manifest.first_copies[path], change.new)
        elif unknown_after.get(path) is WhyLeftOut.IGNORED and path in old.manifest.first_copies:
            del unknown_after[path]
            change = counted_change(objects, path, change.old, old.manifest.first_copies[path])
        if reason := unknown_before.get(path) or unknown_after.get(path):
            change = replace(change, uncovered=reason, added=0, removed=0)
        changes[path] = change
    for manifest in (old.manifest, new.manifest):
        named = changes.keys() & manifest.first_copies.keys()
        for path in ignored_then(objects, replace(manifest, forced=[]), named):
            changes[path] = replace(changes[path], ignored=True)
    return [change for _, change in sorted(changes.items()) if change.old != change.new]


def compare_all(objects: ObjectStore, old: Snapshot, new: Snapshot) -> list[Change]:
    """What `compare` finds, plus ignored files, a moved HEAD, and changed files with no copy."""
    changes = {change.path: change for change in compare(objects, old, new)}
    before, after = old.manifest, new.manifest
    if before.ignored is None or after.ignored is None:
        return list(changes.values())
    paths = {path for path, _ in before.ignored.items() ^ after.ignored.items()}
    paths.update(path for path, each in changes.items() if each.uncovered is WhyLeftOut.IGNORED)
    were = before.ignored | entries(objects, old.tree, before, paths)
    are = after.ignored | entries(objects, new.tree, after, paths)
    for path in paths:
        was, now = were.get(path), are.get(path)
        reason = None if was else before.why_no_copy(path)
        reason = reason or (None if now else after.why_no_copy(path))
        changes[path] = Change(path, was, now, reason, ignored=True)
    found = {path: change for path, change in changes.items() if change.old != change.new}
    for path, why in changed_without_copy(before, after).items():
        found.setdefault(path, Change(path, None, None, why))
    if before.head and before.head != after.head:
        found[HEAD_PATH] = Change(HEAD_PATH, None, None, WhyLeftOut.RESERVED)
    return [change for _, change in sorted(found.items())]


def changed_without_copy(old: Manifest, new: Manifest) -> dict[str, WhyLeftOut]:
    """The paths that have no copy, but whose stamps show a change.

    A folder counts only if it appeared or went away, and a new build folder does not count.
    """
    changed = {}
    for path, _ in old.stamps.items() ^ new.stamps.items():
        side, other = (old, new) if path in old.stamps else (new, old)
        why = side.why_no_copy(path)
        is_on_both_sides = path in other.folders or path in other.ignored_folders
        if why and not is_on_both_sides and (side is old or why is not WhyLeftOut.BUILT):
            changed[path] = why
    return changed


def _content_changes(objects: ObjectStore, old: Snapshot, new: Snapshot) -> dict[str, Change]:
    git = objects.git(f"core.bigFileThreshold={DIFF_BYTES}")
    output = git.run("diff-tree", "-r", "-z", "--raw", "--numstat", old.tree, new.tree)
    records = split_records(output)
    count = len(records) // 3  # Two records for each file, then one more with its line counts.
    changes = {}
    for at in range(count):
        old_mode, new_mode, old_blob, new_blob, _ = records[2 * at][1:].split()
        path = records[2 * at + 1]
        before = old.manifest.entry(path, old_mode, old_blob)
        after = new.manifest.entry(path, new_mode, new_blob)
        changes[path] = Change(path, before, after, None, *_line_counts(records[2 * count + at]))
    return changes


def _line_counts(numstat: str) -> tuple[int, int]:
    added, removed, _ = numstat.split("\t", 2)
    return (0, 0) if added == "-" else (int(added), int(removed))


def blobs_to_diff(objects: ObjectStore, old: FileEntry | None, new: FileEntry | None) -> list[str]:
    """A side with no file is compared as an empty one."""
    return [entry.blob if entry else objects.write(b"") for entry in (old, new)]


def counted_change(
    objects: ObjectStore,
    path: str,
    old: FileEntry | None,
    new: FileEntry | None,
    ignored: bool = False,
) -> Change:
    if ignored:
        return Change(path, old, new, ignored=True)
    blobs = blobs_to_diff(objects, old, new)
    numstat = objects.git(f"core.bigFileThreshold={DIFF_BYTES}").line("diff", "--numstat", *blobs)
    return Change(path, old, new, None, *_line_counts(numstat or "0\t0\t"))


def _mode_changes(
    objects: ObjectStore, old: Snapshot, new: Snapshot, listed: dict[str, Change]
) -> dict[str, Change]:
    """Files that differ only in permission bits that git does not hold."""
    paths: set[str] | None = None
    if old.manifest.usual == new.manifest.usual:
        differing = old.manifest.modes.items() ^ new.manifest.modes.items()
        paths = {path for path, _ in differing if path not in listed}
    before = entries(objects, old.tree, old.manifest, paths)
    after = entries(objects, new.tree, new.manifest, paths)
    return {path: Change(path, before[path], after[path]) for path in before.keys() - listed.keys()}


def _unknown(objects: ObjectStore, snapshot: Snapshot, missing: list[str]) -> dict[str, WhyLeftOut]:
    """Those of the paths `missing` from a snapshot that may have been there all the same."""
    manifest = snapshot.manifest
    reasons = dict.fromkeys(ignored_then(objects, manifest, missing), WhyLeftOut.IGNORED)
    if manifest.uncovered:
        reasons |= {path: why for path in missing if (why := manifest.why_uncovered(path))}
    return reasons
