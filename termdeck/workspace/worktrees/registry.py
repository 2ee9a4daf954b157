"""The worktrees of projects, by the names that users give them. Every call blocks."""

import os
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.lookup import NoSuchSession, find_record
from termdeck.core.paths import Paths
from termdeck.core.project import Project, WorktreeRecord, project_holding
from termdeck.core.text import one_line
from termdeck.store.database import Database
from termdeck.store.projects import load_projects, load_worktrees, save_worktree
from termdeck.store.runs import load_run, run_ids
from termdeck.store.sessions import load_sessions
from termdeck.workspace.commits import present_name
from termdeck.workspace.projects.fingerprints import main_checkout
from termdeck.workspace.projects.registry import register_project
from termdeck.workspace.root import workspace_root
from termdeck.workspace.worktrees.listing import LinkedWorktree, linked_worktrees
from termdeck.workspace.worktrees.making import make_worktree


class NoSuchWorktree(TermdeckError):
    pass


def add_worktree(
    database: Database, paths: Paths, project: Project, folder: Path, name: str, carry: bool
) -> tuple[WorktreeRecord, Path]:
    """Make and store a worktree. Returns it, and the place in it that matches `folder`."""
    source = workspace_root(folder)
    record = make_worktree(source, paths.worktrees / project.id, name, carry)
    if parent := load_worktrees(database).get(str(source)):
        # Merge into the parent's base, since the parent's own branch may be removed first.
        record = replace(record, base=parent.base)
    save_worktree(database, record)
    register_project(database, Path(record.path))
    inside = record.path / folder.resolve().relative_to(source)
    return record, inside if inside.is_dir() else Path(record.path)


def repositories(database: Database, cwd: str | None) -> list[Path]:
    """The checkout that holds `cwd`; with None, each project's."""
    if cwd is None:
        folders = [Path(project.folder) for project in load_projects(database)]
    else:
        folders = [main_checkout(Path(cwd))]
    return [folder for folder in folders if (folder / ".git").exists() or folder.suffix == ".git"]


def worktrees_of(database: Database, checkouts: Iterable[Path]) -> list[LinkedWorktree]:
    records = load_worktrees(database)
    present = (checkout for checkout in checkouts if checkout.is_dir())
    found = (linked for checkout in present for linked in linked_worktrees(checkout, records))
    runs = set(run_ids(database))
    return [_as_a_runs(database, replace(one, alias=run_name(one.path, runs))) for one in found]


def _as_a_runs(database: Database, linked: LinkedWorktree) -> LinkedWorktree:
    began = load_run(database, linked.run).started_on if linked.run else None
    return linked if began is None else replace(linked, base=present_name(linked.repository, began))


def run_name(path: Path, runs: Container[str]) -> str:
    """A run's folders are `worktrees/RUN/PROJECT` and `worktrees/RUN/LANE/PROJECT`."""
    for above in path.parents[:2]:
        if above.name in runs and above.parent.name == "worktrees":
            return "-".join(["run", *path.parent.relative_to(above.parent).parts])
    return ""


def worktree_named(database: Database, word: str | None, cwd: str) -> LinkedWorktree:
    """Find it by name or branch in this project, by session or folder, or in any project."""
    folder = os.path.join(cwd, word or "")
    if word and not os.path.isabs(word):
        here = worktrees_of(database, repositories(database, cwd)) if os.path.isdir(cwd) else []
        if found := _called(here, word):
            return found
        with suppress(NoSuchSession):
            folder = find_record(load_sessions(database), word).cwd
    folder = os.path.realpath(folder)
    near = repositories(database, folder) if os.path.isdir(folder) else []
    owner = project_holding(load_projects(database), folder)
    if owner and os.path.lexists(f"{owner.folder}/.git"):
        near.append(Path(owner.folder))
    present = os.path.isdir(folder)
    for linked in worktrees_of(database, dict.fromkeys(reversed(near))):
        if str(linked.path) == folder or (present and Path(folder).is_relative_to(linked.path)):
            return linked
    if word and (found := _called(worktrees_of(database, repositories(database, None)), word)):
        return found
    problem = f"no worktree `{one_line(word)}`" if word else "this folder is in no worktree"
    raise NoSuchWorktree(f"{problem}; `termdeck worktree list --all` lists them")


def _called(worktrees: list[LinkedWorktree], word: str) -> LinkedWorktree | None:
    found = [linked for linked in worktrees if word in (linked.name, linked.branch)]
    if len(found) > 1:
        raise TermdeckError(f"several worktrees are called `{one_line(word)}`; give its folder")
    return found[0] if found else None


def require_free(database: Database, paths: Paths, linked: LinkedWorktree) -> None:
    if linked.locked:
        raise TermdeckError(f"{linked.name} is locked; `git worktree unlock` frees it")
    for run in run_ids(database, only_open=True):
        if linked.path.is_relative_to((paths.worktrees / run).resolve()):
            raise TermdeckError(f"run {run} works there; wait, or `termdeck plan cancel {run}`")
