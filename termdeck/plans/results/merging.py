"""Bring a run's branch into one of the user's. Every call blocks."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run
from termdeck.core.text import one_line
from termdeck.plans.folder import RunFolder
from termdeck.plans.parsing.ticking import only_ticks_differ
from termdeck.plans.results.unsaved_work import branch_of, unsaved_files
from termdeck.plans.sites.plan_file import plan_path_in
from termdeck.workspace.commits import commit_of, current_branch, identity
from termdeck.workspace.git import Git
from termdeck.workspace.worktrees.landing import MergeConflict, land
from termdeck.workspace.worktrees.listing import (
    LinkedWorktree,
    checkout_of,
    count_and_name,
    unsaved_in,
)


def merge_run(
    run: Run, folder: RunFolder, into: str | None, squash: bool, env: Mapping[str, str]
) -> tuple[str, str]:
    """All or nothing. Returns the branch that now holds it, and what was done, in words."""
    if run.options.in_place:
        raise TermdeckError(f"run {run.id} worked in place, so there is nothing to merge")
    if run.options.no_commit:
        raise TermdeckError(f"run {run.id} made no commits; its changes are in {run.folder}")
    branch = branch_of(run)
    branch = replace(branch, base=into or branch.base)
    if not branch.head:
        raise TermdeckError(f"the branch {run.branch} is gone, so there is nothing to merge")
    if files := unsaved_files(run, branch):
        left = count_and_name(files, "uncommitted file")
        raise TermdeckError(f"{run.folder} has {left}; commit or remove that first")
    if not unsaved_in(branch).commits:
        return branch.base, f"{branch.base or 'HEAD'} already holds all that it has committed"
    try:
        with _plan_set_aside(run, branch, folder):
            _land(branch, squash, env)
    except MergeConflict as error:
        files_named = one_line(str(error).partition(" conflicts ")[2].rpartition(";")[0], 400)
        cure = f"`git merge {run.branch}` lets you resolve that"
        raise TermdeckError(f"run {run.id} conflicts {files_named}; {cure}") from error
    return branch.base, f"{'squashed' if squash else 'merged'} {run.branch} into {branch.base}"


def _land(branch: LinkedWorktree, squash: bool, env: Mapping[str, str]) -> None:
    project = branch.repository
    if branch.base == current_branch(project) and not commit_of(project, "HEAD"):
        Git(project).run("merge", "-q", "--ff-only", branch.head)  # The repository is new.
    else:
        land(branch, branch.head, squash, identity(project, env), "")


@contextmanager
def _plan_set_aside(run: Run, branch: LinkedWorktree, folder: RunFolder) -> Iterator[None]:
    """git refuses to replace an uncommitted plan, even by the same one with more ticks."""
    name, checkout = plan_path_in(run), checkout_of(branch.repository, branch.base)
    if not (name and checkout and _is_superseded(checkout, name, branch.head)):
        yield
        return
    path, git = checkout / name, Git(checkout, {"GIT_LITERAL_PATHSPECS": "1"})
    written, staged = path.read_bytes(), git.run("ls-files", "-z", "--stage", "--", name)
    (folder.path / "plan.before-merge.md").write_bytes(written)
    mode, before = path.stat().st_mode, commit_of(checkout, "HEAD")
    try:
        if before and git.run("ls-tree", "HEAD", "--", name):
            git.run("checkout", "-q", "HEAD", "--", name)
        else:
            git.run("update-index", "--force-remove", "--", name)
            path.unlink()
        yield
    finally:
        if commit_of(checkout, "HEAD") == before:
            path.write_bytes(written)
            path.chmod(mode)
            git.run("update-index", "-z", "--index-info", stdin=staged)


def _is_superseded(checkout: Path, name: str, head: str) -> bool:
    git, path = Git(checkout, {"GIT_LITERAL_PATHSPECS": "1"}), checkout / name
    if os.path.islink(path) or not path.is_file():
        return False
    if not git.run("status", "--porcelain", "--untracked-files=all", "--", name):
        return False
    theirs = git.run("cat-file", "--filters", f"{head}:{name}", accept=(0, 128))
    return bool(theirs) and only_ticks_differ(path.read_bytes(), theirs)
