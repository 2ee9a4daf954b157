"""Run every finished step's checks on the run's final tree, and find what broke one that fails."""

import time
from dataclasses import field
from pathlib import Path
from typing import NamedTuple

from termdeck.core.dataclass import dataclass
from termdeck.core.run import Attempt, CheckResult, StepRun, StepState
from termdeck.core.text import one_line
from termdeck.plans.driver.checks import CheckRunner, Checks, distinct_checks
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.environment import RunEnvironment
from termdeck.plans.driver.jobs import Jobs
from termdeck.plans.driver.lanes import close_if_worn
from termdeck.plans.driver.roles import checks_for, own_checks
from termdeck.plans.driver.troubles import SetupFailed
from termdeck.plans.parsing.preview import checks_of
from termdeck.plans.proof.known import IN_PLACE, Check
from termdeck.plans.threads import blocking

_KIND = "final check"


class LandedWork(NamedTuple):
    commit: str
    step: StepRun
    attempt: Attempt


@dataclass
class FinalResults:
    failing: dict[str, list[CheckResult]] = field(default_factory=dict)
    """The checks that fail, for each finished step."""
    cause: StepRun | None = None
    """The step to send back. One goes at a time, since its repair may mend the rest."""
    broken: dict[str, CheckResult] = field(default_factory=dict)
    """The steps whose checks that one broke."""


class FinalChecks:
    def __init__(self, context: RunContext, env: RunEnvironment) -> None:
        self._context, self._site, run = context, context.site, context.run
        # `Jobs` runs programs for a step, so the final checks get a step that is in no plan.
        attempt = Attempt(1, "", "", time.time())
        warm = (number for number, id in enumerate(run.lanes) if id in context.deck.sessions.open)
        self._final_step = StepRun("(final)", "all steps", attempts=[attempt], lane=next(warm, 0))
        self._final_step.alone = run.options.in_place or run.folder in run.prepared
        self._jobs = Jobs(context, env, self._final_step, lambda: None)
        self._checks = CheckRunner(context, self._jobs, self._final_step)
        self._shown: str | None = None
        """The tree that the folder holds; None until it has been claimed."""
        self._repeated: set[Check] = set()
        self._landed = sorted(
            (
                LandedWork(commit, step, attempt)
                for step in run.steps
                for attempt in step.attempts
                if (commit := _landed_as(step, attempt))
            ),
            key=lambda one: one.attempt.ended_at or 0,
        )

    async def run(self) -> FinalResults:
        """Run the checks and find the causes. This changes no step, so it is safe to cancel."""
        run, found = self._context.run, FinalResults()
        asked = await self._asked() if self._landed else {}
        if any(self._unknown(self._tip, checks) for checks in asked.values()):
            await self._claim()
        for id, checks in asked.items():
            await close_if_worn(self._context.deck, run, self._final_step.lane or 0)
            results = await self._confirmed(id, checks)
            found.failing[id] = [result for result in results if not result.passed]
        causes = []
        for id, failing in found.failing.items():
            owner = self._context.journal.step(id)
            for result in [*failing]:
                # A check may need those before it, such as a build.
                upto = [*asked[id]][: [*asked[id]].index(Check.of(result)) + 1]
                checks = dict.fromkeys(upto, id)
                if owner.ticked and not await self._holds(run.base, checks):
                    failing.remove(result)  # It was broken before this run.
                elif (at := await self._cause(owner, checks)) is not None:
                    cause = self._landed[at].step
                    if cause.state is StepState.COMPLETED and id not in cause.repairs:
                        causes.append((at, id, result))
        if causes:
            found.cause = self._landed[min(at for at, _, _ in causes)].step
            mine = (one for one in causes if self._landed[one[0]].step is found.cause)
            found.broken = {id: result for _, id, result in mine}
        return found

    async def put_away(self) -> None:
        if self._shown is not None:
            await self._checks.finish()
            await self._site.put_away(self._final_step)

    async def record(self, found: FinalResults) -> None:
        journal, changed = self._context.journal, []
        for id, results in found.failing.items():
            step, failing = journal.step(id), [result.command for result in results]
            if step.failing != failing:
                step.proven, step.failing = step.proven or step.verified, failing
                step.conclude()
                changed.append(step)
        if cause := found.cause:
            _send_back(cause, found.broken, self._context.run.options.attempts)
        self._context.run.checked = cause is None
        await journal.save(*changed, *filter(None, [cause]))
        for step in changed:
            if step is not cause:
                await journal.log_event("step-rechecked", step.activity, step)
        if cause:
            await journal.log_event("step-sent-back", f"sent back: {cause.activity}", cause)

    @property
    def _tip(self) -> str:
        return IN_PLACE if self._context.run.options.in_place else self._context.run.tip

    async def _asked(self) -> dict[str, Checks]:
        """The checks of each finished step.

        In place, steps that were ticked before the run are left out, since the folder cannot be
        rewound to see whether their checks ever passed.
        """
        run, plan = self._context.run, self._context.plan
        commands = {
            step.id: checks_of(step, plan) if state.ticked else checks_for(step, plan, run.options)
            for step, state in zip(plan.steps, run.steps, strict=True)
            if state.state is StepState.COMPLETED and not (state.ticked and run.options.in_place)
        }
        folder = Path(run.folder)
        return await blocking(
            lambda: {
                id: distinct_checks([(one, id) for one in some], folder)
                for id, some in commands.items()
            }
        )

    async def _cause(self, owner: StepRun, checks: Checks) -> int | None:
        """Bisect for the landing that broke the last of these checks, and return its index.

        None means that it is the project's check, and failed before the step too.
        """
        context, landed, command = self._context, self._landed, [*checks][-1].command
        own = max((at for at, one in enumerate(landed) if one.step is owner), default=-1)
        asked_for = own_checks(context.plan.by_id[owner.id], context.plan, context.run.options)
        before = landed[own].attempt.before if own >= 0 else []
        was_red = any(one.command == command and not one.passed for one in before)
        if was_red and asked_for and command not in asked_for:
            return None
        if context.run.options.in_place:
            return self._likely_cause(own, command)
        if own >= 0 and not await self._holds(landed[own].commit, checks):
            return own
        good, bad = own, len(landed) - 1
        while bad - good > 1:
            middle = (good + bad) // 2
            holds = await self._holds(landed[middle].commit, checks)
            good, bad = (middle, bad) if holds else (good, middle)
        return bad

    def _likely_cause(self, own: int, command: str) -> int:
        """Guess the landing from the files that it changed, since nothing is rewound in place."""
        changed = [
            {*(one.attempt.evidence.changed if one.attempt.evidence else ())}
            for one in self._landed
        ]
        later = range(own + 1, len(changed))
        near = (at for at in later if any(p in command or p in changed[own] for p in changed[at]))
        return max(near, default=len(changed) - 1)

    async def _confirmed(self, id: str, checks: Checks) -> list[CheckResult]:
        """The results on the final tree. A new failure may be a flake, so it has to come twice."""
        results, old = (
            await self._results(self._tip, checks),
            self._context.journal.step(id).failing,
        )
        failed = {Check.of(one) for one in results if not (one.passed or one.command in old)}
        if not (doubted := failed - self._repeated):
            return results
        self._repeated |= doubted
        for check in doubted:
            self._context.known.on[self._tip].pop(check, None)
        self._shown = self._shown and ""  # What the first run left must not help the second.
        return await self._results(self._tip, checks)

    async def _holds(self, tree: str, checks: Checks) -> bool:
        return (await self._results(tree, checks))[-1].passed

    def _unknown(self, tree: str, checks: Checks) -> bool:
        return not checks.keys() <= self._context.known.on[tree].keys()

    async def _results(self, tree: str, checks: Checks) -> list[CheckResult]:
        if self._unknown(tree, checks):
            await self._claim()
            if self._shown != tree:
                await self._checks.finish()
                await self._site.rewind(self._final_step, tree)
                self._shown = tree
        return await self._checks.on_tree(tree, checks, _KIND)

    async def _claim(self) -> None:
        if self._shown is not None:
            return
        context, final_step, self._shown = self._context, self._final_step, ""
        await context.journal.log_event("final-checks", "checking every step once more", final_step)
        await self._checks.finish()
        if await self._site.prepare(final_step):
            if (setup := await self._jobs.set_up()) and not setup.passed:
                raise SetupFailed(setup)
            await blocking(self._checks.ignored.note_given, True)
            context.run.prepared.append(str(self._checks.folder))
        self._shown = await self._site.claim(final_step)


def _landed_as(step: StepRun, attempt: Attempt) -> str:
    """The commit that an attempt landed as, or "". 0.1.0 stored only each step's last commit."""
    finished_it = step.state is StepState.COMPLETED and attempt is step.attempts[-1]
    return attempt.landed or (step.commit if finished_it else "")


def _send_back(cause: StepRun, broken: dict[str, CheckResult], attempts: int) -> None:
    """Reopen the step that broke others' checks, with at least one more attempt.

    That cannot loop, because a step is sent back only once for each step that it broke.
    """
    id, result = next(iter(broken.items()))
    what = f"it broke step {id}'s check `{result.command}`"
    if id == cause.id:
        what = f"its check `{result.command}` fails on the final tree"
    advice = "The step's work has landed. Keep it, and make that check pass as well."
    cause.attempts[-1].failure = "\n".join([what, result.output, advice])
    cause.state, cause.activity = StepState.SUBMITTED, one_line(what)
    cause.verified = cause.proven = False
    cause.repairs += broken
    cause.extra_attempts = max(cause.extra_attempts, cause.spent + 1 - attempts)
