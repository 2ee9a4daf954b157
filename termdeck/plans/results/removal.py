"""Remove a run that has stopped: its worktrees, branch, refs and records."""

import shutil
from contextlib import suppress
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.run import Run
from termdeck.deck.deck import Deck
from termdeck.plans.control import RunControl
from termdeck.plans.driver.drivers import Drivers
from termdeck.plans.folder import RunFolder
from termdeck.plans.results.unsaved_work import UnsavedWork, trees_folder, unsaved_work_of
from termdeck.plans.runs import Runs
from termdeck.plans.threads import blocking
from termdeck.store.runs import delete_run
from termdeck.workspace.git import Git
from termdeck.workspace.worktrees import removing
from termdeck.workspace.worktrees.listing import checkout_of


class RunWouldLose(TermdeckError):
    """Removing the run needs a yes to `losses`, given as `code`."""

    def __init__(self, run: Run, found: UnsavedWork) -> None:
        self.losses, self.code = " and ".join(found.losses), found.code
        cure = f"`termdeck plan remove {run.id} --lose {self.code}` accepts that"
        super().__init__(f"removing run {run.id} would lose {self.losses}; {cure}")


async def remove_run(deck: Deck, run: Run, lose: str | None) -> list[str]:
    """Returns notes on what was kept.

    The record is deleted last, so a failed removal can be rerun.
    """
    runs = deck.part(Runs)
    async with RunControl(deck, run).held_at_rest():
        folders = [(one.name, cwd) for one in deck.sessions for cwd in (one.record.cwd, one.folder)]
        told = await blocking(_clear, deck.paths, run, lose, folders)
        await deck.store.run(delete_run, run.id)
        runs.forget(run)
        deck.part(Drivers).forget(run)
    return told


def _clear(paths: Paths, run: Run, lose: str | None, sessions: list[tuple[str, str]]) -> list[str]:
    trees, found = trees_folder(paths, run), unsaved_work_of(paths, run)
    for name, cwd in sessions:
        if Path(cwd).resolve().is_relative_to(trees):
            raise TermdeckError(f"{name} is open in the run's worktree; `termdeck close` it first")
    for linked in found.worktrees:
        if linked.locked:
            raise TermdeckError(f"{linked.path} is locked; `git worktree unlock` frees it")
    if found.losses and lose != found.code:
        raise RunWouldLose(run, found)
    told = [note for linked in found.worktrees for note in removing.remove(linked, True, paths)]
    git = Git(Path(run.project))
    if found.branch_tip and checkout_of(git.folder, run.branch):
        told.append(f"kept the branch {run.branch}, which is checked out")
    elif found.branch_tip:
        git.run("update-ref", "-d", f"refs/heads/{run.branch}", found.branch_tip)
    for ref in found.refs:
        git.run("update-ref", "-d", ref)
    for folder in (trees, RunFolder.of(paths, run.id).path):
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
    return told
