"""Once a step's checks pass: do they show that it was done, or is a reviewer needed?"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from termdeck.core.run import Doubt, DoubtKind, Evidence, StepRun, StepState
from termdeck.core.secrets import masked
from termdeck.core.text import listed
from termdeck.plans.driver.checks import CheckRunner
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.roles import own_checks
from termdeck.plans.proof.check_text import only_looks
from termdeck.plans.proof.doubts import (
    HOLDS_ITS_TESTS,
    Finding,
    lack_of_proof,
    last_review,
    quoted,
    undoes,
    weakenings,
)
from termdeck.plans.proof.known import Check
from termdeck.plans.threads import blocking

_LASTING = (
    DoubtKind.LOST_LINES,
    DoubtKind.BUILD_EDITED,
    DoubtKind.CHECK_CHANGED,
    DoubtKind.UNCOMMITTED,
    DoubtKind.UNDOES_STEP,
)


class Weighing:
    def __init__(
        self, context: RunContext, checks: CheckRunner, step: StepRun, evidence: Evidence
    ) -> None:
        self._context, self._checks, self._step, self._evidence = context, checks, step, evidence
        self._attempt = step.attempts[-1]

    async def doubts(self, ids: Sequence[str], beside: Iterable[str]) -> list[Doubt]:
        """The doubts about the steps `ids`. It also fills in the evidence's `turned`.

        The steps `beside` were worked on at the same time, so their work may have made a check
        pass.
        """
        evidence, site = self._evidence, self._context.site
        inner = (path for path in evidence.changed if path.endswith(HOLDS_ITS_TESTS))
        paths = {*evidence.sensitive, *inner}
        originals = await site.originals(self._step, paths) if paths else {}
        common = await blocking(
            lambda: [*weakenings(self._checks.folder, evidence.sensitive, originals)]
        )
        common += await self._undone_steps()
        if not evidence.changed:
            common.append((DoubtKind.EMPTY_DIFF, "its worker changed no file"))
        if evidence.altered:
            text = f"{listed(evidence.altered)} changed, and will not be committed"
            common.append((DoubtKind.UNCOMMITTED, text))
        together = {*beside, self._step.id, *self._attempt.squad}
        found = {id: await self._of_step(id, together - {id}) for id in ids}
        if not (common or all(found.values())):
            common = await self._owed_to_the_tests(ids, originals)
        return [Doubt(id, *one) for id in ids for one in dict.fromkeys([*common, *found[id]])]

    async def _of_step(self, id: str, others: Iterable[str]) -> list[Finding]:
        context, evidence = self._context, self._evidence
        plan, options = context.plan, context.run.options
        checks = [
            check for check, owner in (await self._checks.required([id])).items() if owner == id
        ]
        red = {
            masked(one.command)
            for one in self._attempt.before
            if not one.passed and one.step in ("", id)
        }
        green = {masked(one.command) for one in evidence.checks if one.passed}
        turned = [check for check in checks if masked(check.command) in red & green]
        shared = await self._checks.required(others) if turned else {}
        # The project's check belongs to no one step, unless the run has no other.
        mine = own_checks(plan.by_id[id], plan, options)
        own = [
            check.command
            for check in turned
            if check not in shared and (check.command in mine or len(plan.steps) == 1)
        ]
        commands, lasting = [check.command for check in checks], []
        # A step that is done again keeps what its landed work proved, and what that left in doubt.
        if earlier := self._landed_evidence(id):
            proved = {*map(masked, earlier.turned.get(id, ()))}
            own = [one for one in commands if one in own or masked(one) in proved]
            if not ((review := last_review(id, earlier)) and review.passed):
                doubts = (one for one in earlier.doubts or () if one.step == id)
                lasting = [(one.kind, one.text) for one in doubts if one.kind in _LASTING]
        evidence.turned[id] = own
        if commands and not (own or self._attempt.before):  # 0.1.0 began this attempt.
            return [*lasting, (DoubtKind.NO_CHECK, "its checks were not run before the work")]
        return [*lasting, *lack_of_proof(commands, own or [one.command for one in turned], own)]

    async def _undone_steps(self) -> list[Finding]:
        """Find earlier steps whose work this one removes.

        A step that turned a check green is left out, because the final checks will guard its work.
        """
        context, changed = self._context, {*self._evidence.changed}
        unguarded = [
            (step, attempt)
            for step in context.run.steps
            for attempt in step.attempts[-1:]
            if attempt.landed and step.state is StepState.COMPLETED
            if (theirs := attempt.evidence) and not theirs.turned.get(step.id)
            if not changed.isdisjoint(theirs.changed)
        ]
        if not unguarded:
            return []
        originals = await context.site.originals(self._step, changed)
        patches = {step.id: context.journal.folder.patch(step, one) for step, one in unguarded}
        folder = self._checks.folder
        ids = await blocking(
            lambda: [id for id in patches if undoes(patches[id], folder, originals)]
        )
        return [(DoubtKind.UNDOES_STEP, f"it removes most of what step {id} added") for id in ids]

    def _landed_evidence(self, id: str) -> Evidence | None:
        attempts = reversed(self._context.journal.step(id).attempts)
        return next((attempt.evidence for attempt in attempts if attempt.landed), None)

    async def _owed_to_the_tests(
        self, ids: Sequence[str], originals: Mapping[str, bytes | None]
    ) -> list[Finding]:
        """Undo the worker's changes to tests and build files, and see if the checks still pass.

        No reading of a diff can tell an added test from an added line that disarms the others.
        """
        files, options = self._evidence.sensitive, self._context.run.options
        passed = {Check.of(result) for result in self._evidence.checks if result.passed}
        checks = await self._checks.required(ids)
        exposed = [one for one in checks if one in passed and not only_looks(one.command)]
        if not (files and exposed):
            return []
        if options.in_place:  # The user's own folder is no place for the experiment.
            commands = quoted(check.command for check in exposed)
            return [
                (DoubtKind.CHECK_CHANGED, f"it changed {listed(files)}, which {commands} may use")
            ]
        await self._checks.finish()
        await self._context.site.rewind(self._step, self._step.work)
        await blocking(_undo, self._checks.folder, files, originals)
        found: list[Finding] = []
        for check in exposed:
            result = await self._checks.afresh(check, checks[check], "check with the old tests")
            if not result.passed:
                text = f"{quoted([check.command])} passes only with its changes to {listed(files)}"
                found.append((DoubtKind.CHECK_CHANGED, text))
                break
        await self._checks.finish()
        await self._context.site.rewind(self._step, self._step.work)
        return found


def _undo(folder: Path, files: Iterable[str], originals: Mapping[str, bytes | None]) -> None:
    """Put files back as they were. None has become a link, or there would be a doubt already."""
    for path in files:
        if (content := originals.get(path)) is not None:
            (folder / path).write_bytes(content)
        elif (folder / path).is_symlink() or (folder / path).is_file():
            (folder / path).unlink()
