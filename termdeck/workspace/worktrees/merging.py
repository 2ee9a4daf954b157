"""git's part in bringing a worktree's work into its base. Every call blocks."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.workspace.commits import (
    branch_tip,
    commit_of,
    current_branch,
    in_conflict,
    tree_of,
    uncommitted,
)
from termdeck.workspace.git import Git, GitError, split_records
from termdeck.workspace.own_lines import OwnLines, Separated
from termdeck.workspace.repository.merge_guard import require_room_for
from termdeck.workspace.repository.refs import fork_point
from termdeck.workspace.repository.status import git_folder, operation
from termdeck.workspace.worktrees.listing import (
    LinkedWorktree,
    checkout_of,
    count_and_name,
    detached_checkouts,
    merged_tree,
)


class MergeConflict(TermdeckError):
    def __init__(self, linked: LinkedWorktree, files: list[str]) -> None:
        self.linked = linked
        self.cause = f"{linked.name} conflicts with {linked.base} in {one_line(', '.join(files))}"
        cure = f"`termdeck worktree update {linked.name}` brings that in, to resolve"
        super().__init__(f"{self.cause}; {cure if linked.exists else 'merge it by hand'}")


class NoTarget(TermdeckError):
    """It is not known where the work should land."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(f"{cause}; give --into BRANCH")


@dataclass(frozen=True)
class Merge:
    target: str
    """The commit that the base is at; empty in a new repository."""
    head: str
    fork: str
    tree: str
    in_line: bool
    """A fast-forward would keep `target` among the first parents."""

    @property
    def onto(self) -> str:
        return self.target or self.fork


def target_of(linked: LinkedWorktree) -> str:
    """The commit that its base branch is at. Raises if nothing can be merged there now."""
    repository, base = linked.repository, linked.base
    if linked.exists and _operation(linked.path) != "merge":
        require_settled(linked.path)
    if not base:
        raise NoTarget(f"{linked.name} began at a detached HEAD")
    if base == linked.branch:
        raise NoTarget(f"{linked.name} is on `{base}` itself")
    require_settled(checkout_of(repository, base) or _working_on(repository, base) or repository)
    if not (target := branch_tip(repository, base)) and base != current_branch(repository):
        raise NoTarget(f"there is no branch `{one_line(base)}` for {linked.name} to land on")
    return target


def merge_of(
    linked: LinkedWorktree,
    head: str,
    squash: bool,
    settling: Mapping[str, Callable[[bytes], bytes]],
    target: str | None = None,
) -> Merge | None:
    """None if it adds nothing. No checkout is touched.

    `settling` has the files whose conflict is settled by making them anew from the target's.
    """
    git, target = Git(linked.repository), target_of(linked) if target is None else target
    if not target:
        first = git.line("rev-list", "--max-parents=0", head).split()[-1]
        return Merge("", head, first, tree_of(git.folder, head), in_line=True)
    if (fork := fork_point(git, target, head)) == head:
        return None
    if fork == target:
        tree = tree_of(git.folder, head)
        oldest = git.line("rev-list", "--first-parent", "--parents", f"{target}..{head}")
        in_line = oldest.rpartition("\n")[2].split()[1:2] == [target]
    else:
        (tree, conflicts), in_line = merged_tree(git, target, head), False
        if others := [path for path in conflicts if path not in settling]:
            raise MergeConflict(linked, others)
        for path in conflicts:
            tree = _settled(linked, tree, target, path, settling[path])
    adds_nothing = squash and tree == tree_of(git.folder, target)
    return None if adds_nothing else Merge(target, head, fork, tree, in_line)


def _settled(
    linked: LinkedWorktree, tree: str, target: str, path: str, settle: Callable[[bytes], bytes]
) -> str:
    lines, git = OwnLines(linked.repository), Git(linked.repository, {"GIT_LITERAL_PATHSPECS": "1"})
    version = None  # The user has deleted it.
    if entry := git.line("ls-tree", target, "--", path):
        theirs = git.run("cat-file", "--filters", f"{target}:{path}")
        version = lines.version(path, entry.split()[0], settle(theirs))
    with tempfile.TemporaryDirectory() as scratch:
        return lines.write_index(Separated(tree, {path: version}), Path(scratch, "index"))


def require_room(linked: LinkedWorktree, merge: Merge, unless: str) -> None:
    """Refuse now what git would refuse once the checks have run. `unless` is a path to pass."""
    if (checkout := checkout_of(linked.repository, linked.base)) is None:
        return
    names = Git(checkout).run("diff-tree", "-r", "-z", "--name-only", merge.onto, merge.tree)
    if files := sorted({*split_records(names)}.intersection(uncommitted(checkout)) - {unless}):
        raise TermdeckError(
            f"nothing was merged into {one_line(str(checkout))}: it would overwrite "
            f"{count_and_name(files, 'uncommitted file')}; commit or stash that first"
        )


def advance(linked: LinkedWorktree, target: str, result: str, author: Mapping[str, str]) -> bool:
    """Move the base from `target` to `result`, with its checkout. False if it is elsewhere now."""
    if target_of(linked) != target:
        return False
    careful = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    checkout = checkout_of(linked.repository, linked.base)
    try:
        if checkout:
            Git(checkout, author).run("merge", "-q", "--no-squash", *careful, result)
        else:
            moved = (f"refs/heads/{linked.base}", result, target)
            Git(linked.repository, author).run("update-ref", "-m", "termdeck: land", *moved)
    except GitError as error:
        if target_of(linked) != target:
            return False
        where = one_line(str(checkout or linked.base))
        raise TermdeckError(f"nothing was merged into {where}: {error}") from error
    return True


def follow(linked: LinkedWorktree, old: str, new: str) -> str:
    """Move the work's own branch to the commits that landed in its place. Returns its tip."""
    if old == new:
        return old
    folder = checkout_of(linked.repository, linked.branch) if linked.branch else linked.path
    if folder is None or not folder.is_dir():
        if linked.branch:
            Git(linked.repository).run("update-ref", f"refs/heads/{linked.branch}", new, old)
    elif commit_of(folder, "HEAD") == old:
        Git(folder).run("update-index", "-q", "--refresh", accept=(0, 1))
        Git(folder).run("reset", "-q", "--keep", new)
    return new


def unpublished(repository: Path, head: str, others: Iterable[str]) -> list[str]:
    """The commits of `head` that no remote and none of the `others` has, parents first."""
    span = (head, "--not", "--remotes", *filter(None, others), "--")
    return Git(repository).line("rev-list", "--reverse", "--topo-order", *span).split()


def messages(linked: LinkedWorktree, head: str) -> list[str]:
    options = ("-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B")
    target = branch_tip(linked.repository, linked.base)
    span = f"{target}..{head}" if target else head
    return split_records(Git(linked.repository).run("log", *options, span, "--"))


def merge_message(branch: str) -> str:
    """In git's own words, which hooks that judge messages let pass."""
    return f"Merge branch '{branch}'\n"


def stage_all(linked: LinkedWorktree) -> list[str]:
    """Returns the parents of the commit that is then due; none if there is nothing to commit."""
    if not linked.exists:
        return []
    git, under_way = Git(linked.path), _operation(linked.path)
    if under_way != "merge" or in_conflict(linked.path):
        require_settled(linked.path)
    if not (under_way or uncommitted(linked.path, all_submodules=True)):
        return []
    git.run("add", "--all")
    if under_way:
        return [commit_of(linked.path, name) for name in ("HEAD", "MERGE_HEAD")]
    staged = git.run("diff-index", "--cached", "--name-only", "HEAD", "--")
    return [commit_of(linked.path, "HEAD")] if staged else []


def conclude(checkout: Path, parent: str, commit: str) -> None:
    Git(checkout).run("update-ref", "-m", "termdeck: commit", "HEAD", commit, parent)
    Git(checkout).run("merge", "--quit")


def update(linked: LinkedWorktree, author: Mapping[str, str]) -> list[str]:
    """Merge its base into it. Returns the files in conflict. Landing signs the commit."""
    git = Git(linked.path, author)
    options = ("-q", "--ff", "--no-edit", "--no-gpg-sign", "--no-overwrite-ignore")
    require_room_for(linked.path, target_of(linked))
    try:
        git.run("merge", *options, "-m", merge_message(linked.base), f"refs/heads/{linked.base}")
    except GitError:
        if conflicts := in_conflict(linked.path):
            return conflicts
        raise
    return []


def require_settled(checkout: Path) -> None:
    where = one_line(str(checkout))
    if under_way := _operation(checkout):
        raise TermdeckError(f"a {under_way} is under way in {where}; complete or abort it first")
    if in_conflict(checkout):
        raise TermdeckError(f"{where} has files in conflict; resolve and stage them first")


def _operation(checkout: Path) -> str:
    is_bisecting = (git_folder(checkout) / "BISECT_LOG").exists()
    return operation(checkout) or ("bisect" if is_bisecting else "")


def _working_on(repository: Path, branch: str) -> Path | None:
    """The checkout that rebases or bisects the branch. git lists that one as detached."""
    for checkout in detached_checkouts(repository):
        for note in ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"):
            with suppress(OSError):
                named = os.fsdecode((git_folder(checkout) / note).read_bytes()).strip()
                if named.removeprefix("refs/heads/") == branch:
                    return checkout
    return None
