"""Find a stored run by what the user typed. It blocks."""

from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.text import one_line
from termdeck.store.database import Database
from termdeck.store.projects import workspaces_with
from termdeck.store.runs import load_run, run_ids
from termdeck.workspace.projects.registry import folders_of


def workspaces_at(database: Database, paths: Paths, cwd: str) -> tuple[str, ...]:
    """The workspaces of the project at `cwd`. In a run's worktree, that is the run's project."""
    folder, worktrees = Path(cwd).resolve(), paths.worktrees.resolve()
    if folder.is_relative_to(worktrees) and folder != worktrees:
        for id in run_ids(database, prefix=folder.relative_to(worktrees).parts[0]):
            return workspaces_with(database, load_run(database, id).project)
    return folders_of(database, folder)


def run_named(database: Database, paths: Paths, word: str | None, cwd: str) -> str:
    """The id of the run that `word` begins; without one, of the project's latest run."""
    if not word:
        for id in run_ids(database, workspaces_at(database, paths, cwd), limit=1):
            return id
        raise TermdeckError("this project has no run; `termdeck plan list --all` lists every one")
    found = run_ids(database, prefix=one_line(word).lower() or "-", limit=5)
    if len(found) > 1:
        raise TermdeckError(f"`{word}` begins several runs' ids ({', '.join(found)}); type more")
    if not found:
        raise TermdeckError(f"no run `{one_line(word)}`; `termdeck plan list --all` lists them")
    return found[0]
