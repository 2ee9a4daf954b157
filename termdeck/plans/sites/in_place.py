"""A run in the user's own folder: one step at a time, each after a checkpoint."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.history import History
from termdeck.core.run import Run, StepRun
from termdeck.core.text import one_line
from termdeck.plans.model import Step
from termdeck.plans.sites.plan_file import PlanFile
from termdeck.plans.sites.site import Work, blocking
from termdeck.workspace.commits import commit_only


class InPlaceSite:
    def __init__(
        self,
        run: Run,
        plan: PlanFile,
        author: Mapping[str, str] | None,
        history: Callable[[], AbstractContextManager[History]],
    ) -> None:
        """With no `author`, nothing is committed."""
        self._run, self._plan, self._author, self._history = run, plan, author, history
        self._root = Path(run.project)
        self.landing = asyncio.Lock()

    def folder(self, step: StepRun) -> Path:
        return self._root

    async def open(self) -> None:
        self._run.base = self._run.base or await blocking(self._checkpoint, "start")

    async def prepare(self, step: StepRun) -> bool:
        return False

    async def begin(self, step: StepRun) -> tuple[str, list[str]]:
        await blocking(self._plan.adopt, self._root)
        again = f"-{len(step.attempts)}" if len(step.attempts) > 1 else ""
        step.work = step.work or await blocking(self._checkpoint, f"before-{step.id}{again}")
        return step.work, []

    async def capture(self, step: StepRun) -> Work:
        return Work(*await blocking(self._since, step.base))

    async def merge(self, step: StepRun) -> list[str]:
        return []

    async def land(self, step: StepRun, done: Sequence[Step], message: str) -> str:
        await blocking(self._plan.adopt, self._root)
        await blocking(self._plan.place, self._root, done)
        evidence, commit = step.attempts[-1].evidence, ""
        if self._author is not None and evidence:
            paths = [*evidence.changed, self._plan.relative]
            commit = await blocking(commit_only, self._root, self._author, paths, message)
        step.work = ""
        return commit

    async def settle(self) -> None:
        """Steps land in the folder itself."""

    async def put_away(self, step: StepRun) -> None:
        """A failed step's changes stay, and its checkpoint undoes them."""

    async def close(self) -> bytes:
        return (await blocking(self._since, self._run.base))[1]

    def _checkpoint(self, moment: str) -> str:
        name = one_line(f"{self._run.name}-{moment}", 100)
        with self._history() as history:
            if not history.records.checkpoints(name=name):
                history.take(name)
        return name

    def _since(self, checkpoint: str) -> tuple[list[str], bytes]:
        with self._history() as history:
            diff = Diffs(history).to_present(history.resolve(checkpoint))
            patch = "".join(diff.patches()).encode(errors="surrogateescape")
            return [change.path for change in diff.changes], patch
