"""A worktree that a run works in, and that termdeck may reset. Every call can be repeated."""

import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.paths import private_folder
from termdeck.workspace.commits import in_conflict
from termdeck.workspace.git import PLAIN_DIFF, Git, GitError, join_records, split_records
from termdeck.workspace.worktrees.conflicts import has_markers, join_changelogs
from termdeck.workspace.worktrees.making import share_keys

_SETTINGS = (
    *("rerere.enabled=false", "gc.auto=0", "maintenance.auto=false"),
    "merge.conflictStyle=diff3",
)
_LOCK_SECONDS = 10


@dataclass(frozen=True)
class RunWorktree:
    repository: Path
    path: Path
    author: Mapping[str, str]

    @property
    def exists(self) -> bool:
        return (self.path / ".git").is_file()

    def create(self, commit: str) -> None:
        """Add the worktree, with no files yet. `show` checks them out."""
        if self.path.exists():
            self.path.rename(f"{self.path}.broken-{time.time_ns()}")
        private_folder(self.path.parent)
        options = ("-q", "--force", "--force", "--detach", "--no-checkout")
        Git(self.repository).run("worktree", "add", *options, str(self.path), commit)
        share_keys(self.repository, self.path)

    def remove(self) -> None:
        Git(self.repository).run("worktree", "remove", "--force", "--force", str(self.path))

    def show(self, files: str, head: str, branch: str = "") -> None:
        """Check out exactly the commit `files`, with HEAD at `head`. Ignored files stay."""
        self.hold(files)
        if branch:
            self.keep(f"refs/heads/{branch}", head)
            self._git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        else:
            self._git("update-ref", "--no-deref", "HEAD", head)

    def is_at(self, commit: str, branch: str, unless: str = "") -> bool:
        """Whether it is on `branch` at `commit`, with no change but in the path `unless`."""
        options = ("--porcelain=v2", "--branch", "-z", "--untracked-files=all", "--no-renames")
        records = split_records(self._git("status", *options))
        changed = (record for record in records if not record.startswith("#"))
        # An untracked file's record has one field before its path, and a changed one's has eight.
        paths = {record.split(" ", 1 if record[0] == "?" else 8)[-1] for record in changed}
        return paths <= {unless} and records[:2] == [
            f"# branch.oid {commit}",
            f"# branch.head {branch}",
        ]

    def snapshot(self, base: str, unchanged: Collection[str]) -> str:
        """The tree of its files as they are. The paths `unchanged` stay as they are in `base`."""
        self._git("add", "--all")
        if unchanged:
            self._reset(base, unchanged)
        return self._line("write-tree")

    def with_file(self, commit: str, path: str) -> str:
        """The tree of `commit`, with `path` as it is here unless that is ignored."""
        self._git("read-tree", "--reset", commit)
        if path:
            self._git("add", "--", path, accept=(0, 1))
        return self._line("write-tree")

    def tree_of(self, commit: str) -> str:
        return self._line("rev-parse", f"{commit}^{{tree}}")

    def commit(self, tree: str, parent: str, message: str) -> str:
        """Make a commit that is on no branch yet, and return its id."""
        text = message.encode(errors="replace")
        return self._git("commit-tree", tree, "-p", parent, stdin=text).decode().strip()

    def keep(self, ref: str, commit: str) -> None:
        self._git("update-ref", ref, commit)

    def forget(self, ref: str) -> None:
        self._git("update-ref", "-d", ref)

    def carry(self, work: str, onto: str) -> list[str]:
        """Cherry-pick `work` onto the checked-out commit `onto`. Returns the files in conflict.

        Those hold git's markers, as ordinary changes: a worker may have no right to stage a file.
        """
        self._git("cherry-pick", "--no-commit", work, accept=(0, 1))
        if conflicts := in_conflict(self.path):
            conflicts = join_changelogs(self.path, conflicts)
            self._git("add", "--all")
        return conflicts

    def without(self, work: str, base: str, files: Collection[str]) -> str:
        """The tree of `work`, with these files as they are in `base`."""
        self._git("read-tree", "--reset", work)
        self._reset(base, files)
        return self._line("write-tree")

    def marked(self, old: str, new: str, files: Collection[str]) -> list[str]:
        """Those of `files` that have gained a conflict's marker."""
        search = ("-r", "-z", "--name-only", "-G^(<{7}|[|]{7}|>{7}) ", *PLAIN_DIFF)
        touched = split_records(self._git("diff-tree", *search, old, new))
        return [name for name in touched if name in files and has_markers(self.path / name)]

    def changed(self, old: str, new: str) -> list[str]:
        names = self._git("diff-tree", "-r", "-z", "--name-only", *PLAIN_DIFF, old, new)
        return split_records(names)

    def patch(self, old: str, new: str) -> bytes:
        return self._git("diff-tree", "-p", "--binary", *PLAIN_DIFF, old, new)

    def hold(self, tree: str) -> None:
        """Make its files exactly those of `tree`, wherever HEAD is. Ignored files stay."""
        self._git("read-tree", "--reset", "-u", tree)
        self._git("clean", "-fdq")

    def _reset(self, base: str, files: Collection[str]) -> None:
        from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
        self._git("reset", "-q", base, *from_stdin, stdin=join_records(files))

    def _line(self, *arguments: str) -> str:
        return os.fsdecode(self._git(*arguments)).strip()

    def _git(self, *arguments: str, stdin: bytes = b"", accept: Collection[int] = (0,)) -> bytes:
        # The ceiling keeps git from a repository further up, should this one's link be gone.
        confined = {"GIT_CEILING_DIRECTORIES": str(self.path.parent), "GIT_LITERAL_PATHSPECS": "1"}
        git = Git(self.path, {**self.author, **confined}, _SETTINGS)
        deadline = time.monotonic() + _LOCK_SECONDS
        while time.monotonic() < deadline:
            try:
                return git.run(*arguments, stdin=stdin, accept=accept)
            except GitError as error:
                if ".lock" not in str(error) and "Another git process" not in str(error):
                    raise
                time.sleep(0.1)
        # A git that was killed leaves its lock behind. Only this worktree's own are removed.
        for lock in Path(git.line("rev-parse", "--absolute-git-dir")).glob("*.lock"):
            with suppress(OSError):
                lock.unlink()
        return git.run(*arguments, stdin=stdin, accept=accept)
