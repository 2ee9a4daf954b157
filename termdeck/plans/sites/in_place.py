"""A run in the user's own folder: one step at a time, each after a checkpoint."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

from termdeck.checkpoints.credits import Author
from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.core.checkpoint import CallLog, Checkpoint, Stint
from termdeck.core.errors import TermdeckError
from termdeck.core.files import replace_file
from termdeck.core.paths import private_folder
from termdeck.core.run import Attempt, Run, StepRun
from termdeck.core.text import one_line
from termdeck.plans.folder import RunFolder
from termdeck.plans.model import Step
from termdeck.plans.parsing.ticking import tick
from termdeck.plans.sites.own_commit import OwnCommit
from termdeck.plans.sites.plan_file import PlanFile
from termdeck.plans.sites.site import MakeCommit, StepChanges
from termdeck.plans.sites.step_edits import authors_since, edits_in
from termdeck.plans.threads import blocking
from termdeck.workspace.commits import current_branch, present_name
from termdeck.workspace.own_lines import OwnLines, Separated

_AUTHORS = "authors.json"


class InPlaceSite:
    def __init__(
        self,
        run: Run,
        plan: PlanFile,
        records: RunFolder,
        history: Callable[[], AbstractContextManager[CheckpointHistory]],
    ) -> None:
        self._run, self._plan, self._history = run, plan, history
        self._root, self._records = Path(run.project), records
        self.landing = asyncio.Lock()

    def folder(self, step: StepRun) -> Path:
        return self._root

    async def open(self) -> None:
        self._run.base = self._run.base or await blocking(self._checkpoint, "start")

    async def prepare(self, step: StepRun) -> bool:
        return False

    async def claim(self, step: StepRun) -> str:
        await blocking(self._require_its_branch)
        return ""

    async def rewind(self, step: StepRun, commit: str) -> None:
        """The user's folder is never reset."""

    async def begin(self, step: StepRun, claimed: str) -> tuple[str, list[str]]:
        await blocking(self._plan.adopt, self._root)
        before = await blocking(self._checkpoint, self._before(step, len(step.attempts)))
        step.work = step.work or before
        return step.work, []

    async def capture(self, step: StepRun, log: CallLog | None) -> StepChanges:
        await blocking(self._note_authors, step, log)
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

    async def unresolved(self, step: StepRun) -> list[str]:
        return []

    async def stage(self, step: StepRun) -> Path | None:
        own = self._own_commit(step)
        if await blocking(own.note.exists):
            return None
        separated = await blocking(self._separate, step)
        if separated.entangled or not separated.committed:
            return None
        await blocking(own.stage, separated)
        return own.index

    async def restaged(self, step: StepRun) -> list[str]:
        """A hook's `git add` would take the user's lines too, so it counts for nothing."""
        return []

    async def land(self, step: StepRun, done: Sequence[Step], commit: MakeCommit) -> str:
        await blocking(self._plan.adopt, self._root)
        await blocking(self._plan.place, self._root, done)
        landed = "" if self._run.options.no_commit else await self._commit(step, done, commit)
        step.work = ""
        return landed

    async def settle(self) -> None:
        """Steps land in the folder itself."""

    async def put_away(self, step: StepRun) -> None:
        """A failed step's changes stay, and its checkpoint undoes them."""
        if step.work and not self._run.options.no_commit:
            await blocking(self._own_commit(step).index.unlink, missing_ok=True)
            await blocking(self._checkpoint, f"after-{step.id}-{len(step.attempts)}")

    async def close(self) -> bytes:
        return (await blocking(self._since, self._run.base, None))[0].patch

    async def _commit(self, step: StepRun, done: Sequence[Step], commit: MakeCommit) -> str:
        own, evidence = self._own_commit(step), step.attempts[-1].evidence
        while not (landed := await blocking(own.conclude)):
            separated = await blocking(self._separate, step)
            if evidence and separated.entangled:
                # Half of a step would be a commit that no check has seen.
                evidence.entangled = separated.entangled
                break
            await blocking(self._add_ticks, separated, done)
            if not separated.committed:
                break
            tree = await blocking(own.stage, separated)
            made = await commit(tree, [separated.parent] if separated.parent else [])
            await blocking(own.record, separated, made)
        await blocking(own.index.unlink, missing_ok=True)
        return landed

    def _own_commit(self, step: StepRun) -> OwnCommit:
        return OwnCommit(self._root, self._digest_file(step).with_name("commit.json"))

    def _require_its_branch(self) -> None:
        run = self._run
        if run.options.no_commit or not run.branch:
            return
        branch = current_branch(self._root)
        if branch != run.branch and branch != present_name(self._root, run.branch):
            raise TermdeckError(
                f"your checkout is on {branch or 'no branch'} now, and the run commits to "
                f"{run.branch}; switch back"
            )

    def _note_authors(self, step: StepRun, log: CallLog | None) -> None:
        """Record who changed each file.

        That rests on modification times, which a later write loses.
        """
        attempt, found = step.attempts[-1], {}
        earlier = next((one for one in reversed(step.attempts[:-1]) if one.evidence), None)
        if earlier and earlier.evidence and not earlier.landed:
            found = dict.fromkeys(earlier.evidence.changed, Author.TURN)
            found |= self._authors(step, earlier)
        if log:
            with self._history() as history:
                start = history.resolve(self._named(self._before(step, len(step.attempts))))
                now = authors_since(history, start, Stint("", attempt.started_at, log=log))
            for path, author in now.items():
                found[path] = author if found.get(path, author) is author else Author.UNCLEAR
        note = private_folder(self._records.attempt(step, attempt)) / _AUTHORS
        replace_file(note, json.dumps(found).encode())

    def _authors(self, step: StepRun, attempt: Attempt) -> dict[str, Author]:
        note = self._records.attempt(step, attempt) / _AUTHORS
        noted = json.loads(note.read_bytes()) if note.exists() else {}
        return {path: Author(author) for path, author in noted.items()}

    def _separate(self, step: StepRun) -> Separated:
        self._require_its_branch()
        evidence, lines = step.attempts[-1].evidence, OwnLines(self._root)
        paths = {*(evidence.changed if evidence else ())} - {self._plan.relative}
        with self._history() as history:
            edits, unknown = edits_in(history, self._spans(step, history), paths, lines)
        separated = lines.separate(edits)
        authors = self._authors(step, step.attempts[-1])
        unclear = (path for path in paths if authors.get(path) is Author.UNCLEAR)
        separated.entangled = sorted({*separated.entangled, *unknown, *unclear})
        return separated

    def _add_ticks(self, separated: Separated, done: Sequence[Step]) -> None:
        """Add the plan's new ticks to the commit. Any other change to the plan is the user's."""
        if self._plan.relative:
            OwnLines(self._root).revise(
                separated, self._plan.relative, lambda old: tick(old, *done)
            )

    def _spans(self, step: StepRun, history: CheckpointHistory) -> Iterator[tuple[str, str]]:
        """The snapshots around each of its attempts. What changed between two is the user's."""

        def taken(moment: str) -> list[Checkpoint]:
            return history.records.checkpoints(name=self._named(moment))

        start = history.resolve(step.work)
        for number in range(1, len(step.attempts)):
            around = taken(f"after-{step.id}-{number}") + taken(self._before(step, number + 1))
            if len(around) == 2 and around[0].number > start.number:
                yield start.snapshot, around[0].snapshot
                start = around[1]
        recorded = self._digest_file(step).with_name("snapshot")
        end = recorded.read_text() if recorded.exists() else Diffs(history).to_present(start).end
        yield start.snapshot, end

    def _before(self, step: StepRun, attempt: int) -> str:
        """The second attempt at `api` must not take the checkpoint of a step called `api-2`."""
        if attempt == 1:
            return f"before-{step.id}"
        name = f"{step.id}-{attempt}"
        is_taken = any(other.id == name for other in (*self._run.steps, *self._run.removed))
        return f"before-{step.id}@{attempt}" if is_taken else f"before-{name}"

    def _named(self, moment: str) -> str:
        return one_line(f"{self._run.name}-{moment}", 100)

    def _checkpoint(self, moment: str) -> str:
        name = self._named(moment)
        with self._history() as history:
            if not history.records.checkpoints(name=name):
                history.take(name)
        return name

    def _record(self, step: StepRun, only: Collection[str] | None) -> StepChanges:
        authors = self._authors(step, step.attempts[-1])
        others = sorted(path for path in authors if authors[path] is Author.OTHER)
        work, snapshot = self._since(step.base, only, others)
        (private_folder(self._digest_file(step).parent) / "snapshot").write_text(snapshot)
        self._digest_file(step).write_text(json.dumps(self._digests(work.files)))
        return replace(work, not_its_own=others)

    def _digest_file(self, step: StepRun) -> Path:
        return self._records.attempt(step, step.attempts[-1]) / "digests.json"

    def _since(
        self, checkpoint: str, only: Collection[str] | None, without: Collection[str] = ()
    ) -> tuple[StepChanges, str]:
        """The changes since a checkpoint, and the id of a snapshot of the present."""
        with self._history() as history:
            diff = Diffs(history).to_present(history.resolve(checkpoint))
            changes = [one for one in diff.changes if only is None or one.path in only]
            changes = [one for one in changes if one.path not in without]
            patch = "".join(map(diff.patch, changes)).encode(errors="surrogateescape")
            return StepChanges([change.path for change in changes], patch), diff.end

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
