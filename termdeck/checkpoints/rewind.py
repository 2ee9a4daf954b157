"""Take out of a fresh snapshot whatever was changed after a given moment.

A scan that starts when a prompt is submitted races with the agent. A file's change time, which no
program can set, tells on which side of the prompt its last change lies.
"""

import os
import stat
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from termdeck.checkpoints.changes import Change, compare
from termdeck.checkpoints.head import head_moved_at
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.relative import lineage, parent
from termdeck.checkpoints.snapshot import (
    SYMLINK,
    FileEntry,
    Manifest,
    Snapshot,
    WhyLeftOut,
    entries,
    save_snapshot,
)
from termdeck.core.dataclass import dataclass
from termdeck.workspace.git import join_records

T = TypeVar("T")


@dataclass(frozen=True)
class _Moment:
    root: Path
    at: float

    def precedes(self, path: str) -> bool:
        """Whether `path` changed after this moment. If it is gone, its folder's time counts."""
        found = (self._status(step) for step in (*lineage(path), ""))
        return next((status.st_ctime > self.at for status in found if status), True)

    def precedes_move(self, folder: str) -> bool:
        """Whether `folder` was moved after this moment, which its files' times do not show."""
        status = self._status(folder)
        return status is not None and status.st_mtime <= self.at < status.st_ctime

    def rewound(self, old: Mapping[str, T], new: Mapping[str, T]) -> dict[str, T]:
        """`new`, but as in `old` for the paths that changed after this moment."""
        late = {path for path, _ in old.items() ^ new.items() if self.precedes(path)}
        early = {path: value for path, value in new.items() if path not in late}
        return early | {path: old[path] for path in late & old.keys()}

    def _status(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(self.root / path)
        except OSError:
            return None


def rewound(objects: ObjectStore, earlier: Snapshot | None, fresh: Snapshot, at: float) -> Snapshot:
    """`fresh`, with each file that changed after `at` as it is in `earlier`, or else uncovered."""
    moment = _Moment(objects.root, at)
    manifest = replace(fresh.manifest)
    if earlier is None:
        held = entries(objects, fresh.tree, manifest, None).items()
        late = [Change(p, None, each, WhyLeftOut.LATE) for p, each in held if moment.precedes(p)]
    else:
        old = earlier.manifest
        moved = set(filter(moment.precedes_move, manifest.folders.keys() - old.folders.keys()))
        changes = compare(objects, earlier, fresh)
        late = [
            c for c in changes if moment.precedes(c.path) or moved.intersection(lineage(c.path))
        ]
        _rewind_folders(manifest, old, moment, set(changes).difference(late))
        for change in late:
            if change.path.rpartition("/")[2] == ".gitignore":
                folder = parent(change.path)
                manifest.rules = {key: x for key, x in manifest.rules.items() if key != folder}
                manifest.rules |= {folder: old.rules[folder]} if folder in old.rules else {}
    _rewind_outside_the_tree(manifest, earlier.manifest if earlier else None, moment)
    if not late and replace(manifest, folders=fresh.manifest.folders) == fresh.manifest:
        return fresh
    _rewind_notes(manifest, late)
    return save_snapshot(objects, _rewound_tree(objects, fresh, late), manifest)


def _rewind_outside_the_tree(new: Manifest, old: Manifest | None, moment: _Moment) -> None:
    copies = new.ignored or {}
    if old is None or old.ignored is None:
        new.ignored = moment.rewound({}, copies)
        late = copies.keys() - new.ignored.keys()
        new.ignored_left_out = new.ignored_left_out | dict.fromkeys(late, WhyLeftOut.LATE)
        return
    new.ignored = moment.rewound(old.ignored, copies)
    new.ignored_folders = moment.rewound(old.ignored_folders, new.ignored_folders)
    new.ignored_left_out = moment.rewound(old.ignored_left_out, new.ignored_left_out)
    new.uncovered = moment.rewound(old.uncovered, new.uncovered)
    new.stamps = moment.rewound(old.stamps, new.stamps)
    if old.head != new.head and not 0 < head_moved_at(moment.root) <= moment.at:
        new.head = old.head


def _rewind_folders(new: Manifest, old: Manifest, moment: _Moment, early: set[Change]) -> None:
    needed = {step for each in early if each.new for step in lineage(parent(each.path))}
    folders = dict(new.folders)
    for folder in (old.folders.keys() ^ new.folders.keys()) - needed:
        if any(map(moment.precedes, {folder} | set(lineage(folder)).difference(old.folders))):
            if folder in old.folders:
                folders[folder] = old.folders[folder]
            else:
                del folders[folder]
    new.folders = folders


def _rewind_notes(manifest: Manifest, late: Sequence[Change]) -> None:
    manifest.modes, manifest.uncovered = dict(manifest.modes), dict(manifest.uncovered)
    for change in late:
        manifest.modes.pop(change.path, None)
        if change.old:
            for step in lineage(change.path):
                manifest.uncovered.pop(step, None)
            mode = stat.S_IMODE(change.old.mode)
            if change.old.mode != SYMLINK and mode not in manifest.usual:
                manifest.modes[change.path] = mode
        elif change.uncovered:
            manifest.uncovered[change.path] = change.uncovered


def _rewound_tree(objects: ObjectStore, fresh: Snapshot, late: Sequence[Change]) -> str:
    removals_first = sorted(late, key=lambda change: change.old is not None)
    records = [f"{_index_entry(each.old, len(fresh.id))}\t{each.path}" for each in removals_first]
    with objects.scratch() as scratch:
        git = objects.git(work_tree=objects.root, index=scratch / "index")
        git.run("read-tree", fresh.tree)
        git.run("update-index", "-z", "--index-info", stdin=join_records(records))
        return git.line("write-tree")


def _index_entry(entry: FileEntry | None, digits: int) -> str:
    if entry is None:
        return f"0 {'0' * digits}"
    plain = "100755" if entry.mode & stat.S_IXUSR else "100644"
    return f"{'120000' if entry.mode == SYMLINK else plain} {entry.blob}"
