"""Commit a step in the user's own checkout, without their uncommitted lines. Every call blocks."""

import json
import os
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.files import replace_file
from termdeck.workspace.commits import commit_of
from termdeck.workspace.git import Git
from termdeck.workspace.own_lines import OwnLines, Separated
from termdeck.workspace.repository.status import git_folder
from termdeck.workspace.worktrees.merging import require_settled


@dataclass(frozen=True)
class OwnCommit:
    root: Path
    note: Path
    """Holds the commit before HEAD moves, so that a restart does not make it twice."""

    @property
    def index(self) -> Path:
        return git_folder(self.root) / "termdeck-index"

    def stage(self, separated: Separated) -> str:
        """Fill `index`, and leave the user's as it is. Returns the tree."""
        require_settled(self.root)
        return OwnLines(self.root).write_index(separated, self.index)

    def record(self, separated: Separated, commit: str) -> None:
        staged = os.fsdecode(OwnLines(self.root).index_info(separated.staged))
        replace_file(self.note, json.dumps([separated.parent, commit, staged]).encode())

    def conclude(self) -> str:
        """Move HEAD to the recorded commit. "" if there is none, or HEAD has gone elsewhere."""
        if not self.note.exists():
            return ""
        git, (parent, commit, staged) = Git(self.root), json.loads(self.note.read_bytes())
        head = commit_of(self.root, "HEAD")
        if head == parent:
            git.run("update-ref", "-m", "termdeck: step", "HEAD", commit, parent)
        elif head != commit:
            is_behind = git.line("merge-base", commit, head, accept=(0, 1, 128)) == commit
            return str(commit) if is_behind else ""
        git.run("update-index", "-z", "--index-info", stdin=os.fsencode(staged))
        git.run("update-index", "-q", "--refresh", accept=(0, 1))
        return str(commit)
