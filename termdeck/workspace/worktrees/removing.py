"""Remove a worktree, and keep what git does not. Every call blocks."""

from termdeck.core.paths import Paths
from termdeck.workspace.files.trash import Trash
from termdeck.workspace.git import Git
from termdeck.workspace.worktrees.leftovers import leftovers_in
from termdeck.workspace.worktrees.listing import LinkedWorktree, checkout_of, count_and_name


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
