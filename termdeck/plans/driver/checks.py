"""Run checks in a step's folder, on nothing but what a commit would hold."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from termdeck.core.run import CheckResult, Phase, StepRun
from termdeck.core.text import one_line
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.jobs import Jobs
from termdeck.plans.driver.roles import checks_for
from termdeck.plans.proof.check_text import reads_step
from termdeck.plans.proof.ignored import UncommittedFiles
from termdeck.plans.proof.known import Check
from termdeck.plans.threads import blocking

Checks = Mapping[Check, str]
"""Checks in the order in which they run, each with the id of a step that asks for it."""


class CheckRunner:
    def __init__(self, context: RunContext, jobs: Jobs, step: StepRun) -> None:
        self._context, self._jobs, self._step = context, jobs, step
        self.folder = context.site.folder(step)
        record = context.journal.folder.workplace(step) / "ignored.json"
        checkout, plan = Path(context.run.project), context.plan_file.relative
        began = context.journal.folder.began(step)
        self.ignored = UncommittedFiles(self.folder, checkout, record, began, plan)
        self.hidden: list[str] | None = None
        """The ignored files that are hidden from the checks, or None while none have been moved."""

    def commands(self, ids: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(command for command, _ in self._asked(ids)))

    async def required(self, ids: Iterable[str]) -> Checks:
        """The checks of these steps, and of those that they were sent back to repair."""
        return await blocking(distinct_checks, self._asked(ids), self.folder)

    async def after_work(self, check: Check, owner: str, merged_onto: str) -> CheckResult:
        """Run a check on the worker's result. A new server adopts it, if it finds it running."""
        return await self._run(check, owner, "check", merged_onto)

    async def afresh(self, check: Check, owner: str, kind: str) -> CheckResult:
        """Run a check that a new server starts anew, since that server fills the folder again."""
        self._step.attempts[-1].job.name = ""
        return await self._run(check, owner, kind, "")

    async def on_tree(self, tree: str, checks: Checks, kind: str) -> list[CheckResult]:
        """The results for the folder, which holds `tree`. Those that are known are reused."""
        known = self._context.known
        results = known.on[tree]
        # A check may need what an earlier one leaves, such as a build, so that runs again too.
        last_unknown = max((n for n, one in enumerate(checks) if one not in results), default=0)
        for number, (check, owner) in enumerate(checks.items()):
            async with known.running[check]:
                if number < last_unknown or check not in results:
                    results[check] = await self.afresh(check, owner, kind)
        return [results[check] for check in checks]

    async def finish(self) -> None:
        """End what the checks left running, and make the folder whole again."""
        await self._jobs.sweep()
        await blocking(self.ignored.put_back)
        self.hidden = None

    async def _run(self, check: Check, owner: str, kind: str, merged_onto: str) -> CheckResult:
        if self.hidden is None:
            self.hidden = await blocking(self.ignored.set_aside)
        self._step.attempts[-1].phase = Phase.VALIDATING
        self._step.activity = f"{kind.replace('check', 'checking')}: {one_line(check.command)}"
        asker = self._context.journal.step(owner)
        result = await self._jobs.check(check.command, merged_onto, asker, kind)
        result.step = check.step
        return result

    def _asked(self, ids: Iterable[str]) -> list[tuple[str, str]]:
        plan, options = self._context.plan, self._context.run.options
        owners = (owner for id in ids for owner in (id, *self._context.journal.step(id).repairs))
        steps = (plan.by_id[owner] for owner in owners if owner in plan.by_id)
        return [(one, step.id) for step in steps for one in checks_for(step, plan, options)]


def distinct_checks(asked: Sequence[tuple[str, str]], folder: Path) -> Checks:
    """Turn commands, each with a step that asks for it, into checks. It blocks.

    A command counts once, unless its result depends on the step that it runs for.
    """
    checks: dict[Check, str] = {}
    for command, id in asked:
        checks.setdefault(Check(command, id if reads_step(command, folder) else ""), id)
    return checks
