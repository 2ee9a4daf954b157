"""Refuse a merge that would overwrite ignored files, which no commit or checkpoint holds."""

from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.workspace.commits import commit_of
from termdeck.workspace.files.names import shown
from termdeck.workspace.git import Git, join_records, split_records


def require_room_for(root: Path, branch: str) -> None:
    """git's own --no-overwrite-ignore holds only for a fast-forward."""
    git = Git(root)
    if not (commit := commit_of(root, branch)):
        return  # The merge itself will say so.
    head = commit_of(root, "HEAD")
    if fork := head and git.line("merge-base", head, commit, accept=(0, 1)):
        names = git.run("diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", fork, commit)
    else:
        names = git.run("ls-tree", "-r", "-z", "--name-only", commit)
    taken = {_obstacle(root, Path(name)) for name in split_records(names)} - {""}
    asked = join_records(f"./{name}" for name in sorted(taken))
    ignored = split_records(git.run("check-ignore", "-z", "--stdin", stdin=asked, accept=(0, 1)))
    if ignored:
        listed = shown(", ".join(name.removeprefix("./") for name in ignored[:5]))
        raise TermdeckError(f"merging would overwrite the ignored {listed}; move or trash it first")


def _obstacle(root: Path, name: Path) -> str:
    """The path that a new file at `name` would replace: that one, or a file above it. Or ""."""
    for place in (*reversed(name.parents[:-1]), name):
        if (root / place).is_symlink() or (root / place).is_file():
            return str(place)
    return str(name) if (root / name).is_dir() else ""
