"""Walk a workspace's folders, which git does not track, listing only those that have changed."""

import os
import stat
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import field

from termdeck.checkpoints.errors import WorkspaceSkipped
from termdeck.checkpoints.ignores import ignored, read_rules
from termdeck.checkpoints.relative import child, parent
from termdeck.checkpoints.snapshot import WhyLeftOut
from termdeck.core.dataclass import dataclass
from termdeck.workspace.git import Git

SETTLING_NS = 2_100_000_000
"""git compares whole seconds, and some file systems count in twos. So an entry that changed more
recently than this could change again and keep its timestamps."""

_BATCH = 20_000
LISTING_COST = 0.05
"""The share of a `ScanBudget` entry that it costs only to list a name."""


class OverBudget(Exception):
    """The scan is too much work for this process."""


@dataclass
class ScanBudget:
    """How many more entries this process may handle before the scan moves to a child process."""

    left: float

    def spend(self, entries: float) -> None:
        self.left -= entries
        if self.left < 0:
            raise OverBudget


def too_many_files(limit: int) -> WorkspaceSkipped:
    return WorkspaceSkipped(
        f"no checkpoints here: there are more than {limit:,} files; "
        "list the bulky folders in .gitignore, or raise the limit"
    )


@dataclass
class KnownFolders:
    """The folders that are not ignored."""

    modes: dict[str, int] = field(default_factory=dict)
    stamps: dict[str, str] = field(default_factory=dict)
    """Each folder's inode and ctime, or "" if it has to be listed again next time."""
    with_rules: list[str] = field(default_factory=list)
    uncovered: dict[str, str] = field(default_factory=dict)
    ignored: dict[str, list[str]] = field(default_factory=dict)
    """The ignored names in each folder that has any."""

    def rules(self, root: str) -> dict[str, str]:
        return {
            folder: read_rules(os.path.join(root, folder, ".gitignore"), follow=False)
            for folder in self.with_rules
        }


class FolderWalk:
    """One walk. It counts what it lists, so that it gives up early on a vast tree."""

    def __init__(
        self, git: Git, known: KnownFolders, own: Collection[str], limit: int, budget: ScanBudget
    ) -> None:
        self._git = git
        self._root = str(git.folder)
        self._stamps = known.stamps
        self._had_rules = set(known.with_rules)
        self._had_ignored = known.ignored
        self._children = _by_parent(known.stamps)
        self._own = own
        self._limit = limit
        self._budget = budget
        self._settled = time.time_ns() - SETTLING_NS
        self._found = KnownFolders()
        self._queue = [""]
        self._unchecked: dict[str, bool] = {}
        self._files = 0

    def run(self) -> KnownFolders:
        while self._queue:
            self._visit(self._queue.pop())
            if not self._queue:
                self._admit_unchecked()
        self._found.with_rules.sort()
        self._found.ignored = {key: sorted(names) for key, names in self._found.ignored.items()}
        return self._found

    def _visit(self, folder: str) -> None:
        try:
            status = os.lstat(f"{self._root}/{folder}")
            if not stat.S_ISDIR(status.st_mode):
                return
            stamp = f"{status.st_ino} {status.st_ctime_ns}"
            if stamp == self._stamps.get(folder):
                self._queue += self._children.get(folder, ())
                if folder in self._had_rules:
                    self._found.with_rules.append(folder)
                if folder in self._had_ignored:
                    self._found.ignored[folder] = self._had_ignored[folder]
            elif reason := self._refusal(folder):
                self._leave_out(folder, reason)
                return
            else:
                self._list(folder)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError:
            self._leave_out(folder, WhyLeftOut.UNREADABLE)
            return
        self._found.stamps[folder] = stamp if status.st_ctime_ns < self._settled else ""
        if folder:
            self._found.modes[folder] = stat.S_IMODE(status.st_mode)

    def _refusal(self, folder: str) -> WhyLeftOut | None:
        if folder in self._own:
            return WhyLeftOut.OWN
        if folder.rpartition("/")[2].lower() == ".git":
            return WhyLeftOut.RESERVED
        if not os.access(f"{self._root}/{folder}", os.R_OK | os.X_OK):
            return WhyLeftOut.UNREADABLE
        if folder and os.path.lexists(f"{self._root}/{folder}/.git"):
            return WhyLeftOut.NESTED
        return None

    def _leave_out(self, folder: str, reason: WhyLeftOut) -> None:
        if not folder:
            raise WorkspaceSkipped(
                "no checkpoints here: the folder cannot be read; check its permissions"
            )
        self._found.uncovered[folder] = reason
        self._found.stamps[folder] = ""

    def _list(self, folder: str) -> None:
        is_new = folder not in self._stamps
        with os.scandir(f"{self._root}/{folder}") as listing:
            for item in listing:
                self._budget.spend(1 if is_new else LISTING_COST)
                is_folder = item.is_dir(follow_symlinks=False)
                if item.name == ".gitignore" and not is_folder:
                    self._found.with_rules.append(folder)
                if item.name == ".git":
                    continue
                path = child(folder, item.name)
                if is_folder and path in self._stamps:
                    self._queue.append(path)
                else:
                    self._unchecked[path] = is_folder
                    if len(self._unchecked) > min(_BATCH, self._limit):
                        self._admit_unchecked()

    def _admit_unchecked(self) -> None:
        matched = ignored(self._git, self._unchecked)
        for path, is_folder in self._unchecked.items():
            if path in matched:
                folder, _, name = path.rpartition("/")
                self._found.ignored.setdefault(folder, []).append(name)
            elif is_folder:
                self._queue.append(path)
            else:
                self._files += 1
        self._unchecked = {}
        if max(self._files, len(self._found.modes)) > self._limit:
            raise too_many_files(self._limit)


def _by_parent(stamps: Mapping[str, str]) -> dict[str, list[str]]:
    children = defaultdict(list)
    for folder in stamps:
        if folder:
            children[parent(folder)].append(folder)
    return children
