"""Decide whether a step is done: by its checks, then by its reviewer. Nothing else counts."""

import asyncio
import hashlib
from collections.abc import Iterable

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Ending, Evidence, Outcome, Phase, Review, StepRun, Trouble
from termdeck.core.text import age, one_line
from termdeck.plans.driver import prompts
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.jobs import RESTART_SECONDS, Jobs
from termdeck.plans.driver.limits import limit_wait
from termdeck.plans.driver.roles import Role, checks_for, reviewer_for
from termdeck.plans.model import Step
from termdeck.plans.sites.site import blocking
from termdeck.plans.workers.verdict import FAIL, PASS, verdict_in

_REVIEW_TRIES = 2
_TEXT_LIMIT = 8000


class Verifier:
    """Results are stored in the attempt's evidence, so a restart repeats no check or review."""

    def __init__(self, context: RunContext, jobs: Jobs, step: StepRun, evidence: Evidence) -> None:
        self._context, self._jobs, self._step, self._evidence = context, jobs, step, evidence
        self._attempt = step.attempts[-1]

    async def failed_checks(self, steps: Iterable[Step]) -> dict[str, str]:
        """For each step, why its checks do not pass, or ""."""
        plan, options = self._context.plan, self._context.run.options
        return {step.id: await self.failed_check(checks_for(step, plan, options)) for step in steps}

    async def failed_reviews(self, steps: Iterable[Step]) -> dict[str, str]:
        """For each step that has a reviewer, why that does not pass it, or ""."""
        plan, options, site = self._context.plan, self._context.run.options, self._context.site
        roles = {step.id: role for step in steps if (role := reviewer_for(step, plan, options))}
        # On a branch, what a reviewer writes is dropped. In place it would be committed.
        exposed = options.in_place and roles
        before = await site.rewritten(self._step) if exposed else []
        failures = {id: await self._failed_review(plan.by_id[id], roles[id]) for id in roles}
        if exposed and (since := sorted({*await site.rewritten(self._step)} - {*before})):
            changed = f"{', '.join(since[:10])} changed during the review, after the checks"
            return {id: failure or changed for id, failure in failures.items()}
        return failures

    async def failed_check(self, commands: Iterable[str], merged_onto: str = "") -> str:
        results = self._evidence.checks
        for command in commands:
            known = (r for r in results if (r.command, r.merged_onto) == (command, merged_onto))
            if (result := next(known, None)) is None:
                self._attempt.phase = Phase.VALIDATING
                self._step.activity = f"checking: {one_line(command)}"
                results.append(result := await self._jobs.check(command, merged_onto))
            if not result.passed:
                when = " once other steps' work was merged in" if merged_onto else ""
                summary = f"the check `{command}` failed{when} (exit {result.exit_code})"
                return f"{summary}\n{result.output}".strip()
        return ""

    async def _failed_review(self, step: Step, reviewer: Role) -> str:
        while True:
            given = [review for review in self._evidence.reviews if review.step == step.id]
            if given and given[-1].passed is not None:
                last = given[-1]
                return "" if last.passed else f"the reviewer rejected it: {last.text}"
            if len(given) >= _REVIEW_TRIES:
                return f"the reviewer gave no {PASS} or {FAIL}\n{given[-1].text}"
            outcome = await self._review(step, reviewer, f"reviewer-{step.id}-{len(given) + 1}")
            passed = verdict_in(outcome.report) if outcome.ending is Ending.REPORTED else None
            text = (outcome.report or outcome.problem)[:_TEXT_LIMIT]
            self._evidence.reviews.append(Review(step.id, str(reviewer), passed, text))
            await self._context.journal.save(self._step)

    async def _review(self, step: Step, reviewer: Role, name: str) -> Outcome:
        """Run the reviewer; again after a rate limit or an interruption, which fails no step."""
        context, attempt = self._context, self._attempt
        nonce = hashlib.sha256(f"{attempt.nonce} {name}".encode()).hexdigest()[:32]
        patch_file = context.journal.folder.patch(self._step, attempt)
        patch = (await blocking(patch_file.read_bytes)).decode(errors="replace")
        report, waits = attempt.outcome.report if attempt.outcome else "", 0
        while True:
            assignment = await self._jobs.assignment(name, reviewer, nonce, None)
            handoff, by_file = assignment.handoff, not assignment.access.headless
            prompt = prompts.review_prompt(
                context.plan, step, report, self._evidence, patch, patch_file, handoff, by_file
            )
            attempt.phase, self._step.activity = Phase.REVIEWING, "being reviewed"
            outcome = await self._jobs.ask(assignment, prompt)
            if outcome.trouble in (None, Trouble.CONTEXT):
                return outcome
            attempt.job.name = ""
            if outcome.trouble in (Trouble.LOGIN, Trouble.MISSING):
                raise stopping_error(f"the reviewer {reviewer}", outcome)
            pause = RESTART_SECONDS
            if outcome.trouble is Trouble.LIMIT:
                pause, waits = limit_wait(context.deck.settings, waits), waits + 1
                self._step.activity = f"its reviewer waits {age(pause)} for a rate limit"
            await context.journal.save(self._step)
            await asyncio.sleep(pause)


def stopping_error(who: str, outcome: Outcome) -> TermdeckError:
    problem = one_line(outcome.problem.strip().rpartition("\n")[2], 400)
    if outcome.trouble is Trouble.LOGIN:
        return TermdeckError(f"{who} is not logged in ({problem}); log in, or set its API key")
    return TermdeckError(f"{who} cannot start: {problem}")
