"""A worktree for one landing, in which hooks and checks see exactly what would land."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.core.text import one_line
from termdeck.plans.landing.committer import write_anew
from termdeck.plans.landing.pane import LandingPane, ProgramFailed, ProgramResult
from termdeck.plans.landing.request import LandingChecks
from termdeck.plans.threads import blocking
from termdeck.workspace.git import GitError
from termdeck.workspace.redirect.environment import redirected, redirected_command
from termdeck.workspace.repository.status import git_folder
from termdeck.workspace.worktrees.disposable import RunWorktree
from termdeck.workspace.worktrees.listing import LinkedWorktree
from termdeck.workspace.worktrees.making import copy_included, included_files
from termdeck.workspace.worktrees.packages import lend_packages

_NOT_FOUND = 127


class CheckFailed(ProgramFailed):
    def __init__(self, command: str, ran: ProgramResult, linked: LinkedWorktree) -> None:
        self.linked, self.lacks_tool = linked, ran.exit_code == _NOT_FOUND
        what = f"`{one_line(command, 100)}` fails once it is merged with {linked.base}"
        update = f"`termdeck worktree update {linked.name}` gives you that tree to mend"
        cure = f"nothing was merged; {update}, and --no-check lands it anyway"
        if self.lacks_tool:
            cure += "; if a new worktree lacks a tool, install that with "
            cure += "`termdeck init --setup CMD`"
        super().__init__(what, ran.output, cure)


class Trial:
    def __init__(self, linked: LinkedWorktree, home: Path, author: Mapping[str, str]) -> None:
        self._linked, self._home = linked, home
        self._worktree = RunWorktree(linked.repository, home / linked.repository.name, author)
        self.folder = self._worktree.path

    async def open(
        self, pane: LandingPane, tree: str, parent: str, setup: str, checks: LandingChecks
    ) -> dict[str, str]:
        """Make it anew, with the merged `tree`. Returns the environment for what runs there."""
        await blocking(self._fill, tree, parent)
        if not setup:
            # A container has no use for what was installed outside it.
            sources = [self._linked.path, *([] if pane.container else [self._linked.repository])]
            named = None if pane.container else [command for command, _ in checks]
            await blocking(lend_packages, sources, self.folder, named)
        env = await self._environment(pane)
        if setup:
            ran = await pane.check(f"setup: {setup}", setup, self.folder, env)
            if not ran.passed:
                what = f"the setup command `{one_line(setup, 100)}` failed on the merged tree"
                raise ProgramFailed(what, ran.output, "nothing was merged")
            env = await self._environment(pane)
        return env

    async def stage(self, tree: str, parent: str, merged: str = "") -> None:
        """Arrange the worktree as it is just before a commit on `parent`, or a merge into it."""
        await blocking(self._worktree.show, tree, parent)
        note = await blocking(git_folder, self.folder) / "MERGE_HEAD"
        if merged:
            await blocking(write_anew, note, f"{merged}\n".encode())
        else:
            await blocking(note.unlink, missing_ok=True)

    async def check(self, pane: LandingPane, commit: str, checks: LandingChecks) -> None:
        await self.stage(commit, commit)
        for (command, _), variables in checks.items():
            checkout = self.folder if pane.container else self._linked.repository
            here = await blocking(redirected_command, command, checkout, self.folder)
            ran = await pane.check(
                f"check: {command}", here, self.folder, {**pane.env, **variables}
            )
            if not ran.passed:
                raise CheckFailed(command, ran, self._linked)

    def remove(self) -> None:
        """Remove the worktree. It holds only copies, so nothing is lost. It blocks."""
        if self._worktree.exists:
            with suppress(GitError):
                self._worktree.remove()
        shutil.rmtree(self._home, ignore_errors=True)

    async def _environment(self, pane: LandingPane) -> dict[str, str]:
        if pane.container:
            return dict(pane.env)
        repository, scratch = self._linked.repository, self._home / ".redirect"
        others = [str(self._linked.path)]
        return await blocking(redirected, pane.env, repository, self.folder, scratch, others)

    def _fill(self, tree: str, parent: str) -> None:
        repository = self._linked.repository
        self.remove()
        self._worktree.create(parent)
        self._worktree.show(tree, parent)
        for file in included_files(repository):
            copy_included(repository / file, self.folder / file, self.folder)
