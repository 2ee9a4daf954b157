"""Bring a worktree's work into its base, and remove the worktree. Every call blocks."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.text import one_line
from termdeck.workspace.commits import commit_of, in_conflict, uncommitted
from termdeck.workspace.files.trash import Trash
from termdeck.workspace.git import Git, GitError, split_records
from termdeck.workspace.repository.checkout import plain_git
from termdeck.workspace.repository.merge_guard import require_room_for
from termdeck.workspace.repository.refs import fork_point
from termdeck.workspace.repository.status import git_folder, operation
from termdeck.workspace.worktrees.leftovers import leftovers_in
from termdeck.workspace.worktrees.listing import (
    LinkedWorktree,
    checkout_of,
    count_and_name,
    merged_tree,
)
from termdeck.workspace.worktrees.making import trees_of


class MergeConflict(TermdeckError):
    pass


@dataclass(frozen=True)
class WorktreeChanges:
    """All that a worktree has done since it left its base, committed or not."""

    git: Git
    old: str
    new: str
    """A tree, so that a commit of the same files is the same work."""
    has_uncommitted: bool


def work_of(linked: LinkedWorktree) -> WorktreeChanges:
    git = plain_git(linked.repository)
    target = f"refs/heads/{linked.base}" if linked.base else "HEAD"
    committed = git.line("rev-parse", f"{linked.head}^{{tree}}")
    new = trees_of(linked.path).files if linked.exists else committed
    # What an unconcluded merge has brought in from its base is not its own work.
    is_merging = linked.exists and operation(linked.path) == "merge"
    heads = [linked.head, *([commit_of(linked.path, "MERGE_HEAD")] if is_merging else [])]
    return WorktreeChanges(git, fork_point(git, target, *heads), new, new != committed)


def commit_all(linked: LinkedWorktree, author: Mapping[str, str], message: str) -> str:
    """Returns its HEAD. A merge whose conflicts have been resolved is concluded."""
    if not linked.exists:
        return linked.head
    git, under_way = Git(linked.path, author), _operation(linked.path)
    if under_way != "merge" or in_conflict(linked.path):
        _require_settled(linked.path)
    if under_way or uncommitted(linked.path, all_submodules=True):
        git.run("add", "--all")
        if under_way or git.run("diff-index", "--cached", "--name-only", "HEAD", "--"):
            text = message.encode(errors="replace")
            git.run("commit", "-q", "--no-gpg-sign", "-F", "-", stdin=text)
    return commit_of(linked.path, "HEAD")


def target_of(linked: LinkedWorktree) -> str:
    """The commit that its base branch is at. Raises if nothing can be merged there now."""
    if linked.exists and _operation(linked.path) != "merge":
        _require_settled(linked.path)
    _require_settled(checkout_of(linked.repository, linked.base) or linked.repository)
    if not linked.base:
        raise TermdeckError(f"{linked.name} began at a detached HEAD; give --into BRANCH")
    if linked.base == linked.branch:
        raise TermdeckError(f"{linked.name} is on `{linked.base}` itself; give --into BRANCH")
    # `commit_of` would also accept `main~1`, which is no branch.
    exactly = ("show-ref", "--verify", "--hash", f"refs/heads/{linked.base}")
    if not (target := Git(linked.repository).line(*exactly, accept=(0, 128))):
        raise TermdeckError(f"there is no branch `{one_line(linked.base)}`; give --into BRANCH")
    return target


def land(
    linked: LinkedWorktree, head: str, squash: bool, author: Mapping[str, str], message: str
) -> bool:
    """Merge it into its base, all or nothing: outside any checkout, then by a fast-forward.

    Returns whether there was anything to add.
    """
    git, target = Git(linked.repository, author), target_of(linked)
    fork = fork_point(git, target, head)
    if fork == head:
        return False
    result = head
    if squash or fork != target:
        tree, conflicts = merged_tree(git, target, head)
        if conflicts:
            raise MergeConflict(
                f"{linked.name} conflicts with {linked.base} in {one_line(', '.join(conflicts))}; "
                f"`termdeck worktree update {linked.name}` brings that in, to resolve"
            )
        if squash and tree == git.line("rev-parse", f"{target}^{{tree}}"):
            return False
        parents = ["-p", target] if squash else ["-p", target, "-p", head]
        text = message or _message(git, linked, target, head, squash)
        result = git.line("commit-tree", tree, *parents, stdin=text.encode(errors="replace"))
    checkout = checkout_of(linked.repository, linked.base)
    if checkout is None:
        git.run("update-ref", "-m", "termdeck: finish", f"refs/heads/{linked.base}", result, target)
        return True
    careful = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    try:
        Git(checkout, author).run("merge", "-q", "--no-squash", *careful, result)
    except GitError as error:
        raise TermdeckError(
            f"nothing was merged into {one_line(str(checkout))}: {error}"
        ) from error
    return True


def _message(git: Git, linked: LinkedWorktree, target: str, head: str, squash: bool) -> str:
    if not squash:
        return f"Merge {linked.branch or linked.name}\n"
    options = ("-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B")
    messages = split_records(git.run("log", *options, f"{target}..{head}", "--"))
    return "\n".join(messages) or linked.name


def update(linked: LinkedWorktree, author: Mapping[str, str]) -> list[str]:
    """Merge its base into it. Returns the files in conflict."""
    git = Git(linked.path, author)
    options = ("-q", "--ff", "--no-edit", "--no-gpg-sign", "--no-overwrite-ignore")
    require_room_for(linked.path, target_of(linked))
    try:
        git.run("merge", *options, "-m", f"Merge {linked.base}", f"refs/heads/{linked.base}")
    except GitError:
        if conflicts := in_conflict(linked.path):
            return conflicts
        raise
    return []


def remove(linked: LinkedWorktree, keep_branch: bool, paths: Paths) -> list[str]:
    """The caller has made sure of what is lost. Returns what became of the ignored files."""
    git = Git(linked.repository)
    told = _save_leftovers(linked, paths) if linked.exists else []
    git.run("worktree", "remove", "--force", str(linked.path))
    if linked.own_branch and not keep_branch and not checkout_of(linked.repository, linked.branch):
        git.run("update-ref", "-d", f"refs/heads/{linked.branch}", linked.head)
    return told


def _save_leftovers(linked: LinkedWorktree, paths: Paths) -> list[str]:
    left, told = leftovers_in(linked.path, linked.repository), []
    if left.own:
        item = Trash(paths).gather(
            linked.path, left.own, linked.repository, f"{linked.name}-ignored"
        )
        told.append(
            f"trashed {count_and_name(left.own, 'ignored file')}, "
            f"which `termdeck file restore {item}` brings back"
        )
    if left.built:
        told.append(f"deleted {count_and_name(left.built, 'build folder')}")
    return told


def _operation(checkout: Path) -> str:
    is_bisecting = (git_folder(checkout) / "BISECT_LOG").exists()
    return operation(checkout) or ("bisect" if is_bisecting else "")


def _require_settled(checkout: Path) -> None:
    where = one_line(str(checkout))
    if under_way := _operation(checkout):
        raise TermdeckError(f"a {under_way} is under way in {where}; complete or abort it first")
    if in_conflict(checkout):
        raise TermdeckError(f"{where} has files in conflict; resolve and stage them first")
