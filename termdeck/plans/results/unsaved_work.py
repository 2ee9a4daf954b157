"""What a run holds that exists nowhere else. Every call blocks."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.paths import Paths
from termdeck.core.run import Run, StepState
from termdeck.plans.sites.branch import refs_of
from termdeck.plans.sites.plan_file import plan_path_in
from termdeck.workspace.commits import commit_of, current_branch, present_name
from termdeck.workspace.git import Git
from termdeck.workspace.worktrees.listing import (
    LinkedWorktree,
    count_and_name,
    linked_worktrees,
    unsaved_in,
)


@dataclass(frozen=True)
class UnsavedWork:
    worktrees: list[LinkedWorktree]
    refs: list[str]
    branch_tip: str
    """Empty when the branch is gone, or is the user's own."""
    losses: list[str]
    """What removing the run would destroy, in words."""
    code: str
    """A hash of the losses, for `--lose`. A confirmation is void once they have changed."""


def trees_folder(paths: Paths, run: Run) -> Path:
    """Holds the run's worktree, and those of its parallel steps."""
    return (paths.worktrees / run.id).resolve()


def branch_of(run: Run) -> LinkedWorktree:
    """The run's branch. Its base is the one that it was merged into, or else started from."""
    project = Path(run.project)
    head = commit_of(project, f"refs/heads/{run.branch}")
    began = current_branch(project) if run.started_on is None else run.started_on
    base = present_name(project, run.merged_into or began)
    return LinkedWorktree(project, Path(run.folder), head, run.branch, base, True, False, run.name)


def unsaved_files(run: Run, linked: LinkedWorktree) -> list[str]:
    """A worktree's uncommitted files, except the copy of the plan that the driver wrote."""
    files, plan = unsaved_in(replace(linked, head="")).files, plan_path_in(run)
    return [name for name in files if name != plan]


def unsaved_work_of(paths: Paths, run: Run) -> UnsavedWork:
    folder, project = trees_folder(paths, run), Path(run.project)
    if run.options.in_place or not os.path.lexists(project / ".git"):
        return _with_code(run, UnsavedWork([], [], "", _strays(folder, []), ""), [])
    trees = [one for one in linked_worktrees(project, {}) if one.path.is_relative_to(folder)]
    branch = branch_of(run)
    # A detached worktree at the run's tip or base holds no commit that the branch lacks.
    heads = {one.head for one in trees if not one.branch} - {run.tip, run.base} | {branch.head}
    tips = (replace(branch, path=folder / "none", head=head) for head in sorted(heads))
    commits = list(dict.fromkeys(one for tip in tips for one in unsaved_in(tip).commits))
    files = [name for one in trees for name in unsaved_files(run, one)]
    pinned = [name for one in trees for name in unsaved_in(replace(one, head="")).repositories]
    refs = Git(project).line("for-each-ref", "--format=%(refname)", refs_of(run)).splitlines()
    unfinished = [
        step.id
        for step in run.steps
        if step.state is not StepState.COMPLETED and f"{refs_of(run)}/steps/{step.id}" in refs
    ]
    kinds = {"unmerged commit": commits, "uncommitted file": files, "unpushed submodule": pinned}
    losses = [count_and_name(things, noun) for noun, things in kinds.items() if things]
    if unfinished:
        losses.append(f"the work on {count_and_name(unfinished, 'unfinished step')}")
    if run.options.no_commit and run.tip != run.base and not branch.exists:
        losses.append("its uncommitted result")
    found = UnsavedWork(trees, refs, branch.head, losses + _strays(folder, trees), "")
    return _with_code(run, found, [*sorted(heads), *files, *(step.work for step in run.steps)])


def _strays(folder: Path, trees: list[LinkedWorktree]) -> list[str]:
    """Folders that git no longer knows: their repository has moved, or they were damaged."""
    lanes = [one for one in folder.glob("lane-*") if one.is_dir() and not one.is_symlink()]
    entries = {*folder.glob("*"), *(one for lane in lanes for one in lane.iterdir())}
    unknown = entries - {*lanes} - {one.path for one in trees}
    return [f"the files in {path}" for path in sorted(unknown)]


def _with_code(run: Run, found: UnsavedWork, details: list[str]) -> UnsavedWork:
    named = ascii((run.id, found.losses, details))
    return replace(found, code=hashlib.sha256(named.encode()).hexdigest()[:6])
