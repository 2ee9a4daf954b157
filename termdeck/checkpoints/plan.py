"""Turn the changes that a revert wants into the steps that are safe in the workspace as it is."""

import os
import stat
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from termdeck.checkpoints.changes import Change
from termdeck.checkpoints.ignores import ignored_then
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.relative import child, is_misspelled, lineage, parent, within
from termdeck.checkpoints.snapshot import Manifest, WhyLeftOut
from termdeck.checkpoints.steps import FileStep, FolderStep, RevertSteps
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class WantedChanges:
    """What a revert would do if nothing were in its way."""

    changes: list[Change]
    folders: dict[str, int | None]
    """The permissions to give each folder that differs; None to remove it once it is empty."""
    target: Manifest

    def only(self, chosen: Collection[str]) -> "WantedChanges":
        """Only the changes at or below `chosen`, and those that make way for their folders."""
        inside = [change for change in self.changes if within(change.path, chosen)]
        needed = {step for change in inside if change.new for step in lineage(parent(change.path))}
        needed.difference_update(change.path for change in inside)
        inside += [change for change in self.changes if change.path in needed]
        folders = {path: mode for path, mode in self.folders.items() if within(path, chosen)}
        return WantedChanges(sorted(inside, key=lambda change: change.path), folders, self.target)

    def exactly(self, paths: Collection[str]) -> "WantedChanges":
        """Only the changes to `paths` themselves, and not to what is inside a folder among them."""
        changes = [change for change in self.changes if change.path in paths]
        folders = {path: mode for path, mode in self.folders.items() if path in paths}
        return WantedChanges(changes, folders, self.target)

    def without(self, paths: Collection[str]) -> "WantedChanges":
        """Without the changes to `paths`. Only the folders of the other files still come and go."""
        changes = [change for change in self.changes if change.path not in paths]
        above = {step for change in changes for step in lineage(change.path)}
        folders = {path: mode for path, mode in self.folders.items() if path in above or not paths}
        return WantedChanges(changes, folders, self.target)


@dataclass(frozen=True)
class RevertPlan:
    changes: tuple[Change, ...]
    folders: tuple[FolderStep, ...]
    left_alone: Mapping[str, WhyLeftOut]

    @property
    def steps(self) -> RevertSteps:
        files = tuple(FileStep(each.path, each.old, each.new) for each in self.changes)
        return RevertSteps(files, self.folders)


def folder_changes(objects: ObjectStore, old: Manifest, new: Manifest) -> dict[str, int | None]:
    gone = [f"{path}/" for path in old.folders.keys() - new.folders.keys()]
    unknown = ignored_then(objects, new, gone)
    removed = [path[:-1] for path in gone if path not in unknown]
    removals: dict[str, int | None] = {
        path: None for path in removed if not new.why_uncovered(path)
    }
    return removals | dict(new.folders.items() - old.folders.items())


def all_folder_changes(objects: ObjectStore, old: Manifest, new: Manifest) -> dict[str, int | None]:
    """Like `folder_changes`, with ignored folders too. A folder that has no copy is left out."""
    changes = folder_changes(objects, old, new)
    if old.ignored is None or new.ignored is None:
        return changes
    were, are = old.all_folders, new.all_folders
    changes |= dict.fromkeys(were.keys() - are.keys()) | dict(are.items() - were.items())
    return {path: mode for path, mode in changes.items() if not new.why_no_copy(path)}


def make_plan(root: Path, present: Manifest, wanted: WantedChanges) -> RevertPlan:
    return _Planner(root, present, wanted).plan()


class _Planner:
    def __init__(self, root: Path, present: Manifest, wanted: WantedChanges) -> None:
        self._root = root
        self._present = present
        self._wanted = wanted
        self._target_folders = wanted.target.all_folders
        self._modes: dict[str, int | None] = {"": stat.S_IFDIR}
        self._deleted = {
            each.path for each in wanted.changes if not each.new and not each.uncovered
        }
        self._folders: dict[str, FolderStep] = {}

    def plan(self) -> RevertPlan:
        for path in sorted(self._wanted.folders, reverse=True):
            if self._wanted.folders[path] is None:
                self._remove_if_emptied(path)
        changes, left_alone = [], {}
        for change in self._wanted.changes:
            if reason := self._obstacle(change):
                left_alone[change.path] = reason
            else:
                changes.append(replace(change, uncovered=None))
                self._create(lineage(parent(change.path)) if change.new else ())
        for path, mode in self._wanted.folders.items():
            if mode is not None:
                self._restore_folder(path, mode)
        return RevertPlan(tuple(changes), tuple(sorted(self._folders.values())), left_alone)

    def _mode(self, path: str) -> int | None:
        """What is at `path` now, never looking through a symlink."""
        if path not in self._modes:
            try:
                inside = self._is_folder(parent(path)) and not is_misspelled(self._root, path)
                self._modes[path] = os.lstat(self._root / path).st_mode if inside else None
            except FileNotFoundError:
                self._modes[path] = None
            except OSError:
                self._modes[path] = 0  # Something may be there.
        return self._modes[path]

    def _is_folder(self, path: str) -> bool:
        return stat.S_ISDIR(self._mode(path) or 0)

    def _is_vacated(self, path: str) -> bool:
        removed = path in self._folders and self._folders[path].new is None
        return removed or path in self._deleted or self._mode(path) is None

    def _can_be_folder(self, path: str) -> bool:
        return not self._present.why_uncovered(path) and all(
            self._mode(child(step, ".git")) is None
            if self._is_folder(step)
            else self._is_vacated(step)
            for step in lineage(path)
        )

    def _obstacle(self, change: Change) -> WhyLeftOut | None:
        if change.old or not change.new:
            return change.uncovered
        if reason := self._present.why_uncovered(change.path):
            return reason
        if self._is_vacated(change.path) and self._can_be_folder(parent(change.path)):
            return None
        return change.uncovered or WhyLeftOut.BLOCKED

    def _remove_if_emptied(self, folder: str) -> None:
        if not self._is_folder(folder):
            return
        try:
            names = os.listdir(self._root / folder)
        except OSError:
            return
        if all(self._is_vacated(child(folder, name)) for name in names):
            self._folders[folder] = FolderStep(folder, stat.S_IMODE(self._mode(folder) or 0), None)

    def _create(self, folders: Iterable[str]) -> None:
        for folder in folders:
            if not self._is_folder(folder):
                mode = self._target_folders.get(folder, 0o755)
                self._folders[folder] = FolderStep(folder, None, mode)
            elif folder in self._folders and self._folders[folder].new is None:
                del self._folders[folder]

    def _restore_folder(self, folder: str, mode: int) -> None:
        if self._can_be_folder(folder):
            self._create(lineage(folder))
            now = stat.S_IMODE(self._mode(folder) or 0)
            known = folder in self._present.folders or folder in self._present.ignored_folders
            if known and now != mode:
                self._folders[folder] = FolderStep(folder, now, mode)
