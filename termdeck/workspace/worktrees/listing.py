"""A repository's worktrees, and what each holds that exists nowhere else. Every call blocks."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple
from functools import cache, partial
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.project import WorktreeRecord
from termdeck.core.text import one_line, plural
from termdeck.workspace.commits import (
    branch_tip,
    commit_of,
    current_branch,
    present_name,
    uncommitted,
)
from termdeck.workspace.git import Git, GitError, split_records
from termdeck.workspace.pacing import paced_records
from termdeck.workspace.repository.status import is_stranded

_NAMED = 5
_SQUASHES_TRIED = 30


@dataclass(frozen=True)
class LinkedWorktree:
    """A worktree beside the main checkout, whoever made it."""

    repository: Path
    path: Path
    head: str
    branch: str
    base: str
    own_branch: bool
    """termdeck made the branch, and so removes it with the worktree."""
    locked: bool
    alias: str = ""
    """A name to show in place of its folder's, which all of a project's runs share."""

    @property
    def name(self) -> str:
        return self.alias or self.path.name

    @property
    def run(self) -> str:
        """The id of the run that it belongs to, or ""."""
        return self.alias.split("-")[1] if self.alias else ""

    @property
    def exists(self) -> bool:
        return (self.path / ".git").is_file()


@dataclass(frozen=True)
class UnsavedChanges:
    files: list[str]
    commits: list[str]
    """The subjects of the commits that the base branch lacks."""
    repositories: list[str]
    """Submodules and the like, with history that no remote has."""

    def losses(self, linked: LinkedWorktree) -> list[str]:
        kept = linked.branch and not linked.own_branch
        return [
            count_and_name(things, noun)
            for things, noun in (
                (self.files, "uncommitted file"),
                ([] if kept else self.commits, "unmerged commit"),
                (self.repositories, "unpushed submodule"),
            )
            if things
        ]

    def code(self, linked: LinkedWorktree) -> str:
        """A hash of the losses, for `--lose`. A confirmation is void once they have changed."""
        named = ascii((str(linked.path), linked.head, astuple(self)))
        return hashlib.sha256(named.encode()).hexdigest()[:6]


def count_and_name(things: list[str], noun: str) -> str:
    names = ", ".join(one_line(one, 50) for one in things[:_NAMED])
    more = ", …" if len(things) > _NAMED else ""
    return f"{plural(len(things), noun)} ({names}{more})"


def _entries(repository: Path) -> list[dict[str, str]]:
    listing = os.fsdecode(Git(repository).run("worktree", "list", "--porcelain", "-z"))
    blocks = (block.split("\0") for block in listing.split("\0\0") if block)
    return [dict(line.partition(" ")[::2] for line in block) for block in blocks]


def checkout_of(repository: Path, branch: str) -> Path | None:
    """Where the branch is checked out."""
    showing = (one for one in _entries(repository) if one.get("branch") == f"refs/heads/{branch}")
    return next((Path(one["worktree"]) for one in showing if os.path.isdir(one["worktree"])), None)


def detached_checkouts(repository: Path) -> list[Path]:
    return [Path(one["worktree"]) for one in _entries(repository) if "detached" in one]


def base_commit(linked: LinkedWorktree) -> str:
    """What its work is compared with: its base, or the main checkout's HEAD if it has none."""
    tip = linked.base and branch_tip(linked.repository, linked.base)
    return tip or commit_of(linked.repository, "HEAD")


def linked_worktrees(
    repository: Path, records: Mapping[str, WorktreeRecord]
) -> list[LinkedWorktree]:
    found, named_now = [], cache(partial(present_name, repository))
    for entry in _entries(repository)[1:]:
        path, branch = entry["worktree"], entry.get("branch", "").removeprefix("refs/heads/")
        record = records.get(path)
        base = named_now(record.base) if record else current_branch(repository)
        own = record is not None and record.branch == branch
        head = entry.get("HEAD", "")
        linked = LinkedWorktree(repository, Path(path), head, branch, base, own, "locked" in entry)
        if record and is_stranded(linked.path):
            # The main checkout has moved, and the worktree still names its old place.
            with suppress(GitError):
                Git(repository).run("worktree", "repair", path)
        found.append(linked)
    return found


def unsaved_in(linked: LinkedWorktree) -> UnsavedChanges:
    commits = _unmerged(linked)
    if not linked.exists:
        return UnsavedChanges(os.listdir(linked.path) if linked.path.is_dir() else [], commits, [])
    return UnsavedChanges(
        uncommitted(linked.path, all_submodules=True), commits, _unpushed(linked.path)
    )


def _unmerged(linked: LinkedWorktree) -> list[str]:
    git = Git(linked.repository)
    target = base_commit(linked)
    if not linked.head.strip("0") or linked.head == target:
        return []
    options = ("-z", "--no-show-signature", "--format=%s")
    span = f"{target}..{linked.head}" if target else linked.head
    commits = split_records(git.run("log", *options, span, "--"))
    return [] if commits and target and _was_squashed(git, linked.head, target) else commits


def _was_squashed(git: Git, head: str, target: str) -> bool:
    """Whether merging `head` would add nothing to `target`, or to one of its ancestors."""
    try:
        fork = git.line("merge-base", target, head)
        files = split_records(git.run("diff-tree", "-r", "-z", "--name-only", fork, head))
        if not files:
            return False  # Work that was undone lives on only in those commits.
        since = git.line(
            "rev-list", "--reverse", f"{fork}..{target}", "--", f":(literal){files[0]}"
        )
        for commit in dict.fromkeys([target, *since.split()[:_SQUASHES_TRIED]]):
            tree, conflicts = merged_tree(git, commit, head)
            if not conflicts and tree == git.line("rev-parse", f"{commit}^{{tree}}"):
                return True
    except GitError:
        pass  # Unrelated histories, or an old git: it counts as unmerged.
    return False


def merged_tree(git: Git, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The result and the files in conflict. No checkout is touched."""
    options = ("--write-tree", "-z", "--name-only", "--no-messages")
    try:
        with git.start("merge-tree", *options, ours, theirs) as running:
            tree, *files = split_records(running.output(accept=(0, 1)))
            clean = running.process.returncode == 0
    except GitError as error:
        if "usage:" in str(error):
            raise GitError("merging needs git 2.38 or newer; upgrade git") from error
        raise
    return tree, [] if clean else [*filter(None, files)] or ["a renamed folder"]


def _unpushed(checkout: Path) -> list[str]:
    staged = paced_records(Git(checkout).run("ls-files", "-z", "--stage"))
    names = (entry.partition("\t")[2] for entry in staged if entry.startswith("160000 "))
    own = ("rev-list", "-1", "HEAD", "--branches", "--glob=refs/stas[h]", "--not", "--remotes")
    return [
        name
        for name in names
        if (checkout / name / ".git").exists()
        and (Git(checkout / name).line(*own) or _unpushed(checkout / name))
    ]
