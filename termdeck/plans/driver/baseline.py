"""Run a step's checks before its worker: to learn which fail, and that each can run at all."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from termdeck.core.run import CheckResult, StepRun, StepState
from termdeck.core.secrets import masked
from termdeck.plans.driver.checks import CheckRunner
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.roles import checks_for
from termdeck.plans.model import Step
from termdeck.plans.proof.check_text import first_program
from termdeck.plans.proof.known import Check
from termdeck.plans.proof.unrunnable import Obstacle, Outlook, bad_syntax, obstacle_in
from termdeck.plans.threads import blocking

_KIND = "check before the work"
_NAME_IF_MISSING = 'command -v "$one" >/dev/null || echo "$one"'


class Baseline:
    def __init__(self, context: RunContext, checks: CheckRunner, step: StepRun) -> None:
        self._context, self._checks, self._step = context, checks, step
        self._attempt = step.attempts[-1]
        self._ids = [step.id, *self._attempt.squad]

    async def take(self, tree: str) -> Obstacle | None:
        """Run the checks, and fill in the attempt's `before`.

        Returns what no worker could get past.
        """
        checks, known = await self._checks.required(self._ids), self._context.known
        seen: list[CheckResult] = []
        if self._context.run.options.in_place and self._step.work:
            # The folder still holds the earlier attempts' work, so their results are reused.
            seen = next((one.before for one in reversed(self._step.attempts) if one.before), [])
            old = {masked(one.command) for one in seen}
            checks = {one: id for one, id in checks.items() if masked(one.command) not in old}
        async with known.surveying:
            if not known.surveyed and (obstacle := await self._survey()):
                return obstacle
            known.surveyed = True
        results = await self._checks.on_tree(tree, checks, _KIND)
        if obstacle := await self._first(results, Outlook.HOPELESS):
            return obstacle
        self._attempt.before = [replace(result) for result in (*seen, *results)]
        return None

    async def unmended(self, results: Sequence[CheckResult]) -> Obstacle | None:
        """Find a check that could run neither before the work nor after it.

        It is an obstacle only if no step of the plan speaks of what it lacks.
        """
        before = {(Check.of(one), one.exit_code) for one in self._attempt.before}
        again = [one for one in results if (Check.of(one), one.exit_code) in before]
        return await self._first(again, Outlook.DOUBTFUL)

    async def _survey(self) -> Obstacle | None:
        """Look for the programs that later steps' checks need, without running those checks."""
        plan, options = self._context.plan, self._context.run.options
        mine = self._checks.commands(self._ids)
        coming = [checks_for(step, plan, options) for step in self._undone()]
        commands = [one for one in dict.fromkeys(chain(*coming)) if one not in mine]
        if obstacle := await blocking(bad_syntax, commands):
            return obstacle
        needs = await blocking(lambda: {first_program(one): one for one in reversed(commands)})
        # A check that follows another may run what that one builds, such as `build/app`.
        leading = {checks[0] for checks in coming if checks}
        programs = sorted(one for one in needs if one and ("/" not in one or needs[one] in leading))
        if not programs:
            return None
        search = f"for one in {shlex.join(programs)}; do {_NAME_IF_MISSING}; done"
        found = await self._checks.afresh(Check(search), self._step.id, "check for programs")
        missing = [name for name in found.output.split() if name in needs]
        lacking = [CheckResult(needs[name], False, 127, f"{name}: not found") for name in missing]
        return await self._first(lacking, Outlook.HOPELESS)

    async def _first(self, results: Sequence[CheckResult], outlook: Outlook) -> Obstacle | None:
        folder, checkout = self._checks.folder, Path(self._context.run.project)

        def first() -> Obstacle | None:
            found = (obstacle_in(one, self._undone(), folder, checkout) for one in results)
            return next((one for one in found if one and one.outlook is outlook), None)

        # A step that was sent back may have removed what a check lacks, and has to restore it.
        if self._step.repairs or all(one.passed for one in results):
            return None
        return await blocking(first)

    def _undone(self) -> Iterator[Step]:
        for step, state in zip(self._context.plan.steps, self._context.run.steps, strict=True):
            if not (state.skipped or state.state is StepState.COMPLETED):
                yield step
