"""A run in the user's own folder: one step at a time, each after a checkpoint."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.core.paths import private_folder
from termdeck.core.run import Run, StepRun
from termdeck.core.text import one_line
from termdeck.plans.folder import RunFolder
from termdeck.plans.model import Step
from termdeck.plans.sites.plan_file import PlanFile
from termdeck.plans.sites.site import StepChanges, blocking
from termdeck.workspace.commits import commit_only


class InPlaceSite:
    def __init__(
        self,
        run: Run,
        plan: PlanFile,
        records: RunFolder,
        author: Mapping[str, str] | None,
        history: Callable[[], AbstractContextManager[CheckpointHistory]],
    ) -> None:
        """With no `author`, nothing is committed."""
        self._run, self._plan, self._author, self._history = run, plan, author, history
        self._root, self._records = Path(run.project), records
        self.landing = asyncio.Lock()

    def folder(self, step: StepRun) -> Path:
        return self._root

    async def open(self) -> None:
        self._run.base = self._run.base or await blocking(self._checkpoint, "start")

    async def prepare(self, step: StepRun) -> bool:
        return False

    async def claim(self, step: StepRun) -> str:
        return ""

    async def rewind(self, step: StepRun, commit: str) -> None:
        """The user's folder is never reset."""

    async def begin(self, step: StepRun, claimed: str) -> tuple[str, list[str]]:
        await blocking(self._plan.adopt, self._root)
        again = f"-{len(step.attempts)}" if len(step.attempts) > 1 else ""
        step.work = step.work or await blocking(self._checkpoint, f"before-{step.id}{again}")
        return step.work, []

    async def capture(self, step: StepRun) -> StepChanges:
        return await blocking(self._record, step, None)

    async def rewritten(self, step: StepRun) -> list[str]:
        """Only files that the step changed count: a change to any other may be the user's."""
        recorded = json.loads(await blocking(self._digest_file(step).read_bytes))
        now = await blocking(self._digests, recorded)
        return [path for path in recorded if now[path] != recorded[path]]

    async def amend(self, step: StepRun, files: Sequence[str]) -> StepChanges:
        evidence = step.attempts[-1].evidence
        return await blocking(self._record, step, {*files, *(evidence.changed if evidence else ())})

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
        return (await blocking(self._since, self._run.base, None)).patch

    def _checkpoint(self, moment: str) -> str:
        name = one_line(f"{self._run.name}-{moment}", 100)
        with self._history() as history:
            if not history.records.checkpoints(name=name):
                history.take(name)
        return name

    def _record(self, step: StepRun, only: Collection[str] | None) -> StepChanges:
        work = self._since(step.base, only)
        private_folder(self._digest_file(step).parent)
        self._digest_file(step).write_text(json.dumps(self._digests(work.files)))
        return work

    def _digest_file(self, step: StepRun) -> Path:
        return self._records.attempt(step, step.attempts[-1]) / "digests.json"

    def _since(self, checkpoint: str, only: Collection[str] | None) -> StepChanges:
        with self._history() as history:
            diff = Diffs(history).to_present(history.resolve(checkpoint))
            changes = [one for one in diff.changes if only is None or one.path in only]
            patch = "".join(map(diff.patch, changes)).encode(errors="surrogateescape")
            return StepChanges([change.path for change in changes], patch)

    def _digests(self, paths: Iterable[str]) -> dict[str, str]:
        digests = dict.fromkeys(paths, "")
        for path in digests:
            if (self._root / path).is_file():
                with suppress(OSError), (self._root / path).open("rb") as file:
                    digests[path] = hashlib.file_digest(file, "sha256").hexdigest()
        return digests

    async def originals(self, step: StepRun, paths: Collection[str]) -> dict[str, bytes | None]:
        def read() -> dict[str, bytes | None]:
            with self._history() as history:
                changes = Diffs(history).to_present(history.resolve(step.base)).changes
                return {
                    change.path: history.objects.read(change.old.blob) if change.old else None
                    for change in changes
                    if change.path in paths and (change.old or change.uncovered)
                }

        return await blocking(read)
