"""What finishing a worktree would bring in. Every call blocks."""

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.workspace.commits import commit_of
from termdeck.workspace.git import Git
from termdeck.workspace.repository.checkout import plain_git
from termdeck.workspace.repository.refs import fork_point
from termdeck.workspace.repository.status import operation
from termdeck.workspace.worktrees.listing import LinkedWorktree, base_commit
from termdeck.workspace.worktrees.making import trees_of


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
    if not (target := base_commit(linked)):
        raise TermdeckError("the main checkout has no commit yet to compare this worktree with")
    committed = git.line("rev-parse", f"{linked.head}^{{tree}}")
    new = trees_of(linked.path).files if linked.exists else committed
    # What an unconcluded merge has brought in from its base is not its own work.
    is_merging = linked.exists and operation(linked.path) == "merge"
    heads = [linked.head, *([commit_of(linked.path, "MERGE_HEAD")] if is_merging else [])]
    return WorktreeChanges(git, fork_point(git, target, *heads), new, new != committed)
