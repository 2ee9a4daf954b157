"""A run on its own branch and worktree. Steps that run side by side get a worktree each."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from pathlib import Path

from termdeck.core.checkpoint import CallLog
from termdeck.core.run import Run, StepRun, StepState
from termdeck.plans.model import Step
from termdeck.plans.sites.plan_file import PlanFile
from termdeck.plans.sites.site import MakeCommit, StepChanges
from termdeck.plans.threads import blocking
from termdeck.workspace.commits import commit_of
from termdeck.workspace.git import Git, join_records, split_records
from termdeck.workspace.repository.status import git_folder
from termdeck.workspace.worktrees.disposable import RunWorktree
from termdeck.workspace.worktrees.leftovers import leftovers_in
from termdeck.workspace.worktrees.making import copy_included, included_files

_BY_HAND = "Keep the changes that were made by hand"


def refs_of(run: Run) -> str:
    """The prefix of the refs that keep git from collecting a run's work that is on no branch."""
    return f"refs/termdeck/{run.id}"


def _unverified(step: StepRun) -> str:
    return f"Unverified work on: {step.title}"


class BranchSite:
    def __init__(
        self,
        run: Run,
        plan: PlanFile,
        author: Mapping[str, str],
        save: Callable[[], Awaitable[None]],
    ) -> None:
        self._run, self._plan, self._author, self._save = run, plan, author, save
        self._repository = Path(run.project)
        self._main = RunWorktree(self._repository, Path(run.folder), author)
        self._worktree_lock = asyncio.Lock()
        """Held while the run's own worktree, or git's list of worktrees, is in use."""
        self.landing = asyncio.Lock()

    def folder(self, step: StepRun) -> Path:
        return self._worktree(step).path

    async def open(self) -> None:
        run = self._run
        if not await blocking(lambda: self._main.exists):
            # The user may have removed the worktree, and gone on with the branch elsewhere.
            if run.shown == run.tip and not run.options.no_commit:
                run.tip = await blocking(commit_of, self._repository, run.branch) or run.tip
            run.shown = ""
            await self._create(self._main, run.tip)
        if not any(step.alone for step in run.steps):
            await self.settle()

    async def prepare(self, step: StepRun) -> bool:
        """Only the ignored files that the setup then leaves will last: `begin` removes the rest."""
        worktree = self._worktree(step)
        if str(worktree.path) in self._run.prepared and await blocking(lambda: worktree.exists):
            return False
        base = await self._claim(step)
        if not step.alone:
            await blocking(worktree.show, base, base)
        await blocking(self._copy_included, worktree.path)
        return True

    async def claim(self, step: StepRun) -> str:
        base = await self._claim(step)
        if not step.alone:
            await blocking(self._worktree(step).show, base, base)
            await blocking(self._plan.place, self.folder(step))
        return base

    async def rewind(self, step: StepRun, commit: str) -> None:
        await blocking(self._worktree(step).hold, commit)
        await blocking(self._plan.place, self.folder(step))

    async def begin(self, step: StepRun, claimed: str) -> tuple[str, list[str]]:
        if step.alone:
            await blocking(self._main.hold, claimed)
        conflicts = await blocking(self._lay_out, step, claimed)
        step.marked = sorted({*step.marked, *conflicts})
        return claimed, conflicts

    async def capture(self, step: StepRun, log: CallLog | None) -> StepChanges:
        step.work = await blocking(self._commit_work, step, step.base)
        return await blocking(self._described, step)

    async def rewritten(self, step: StepRun) -> list[str]:
        """Only modified files count.

        A check's new files are litter, and a deletion could lose work.
        """
        options = ("-z", "--name-only", "--no-renames", "--diff-filter=M", "--ignore-submodules")
        names = await blocking(self._git(step).run, "diff", *options, step.work, "--")
        return [name for name in split_records(names) if name != self._plan.relative]

    async def amend(self, step: StepRun, files: Sequence[str]) -> StepChanges:
        def amended() -> str:
            git, worktree = self._git(step), self._worktree(step)
            git.run("read-tree", "--reset", step.work)
            git.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=join_records(files))
            work = worktree.commit(git.line("write-tree"), step.base, _unverified(step))
            worktree.show(work, step.base)
            self._plan.place(worktree.path)
            return work

        step.work = await blocking(amended)
        return await blocking(self._described, step)

    async def merge(self, step: StepRun) -> list[str]:
        if step.alone:
            return []
        async with self._worktree_lock:
            tip = await self._catch_up()
        if tip != step.base:
            if conflicts := await blocking(self._lay_out, step, tip):
                return conflicts
            step.work, step.base = await blocking(self._commit_work, step, tip), tip
        return []

    async def unresolved(self, step: StepRun) -> list[str]:
        worktree = self._worktree(step)
        files = step.marked and await blocking(worktree.marked, step.base, step.work, step.marked)
        if files:
            tree = await blocking(worktree.without, step.work, step.base, files)
            step.work = await blocking(worktree.commit, tree, step.base, _unverified(step))
            # A conflict costs no attempt, and neither does the first failure to resolve it.
            before = [one.evidence for one in step.attempts[-2:-1]]
            step.extra_attempts += any(one and one.conflicts for one in before)
        return files

    async def stage(self, step: StepRun) -> Path | None:
        worktree = self._worktree(step)
        await blocking(worktree.show, step.work, step.base, self._run.branch if step.alone else "")
        await blocking(self._plan.place, worktree.path)
        return await blocking(git_folder, worktree.path) / "index"

    async def restaged(self, step: StepRun) -> list[str]:
        options = ("--cached", "-z", "--name-only", "--no-renames")
        names = await blocking(self._git(step).run, "diff-index", *options, step.work, "--")
        return [name for name in split_records(names) if name != self._plan.relative]

    async def land(self, step: StepRun, done: Sequence[Step], commit: MakeCommit) -> str:
        def ticked() -> str:
            self._plan.place(worktree.path, done)
            return worktree.with_file(step.work, self._plan.relative)

        worktree = self._worktree(step)
        landed = await commit(await blocking(ticked), [step.base])
        # A step that is beginning may be reading the tip, so wait for it.
        async with self._worktree_lock:
            self._run.tip, step.work = landed, ""
        return "" if self._run.options.no_commit else landed

    async def settle(self) -> None:
        async with self._worktree_lock:
            await self._show()

    async def put_away(self, step: StepRun) -> None:
        ref = f"{refs_of(self._run)}/steps/{step.id}"
        if step.work:
            await blocking(self._main.keep, ref, step.work)
        elif step.state is StepState.COMPLETED and len(step.attempts) > 1:
            await blocking(self._main.forget, ref)
        if step.alone:
            # Saved first: once the folder is reset, capturing it again would lose the work.
            step.base = ""
            await self._save()
            await self.settle()

    async def close(self) -> bytes:
        held = {self.folder(step) for step in self._run.steps if step.lane is not None}
        main = self._main
        for path in await blocking(lambda: list(main.path.parent.glob("lane-*/*/.git"))):
            if path.parent not in held:
                await blocking(RunWorktree(self._repository, path.parent, self._author).remove)
        return await blocking(main.patch, self._run.base, self._run.tip)

    def _worktree(self, step: StepRun) -> RunWorktree:
        if step.alone:
            return self._main
        path = self._main.path.parent / f"lane-{step.lane}" / self._main.path.name
        return RunWorktree(self._repository, path, self._author)

    async def _claim(self, step: StepRun) -> str:
        """Make its worktree the step's to change. Returns the commit to start from."""
        worktree = self._worktree(step)
        async with self._worktree_lock:
            base = await self._catch_up()
            if step.alone:
                self._run.shown = ""
                await self._save()
            elif not await blocking(lambda: worktree.exists):
                await self._create(worktree, base)
        return base

    async def _create(self, worktree: RunWorktree, commit: str) -> None:
        self._run.prepared = [path for path in self._run.prepared if path != str(worktree.path)]
        await self._save()
        await blocking(worktree.create, commit)

    def _copy_included(self, folder: Path) -> None:
        for file in included_files(self._repository):
            copy_included(self._repository / file, folder / file, folder)

    def _lay_out(self, step: StepRun, base: str) -> list[str]:
        worktree = self._worktree(step)
        if not step.alone:
            worktree.show(base, base)
        conflicts = worktree.carry(step.work, base) if step.work else []
        self._plan.place(worktree.path)
        return conflicts

    def _commit_work(self, step: StepRun, base: str) -> str:
        worktree = self._worktree(step)
        tree = worktree.snapshot(base, self._never_changed())
        return worktree.commit(tree, base, _unverified(step))

    def _never_changed(self) -> list[str]:
        """The files that no step commits.

        A copy of `.env` stays private even if `.gitignore` changes.
        """
        return [*filter(None, [self._plan.relative]), *included_files(self._repository)]

    def _described(self, step: StepRun) -> StepChanges:
        worktree, ends = self._worktree(step), (step.base, step.work)
        # `leftovers_in` runs at low priority and can be slow, so it is skipped where possible.
        any_ignored = self._git(step).run("ls-files", "-oi", "--exclude-standard", "--directory")
        unseen = leftovers_in(worktree.path, self._repository).own if any_ignored else []
        ignored = [path for path in unseen if path != self._plan.relative]
        return StepChanges(worktree.changed(*ends), worktree.patch(*ends), ignored)

    def _git(self, step: StepRun) -> Git:
        folder = self.folder(step)
        return Git(folder, {"GIT_CEILING_DIRECTORIES": str(folder.parent)})

    async def _catch_up(self) -> str:
        """The tip, with anything that the user has changed or committed in the run's worktree."""
        run = self._run
        if (
            run.shown == run.tip
            and (found := await blocking(self._with_users_changes, run.tip)) != run.tip
        ):
            run.tip = found
            await self._save()
        await self._show()
        return run.tip

    def _with_users_changes(self, tip: str) -> str:
        main = self._main
        if main.is_at(tip, self._run.branch, unless=self._plan.relative):
            return tip
        if not self._run.options.no_commit:
            tip = commit_of(self._repository, self._run.branch) or tip
        tree = main.snapshot(tip, self._never_changed())
        return tip if tree == main.tree_of(tip) else main.commit(tree, tip, _BY_HAND)

    async def _show(self) -> None:
        run, tip = self._run, self._run.tip
        if run.shown == tip:
            return
        if run.options.no_commit:
            await blocking(self._main.keep, f"{refs_of(run)}/tip", tip)
        await blocking(self._main.show, tip, run.base if run.options.no_commit else tip, run.branch)
        await blocking(self._plan.place, self._main.path)
        run.shown = tip

    async def originals(self, step: StepRun, paths: Collection[str]) -> dict[str, bytes | None]:
        def read() -> dict[str, bytes | None]:
            git, options = self._git(step), ("-r", "-z", "--no-renames", "--diff-filter=a")
            records = split_records(git.run("diff-tree", *options, step.base, step.work))
            return {
                path: git.run("cat-file", "--filters", f"{step.base}:{path}")
                if modes.startswith(":100")  # A file, and not a link or a submodule.
                else None
                for modes, path in zip(records[::2], records[1::2], strict=True)
                if path in paths
            }

        return await blocking(read)
