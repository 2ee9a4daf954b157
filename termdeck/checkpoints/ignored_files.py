"""Copy the ignored files that may be someone's only copy, such as `.env` or a local database.

They stay out of the snapshot's tree, so only what asks for them sees them: a turn's diff, its undo,
and a restore that names them.
"""

import os
import re
import stat
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import field
from fnmatch import fnmatchcase

from termdeck.agents.folders import own_file_patterns
from termdeck.checkpoints.folders import LISTING_COST, SETTLING_NS, ScanBudget
from termdeck.checkpoints.index import copy_files
from termdeck.checkpoints.limits import MEBIBYTE
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.relative import child, parent
from termdeck.checkpoints.snapshot import SYMLINK, FileEntry, WhyLeftOut
from termdeck.core.dataclass import dataclass

FOLDER_ENTRIES = 2000
"""An ignored folder that holds more is left out whole."""
MOST_FILES = 5000
MOST_BYTES = 256 * MEBIBYTE

_BUILD_FOLDER = re.compile(
    r"node_modules|bower_components|vendor|Pods|__pycache__|venv|build|_build|dist|out|target|obj"
    r"|coverage|htmlcov|DerivedData|zig-out|cmake-build-.*|.*\.egg-info|\..*[-_]cache"
    r"|\.(venv|tox|nox|cache|build|next|nuxt|svelte-kit|turbo|gradle|dart_tool|hypothesis)"
)
_BUILD_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt")
# SQLite makes its `-shm` file again from the two beside it.
_BUILT_FILES = (".pyc", ".pyo", ".o", ".class", ".tsbuildinfo", ".DS_Store", ".swp", "-shm")
_BY_PRODUCTS = (".log", ".pid", ".tmp", ".coverage", ".eslintcache", ".gitignore", "/workspace.xml")


def is_by_product(path: str) -> bool:
    """Whether this ignored file is one that merely running a program tends to write."""
    return path.endswith(_BY_PRODUCTS)


def _is_worth_a_copy(name: str) -> bool:
    is_agents = any(fnmatchcase(name, pattern) for pattern in own_file_patterns())
    return not (is_agents or name.endswith(_BUILT_FILES))


@dataclass
class IgnoredFiles:
    copies: dict[str, FileEntry] = field(default_factory=dict)
    folders: dict[str, int] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    stamps: dict[str, str] = field(default_factory=dict)
    """The inode, size and time of each copied file. The next scan skips one that still has them."""


@dataclass
class IgnoredScan:
    objects: ObjectStore
    file_bytes: int
    skipped: Collection[str]
    """Paths that the snapshot's tree holds, and termdeck's own folders."""
    budget: ScanBudget
    _found: IgnoredFiles = field(default_factory=IgnoredFiles)

    def run(self, by_folder: Mapping[str, Sequence[str]], earlier: IgnoredFiles) -> IgnoredFiles:
        """`by_folder` has the ignored names in each folder that is not ignored itself."""
        settled = time.time_ns() - SETTLING_NS
        files = self._within_limits(self._candidates(by_folder))
        found, stale = self._found, []
        for path, status in files.items():
            stamp = f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"
            if stamp == earlier.stamps.get(path) and path in earlier.copies:
                found.copies[path] = earlier.copies[path]
            else:
                stale.append(path)
            if status.st_ctime_ns < settled:
                found.stamps[path] = stamp
        self.budget.spend(len(stale))
        blobs = copy_files(self.objects, stale)
        for path in stale:
            mode = files[path].st_mode
            if path in blobs:
                found.copies[path] = FileEntry(SYMLINK if stat.S_ISLNK(mode) else mode, blobs[path])
            elif os.path.lexists(self._place(path)):
                found.left_out[path] = WhyLeftOut.UNREADABLE
        return found

    def _place(self, path: str) -> str:
        return f"{self.objects.root}/{path}"

    def _candidates(self, by_folder: Mapping[str, Sequence[str]]) -> list[str]:
        files: list[str] = []
        for folder, names in by_folder.items():
            # Many tools mark their folder by putting in it a .gitignore that ignores everything.
            if folder and ".gitignore" in names and self._is_build_folder(folder):
                self._found.left_out[folder] = WhyLeftOut.BUILT
                continue
            for path in (child(folder, name) for name in names if _is_worth_a_copy(name)):
                self.budget.spend(LISTING_COST)
                is_folder = os.path.isdir(self._place(path)) and not os.path.islink(
                    self._place(path)
                )
                files += self._files_below(path) if is_folder else [path]
        return [path for path in files if path not in self.skipped]

    def _is_build_folder(self, folder: str) -> bool:
        marks = (os.path.exists(self._place(f"{folder}/{mark}")) for mark in _BUILD_MARKS)
        return bool(_BUILD_FOLDER.fullmatch(folder.rpartition("/")[2])) or any(marks)

    def _refusal(self, folder: str) -> WhyLeftOut | None:
        if folder in self.skipped:
            return WhyLeftOut.OWN
        if self._is_build_folder(folder):
            return WhyLeftOut.BUILT
        return WhyLeftOut.NESTED if os.path.lexists(self._place(f"{folder}/.git")) else None

    def _files_below(self, top: str) -> list[str]:
        files, queue, room = [], [top], FOLDER_ENTRIES
        folders: dict[str, int] = {}
        left_out: dict[str, str] = {}
        while queue:
            folder = queue.pop()
            if reason := self._refusal(folder):
                left_out[folder] = reason
                continue
            try:
                with os.scandir(self._place(folder)) as listing:
                    for item in listing:
                        self.budget.spend(LISTING_COST)
                        if (room := room - 1) < 0:
                            self._found.left_out[top] = WhyLeftOut.CROWDED
                            return []
                        if item.is_dir(follow_symlinks=False):
                            queue.append(child(folder, item.name))
                        elif not item.name.endswith(_BUILT_FILES):
                            files.append(child(folder, item.name))
                folders[folder] = stat.S_IMODE(os.lstat(self._place(folder)).st_mode)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                left_out[folder] = WhyLeftOut.UNREADABLE
        self._found.folders |= folders
        self._found.left_out |= left_out
        return files

    def _within_limits(self, paths: list[str]) -> dict[str, os.stat_result]:
        """Where there are too many, those near the top win, and then the small ones."""
        left_out = self._found.left_out
        paths.sort(key=lambda path: (is_by_product(path), path.count("/"), path))
        left_out |= dict.fromkeys(map(parent, paths[MOST_FILES:]), WhyLeftOut.CROWDED)
        statuses = {}
        for path in paths[:MOST_FILES]:
            try:
                statuses[path] = os.lstat(self._place(path))
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                left_out[path] = WhyLeftOut.UNREADABLE
        files, room = {}, MOST_BYTES
        for path, status in sorted(statuses.items(), key=lambda pair: pair[1].st_size):
            if stat.S_IFMT(status.st_mode) not in (stat.S_IFREG, SYMLINK):
                continue
            if status.st_size > self.file_bytes:
                left_out[path] = WhyLeftOut.OVERSIZED
            elif (room := room - status.st_size) < 0:
                left_out[path] = WhyLeftOut.CROWDED
            else:
                files[path] = status
        return files
