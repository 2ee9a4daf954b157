"""Take a snapshot. git finds and copies what has changed, and Python looks only at that."""

import os
import secrets
import shutil
import stat
import time
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace

from termdeck.checkpoints.errors import WorkspaceSkipped
from termdeck.checkpoints.folders import (
    SETTLING_NS,
    FolderWalk,
    KnownFolders,
    ScanBudget,
    too_many_files,
)
from termdeck.checkpoints.ignored_files import IgnoredFiles, IgnoredScan
from termdeck.checkpoints.ignores import GitIgnoreState
from termdeck.checkpoints.index import (
    GitIndexEntry,
    ScanCache,
    list_indexed,
    parse_changed,
    update_index,
)
from termdeck.checkpoints.limits import CheckpointLimits, size_text
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.relative import is_misspelled, lineage, parent, within
from termdeck.checkpoints.snapshot import Snapshot, WhyLeftOut, entries, save_snapshot
from termdeck.core.dataclass import dataclass
from termdeck.core.files import replace_file
from termdeck.workspace.git import GitError, split_records

_ATTEMPTS = 4


@dataclass(frozen=True)
class ScanRequest:
    objects: ObjectStore
    limits: CheckpointLimits
    own: frozenset[str]
    """termdeck's folders, where they are inside the workspace."""
    cover: frozenset[str]


def scan(request: ScanRequest, budget: float) -> Snapshot:
    """Raises OverBudget, with nothing changed, rather than handle more than `budget` entries."""
    cache = ScanCache.load(request.objects)
    if not (request.objects.folder / cache.index).is_file():
        cache = cache.emptied()
    for _ in range(_ATTEMPTS - 1):
        try:
            return _Scan(request, cache, ScanBudget(budget)).run()
        except GitError:
            continue  # Most often a file went away while git was reading it.
    return _Scan(request, cache.emptied(), ScanBudget(budget)).run()  # Or the index is damaged.


class _Scan:
    def __init__(self, request: ScanRequest, old: ScanCache, budget: ScanBudget) -> None:
        self._request = request
        self._objects = request.objects
        self._root = str(request.objects.root)
        self._budget = budget
        self._old = old
        self._new = replace(old, manifest=replace(old.manifest))
        self._manifest = self._new.manifest
        self._excludes = self._objects.folder / "excludes"
        self._use_index(old.index or "index-none")

    def run(self) -> Snapshot:
        before, others = self._find_changes()
        settled = time.time_ns() - SETTLING_NS
        files = self._examine(others)
        left_out = (others | before.keys()) - files.keys()
        self._new.awaited = [path for path in self._manifest.forced if path in left_out]
        self._count(before, files)
        self._note_modes(before, files)
        if before or files or not self._old.index:
            unsettled = {
                path
                for path, status in files.items()
                if status.st_ctime_ns >= settled and stat.S_ISREG(status.st_mode)
            }
            self._fork_index()
            update_index(self._git, before, files, unsettled)
            self._new.tree = self._git.line("write-tree")
        self._keep_first_copies()
        self._copy_ignored()
        self._stamp_what_has_no_copy()
        if (self._new.tree, self._manifest) != (self._old.tree, self._old.manifest):
            self._new.snapshot = save_snapshot(self._objects, self._new.tree, self._manifest).id
        if self._new != self._old:
            self._new.save(self._objects)
        return Snapshot(self._new.snapshot, self._manifest)

    def _use_index(self, name: str) -> None:
        self._index = self._objects.folder / name
        self._git = self._objects.git(
            f"core.excludesFile={self._excludes}", work_tree=self._objects.root, index=self._index
        )

    def _fork_index(self) -> None:
        """Go on in a copy of the index, so that a scan that is killed leaves no trace."""
        self._new.index = f"index-{secrets.token_hex(6)}"
        if self._old.index:
            shutil.copy2(self._index, self._objects.folder / self._new.index)
        self._use_index(self._new.index)

    def _find_changes(self) -> tuple[dict[str, GitIndexEntry], set[str]]:
        """The index entries that no longer hold, and the paths that may need a new one."""
        with ExitStack() as commands:
            changed = commands.enter_context(self._git.start("diff-files", "-z"))
            repository = GitIgnoreState.read(self._objects.root)
            self._manifest.excludes, self._manifest.head = repository.excludes, repository.head
            replace_file(self._excludes, os.fsencode(repository.excludes))
            new = commands.enter_context(
                self._git.start("ls-files", "-z", "--others", "--exclude-standard")
            )
            rules_changed = self._walk_folders()
            if rules_changed or repository.index_stamp != self._old.tracked_stamp:
                self._new.tracked = repository.tracked_though_ignored()
                self._new.tracked_stamp = repository.index_stamp
            changed_output, new_output = changed.output(), new.output()
        self._budget.spend(changed_output.count(0) / 2 + new_output.count(0))
        before = parse_changed(changed_output)
        # git ends a nested repository's name with a slash; the walk has noted those.
        paths = {path for path in split_records(new_output) if not path.endswith("/")}
        paths.update(before)
        paths |= self._force()
        dropped = self._no_longer_covered(rules_changed)
        return before | dropped, paths - dropped.keys()

    def _force(self) -> set[str]:
        """Note the paths to cover even if ignored, and return those that the index lacks."""
        old = self._old
        forced = {*self._new.tracked, *self._manifest.first_copies, *self._request.cover}
        self._manifest.forced = sorted(forced)
        self._note_folders_above(forced)
        fresh = forced.difference(old.manifest.forced)
        self._budget.spend(len(fresh))
        if old.tree:
            fresh -= entries(self._objects, old.tree, old.manifest, fresh).keys()
        return fresh | forced.intersection(old.awaited)

    def _no_longer_covered(self, rules_changed: bool) -> dict[str, GitIndexEntry]:
        """The index entries to drop because their files are now ignored, or cannot be covered."""
        old, new = self._old.manifest, self._manifest
        dropped: dict[str, GitIndexEntry] = {}
        forced = set(new.forced)
        if rules_changed or not forced.issuperset(old.forced):
            held = list_indexed(self._git, "--cached", "--ignored", "--exclude-standard")
            dropped = {path: each for path, each in held.items() if path not in forced}
        gone = filter(self._in_known_folder, old.folders.keys() - new.folders.keys())
        shut = {folder for folder in gone if is_misspelled(self._root, folder)}
        shut |= new.uncovered.keys() - old.uncovered.keys()
        if shut:
            self._budget.spend(self._old.files / 10)
            dropped |= {p: each for p, each in list_indexed(self._git).items() if within(p, shut)}
        self._budget.spend(len(dropped))
        return dropped

    def _walk_folders(self) -> bool:
        """Update the manifest's folders. Returns whether the ignore rules have changed."""
        old, limit = self._old.manifest, self._request.limits.files

        def walk(known: KnownFolders) -> None:
            found = FolderWalk(self._git, known, self._request.own, limit, self._budget).run()
            self._manifest.folders, self._manifest.uncovered = found.modes, found.uncovered
            self._manifest.rules = found.rules(self._root)
            self._new.folders = replace(found, modes={}, uncovered={})

        walk(KnownFolders() if old.ignored is None else self._old.folders)
        changed = (self._manifest.rules, self._manifest.excludes) != (old.rules, old.excludes)
        if changed and self._old.index:
            walk(KnownFolders())
        return changed

    def _note_folders_above(self, paths: Iterable[str]) -> None:
        """Add the ignored folders that hold `paths`, as far as they are real folders."""
        folders = self._manifest.folders
        above = {step for folder in set(map(parent, paths)) for step in lineage(folder)}
        for folder in sorted(above - folders.keys() - self._manifest.uncovered.keys()):
            place = f"{self._root}/{folder}"
            if not self._in_known_folder(folder) or os.path.islink(place):
                continue
            if folder.rpartition("/")[2].lower() == ".git" or folder in self._request.own:
                self._manifest.uncovered[folder] = WhyLeftOut.RESERVED
            elif os.path.lexists(f"{place}/.git"):
                self._manifest.uncovered[folder] = WhyLeftOut.NESTED
            elif os.path.isdir(place):
                folders[folder] = stat.S_IMODE(os.lstat(place).st_mode)

    def _in_known_folder(self, path: str) -> bool:
        return "/" not in path or parent(path) in self._manifest.folders

    def _examine(self, paths: Collection[str]) -> dict[str, os.stat_result]:
        """Those of `paths` that can be copied. Notes why the others cannot."""
        files = {}
        for path in sorted(filter(self._in_known_folder, paths)):
            try:
                status = os.lstat(f"{self._root}/{path}")
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                self._manifest.uncovered[path] = WhyLeftOut.UNREADABLE
                continue
            if stat.S_ISDIR(status.st_mode) or is_misspelled(self._root, path):
                continue
            if reason := self._refusal(path, status):
                self._manifest.uncovered[path] = reason
            else:
                files[path] = status
        return files

    def _refusal(self, path: str, status: os.stat_result) -> WhyLeftOut | None:
        if path.rpartition("/")[2].lower() == ".git":
            return WhyLeftOut.RESERVED
        if stat.S_ISLNK(status.st_mode):
            return WhyLeftOut.RESERVED if ".gitmodules" in path.lower().split("/") else None
        if not stat.S_ISREG(status.st_mode):
            return WhyLeftOut.SPECIAL
        if status.st_size > self._request.limits.file_bytes:
            return WhyLeftOut.OVERSIZED
        return None if os.access(f"{self._root}/{path}", os.R_OK) else WhyLeftOut.UNREADABLE

    def _count(self, before: dict[str, GitIndexEntry], files: dict[str, os.stat_result]) -> None:
        limits = self._request.limits
        self._new.files += len(files) - len(before)
        if self._new.files > limits.files:
            raise too_many_files(limits.files)
        self._new.total_bytes += sum(status.st_size for status in files.values())
        self._new.total_bytes -= sum(self._objects.sizes([each.blob for each in before.values()]))
        if self._new.total_bytes > limits.total_bytes:
            raise WorkspaceSkipped(
                f"no checkpoints here: the files add up to over {size_text(limits.total_bytes)}; "
                "list the bulky ones in .gitignore, or raise the limit"
            )

    def _note_modes(self, before: Collection[str], files: dict[str, os.stat_result]) -> None:
        found = {
            path: stat.S_IMODE(status.st_mode)
            for path, status in files.items()
            if stat.S_ISREG(status.st_mode)
        }
        if not self._manifest.usual:
            ranked = [mode for mode, _ in Counter(found.values()).most_common()]
            plain = next((mode for mode in ranked if not mode & stat.S_IXUSR), 0o644)
            executable = next((mode for mode in ranked if mode & stat.S_IXUSR), 0o755)
            self._manifest.usual = [plain, executable]
        modes = dict(self._manifest.modes)
        for path in before:
            modes.pop(path, None)
        unusual = {path: mode for path, mode in found.items() if mode not in self._manifest.usual}
        self._manifest.modes = modes | unusual

    def _keep_first_copies(self) -> None:
        asked = {
            path
            for path in self._request.cover - self._manifest.first_copies.keys()
            if not self._manifest.why_uncovered(path)
        }
        found = entries(self._objects, self._new.tree, self._manifest, asked)
        copies = {path: found.get(path) for path in asked}
        self._manifest.first_copies = self._manifest.first_copies | copies

    def _copy_ignored(self) -> None:
        manifest, request = self._manifest, self._request
        skipped = {*manifest.forced, *request.own}
        earlier = IgnoredFiles(self._old.manifest.ignored or {}, stamps=self._old.ignored_stamps)
        walk = IgnoredScan(self._objects, request.limits.file_bytes, skipped, self._budget)
        found = walk.run(self._new.folders.ignored, earlier)
        manifest.ignored, manifest.ignored_folders = found.copies, found.folders
        manifest.ignored_left_out, self._new.ignored_stamps = found.left_out, found.stamps

    def _stamp_what_has_no_copy(self) -> None:
        manifest, stamps = self._manifest, {}
        for path, why in (manifest.ignored_left_out | manifest.uncovered).items():
            with suppress(OSError):
                status = os.lstat(f"{self._root}/{path}")
                if stat.S_ISREG(status.st_mode):
                    stamps[path] = f"{status.st_size} {status.st_mtime_ns}"
                elif stat.S_ISDIR(status.st_mode) and path and why != WhyLeftOut.OWN:
                    stamps[path] = ""
        manifest.stamps = stamps
