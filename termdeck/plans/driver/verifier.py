"""Decide whether a step is done: by its checks, then by its reviewer. Nothing else counts."""

import hashlib
from collections.abc import Iterable, Sequence

from termdeck.core.job import WAITED_OUT, Ending, Outcome, Trouble
from termdeck.core.run import CheckResult, Evidence, Phase, Review, StepRun
from termdeck.core.secrets import masked
from termdeck.core.text import listed
from termdeck.plans.driver import prompts
from termdeck.plans.driver.checks import CheckRunner
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.jobs import Jobs
from termdeck.plans.driver.roles import Role, own_checks, reviewer_for, reviews_all
from termdeck.plans.driver.stand_ins import as_recorded, available
from termdeck.plans.driver.troubles import wait_for_reviewer
from termdeck.plans.driver.weighing import Weighing
from termdeck.plans.model import Step
from termdeck.plans.proof.check_text import only_looks_at
from termdeck.plans.proof.known import Check, fails_anew
from termdeck.plans.threads import blocking
from termdeck.plans.workers.verdict import verdict_in

_REVIEW_TRIES = 2
_TEXT_LIMIT = 8000


class Verifier:
    """Results are stored in the attempt's evidence, so a restart repeats no check or review."""

    def __init__(
        self,
        context: RunContext,
        jobs: Jobs,
        checks: CheckRunner,
        step: StepRun,
        evidence: Evidence,
    ) -> None:
        self._context, self._jobs, self._step, self._evidence = context, jobs, step, evidence
        self._checks, self._attempt = checks, step.attempts[-1]

    async def failed_checks(self, steps: Iterable[Step]) -> dict[str, str]:
        """For each step, why its checks do not pass, or ""."""
        return {step.id: await self.failed_check([step]) for step in steps}

    async def failed_check(
        self, steps: Sequence[Step], others: Iterable[str] = (), merged_onto: str = ""
    ) -> str:
        """Run the checks of `steps`, and then those of the finished steps `others`."""
        results = self._evidence.checks
        checks = await self._checks.required([*(step.id for step in steps), *others])
        for check, owner in checks.items():
            known = (r for r in results if (Check.of(r), r.merged_onto) == (check, merged_onto))
            if (result := next(known, None)) is None:
                results.append(result := await self._checks.after_work(check, owner, merged_onto))
            result.excused = not result.passed and self._is_old_failure(result, steps)
            if not (result.passed or result.excused):
                return self._failure(result)
            if used := [one for one in self._evidence.altered if only_looks_at(check.command, one)]:
                return (
                    f"the check `{check.command}` uses {listed(used)}, which git would not commit"
                )
        return ""

    async def failed_reviews(self, steps: Sequence[Step], beside: Iterable[str]) -> dict[str, str]:
        """For each of these steps, whose checks pass: why a reviewer refuses it, if one does."""
        context, evidence = self._context, self._evidence
        options, site = context.run.options, context.site
        if steps and evidence.doubts is None:
            await context.journal.save(self._step)
            weighing = Weighing(context, self._checks, self._step, evidence)
            evidence.doubts = await weighing.doubts([step.id for step in steps], beside)
        doubted = {doubt.step for doubt in evidence.doubts or ()}
        wanted = (step for step in steps if reviews_all(options) or step.id in doubted)
        roles = {step: role for step in wanted if (role := reviewer_for(step, options))}
        if not roles:
            return {}
        await blocking(self._checks.ignored.put_back)
        self._checks.hidden = None
        # On a branch, what a reviewer writes is dropped. In place it would be committed.
        before = await site.rewritten(self._step) if options.in_place else []
        failures = {step.id: await self._failed_review(step, role) for step, role in roles.items()}
        if options.in_place and (since := sorted({*await site.rewritten(self._step)} - {*before})):
            changed = f"{', '.join(since[:10])} changed during the review, after the checks"
            return {step.id: failures.get(step.id) or changed for step in steps}
        return failures

    def _is_old_failure(self, result: CheckResult, steps: Sequence[Step]) -> bool:
        """A step with checks of its own need not mend what the project's check found before it.

        It lands all the same, and is verified if that check passes at the end of the run.
        """
        plan, options = self._context.plan, self._context.run.options
        own = [own_checks(step, plan, options) for step in steps]
        if result.command not in options.default_checks or not all(own):
            return False
        before = (one for one in self._attempt.before if not one.passed)
        same = (one for one in before if masked(one.command) == masked(result.command))
        asked_for = any(result.command in some for some in own)
        return not asked_for and any(not fails_anew(one, result) for one in same)

    def _failure(self, result: CheckResult) -> str:
        when = " once other steps' work was merged in" if result.merged_onto else ""
        summary = f"the check `{result.command}` failed{when} (exit {result.exit_code})"
        hidden = self._checks.hidden or []
        note = f"It ran without {listed(hidden)}, which git would not commit." if hidden else ""
        if missed := [
            name for name in hidden if name.rstrip("/") in result.command + result.output
        ]:
            summary += f": git would not commit {listed(missed)}"
        return "\n".join(filter(None, [summary, result.output, note]))

    async def _failed_review(self, step: Step, reviewer: Role) -> str:
        """Why the reviewer rejects the step, or "".

        Without a verdict it lands, but is unverified.
        """
        while True:
            given = [review for review in self._evidence.reviews if review.step == step.id]
            if given and given[-1].passed is False:
                return f"the reviewer rejected it: {given[-1].text}"
            if len(given) >= _REVIEW_TRIES or (given and given[-1].passed):
                return ""
            outcome = await self._review(step, reviewer, f"reviewer-{step.id}-{len(given) + 1}")
            passed = verdict_in(outcome.report) if outcome.ending is Ending.REPORTED else None
            text = (outcome.report or outcome.problem)[:_TEXT_LIMIT]
            who = self._attempt.reviewer or str(reviewer)
            self._evidence.reviews.append(Review(step.id, who, passed, text))
            await self._context.journal.save(self._step)

    async def _review(self, step: Step, reviewer: Role, name: str) -> Outcome:
        """Run the reviewer. It runs again after a rate limit or an interruption."""
        context, attempt = self._context, self._attempt
        nonce = hashlib.sha256(f"{attempt.nonce} {name}".encode()).hexdigest()[:32]
        patch_file = context.journal.folder.patch(self._step, attempt)
        patch = (await blocking(patch_file.read_bytes)).decode(errors="replace")
        state, folder = context.journal.step(step.id), context.journal.folder
        landed = [folder.patch(state, one) for one in state.attempts if one.landed]
        report, waits = attempt.outcome.report if attempt.outcome else "", 0
        while True:
            if attempt.job.name != name:  # Otherwise it is under way, from before a restart.
                is_named = reviews_all(context.run.options)
                attempt.reviewer = (
                    reviewer if is_named else available(context.run, reviewer)
                ).agent
            role = as_recorded(context.run, reviewer, attempt.reviewer)
            assignment = await self._jobs.assignment(name, role, nonce, None)
            handoff, by_file = assignment.handoff, not assignment.access.headless
            prompt = prompts.review_prompt(
                context.plan,
                step,
                report,
                self._evidence,
                patch,
                patch_file,
                landed,
                handoff,
                by_file,
            )
            attempt.phase, self._step.activity = Phase.REVIEWING, "being reviewed"
            outcome = await self._jobs.ask(assignment, prompt)
            if outcome.trouble in (None, Trouble.CONTEXT):
                return outcome
            attempt.job.name = ""
            env = await self._jobs.env()
            await wait_for_reviewer(context, env, self._step, reviewer, outcome, waits)
            waits += outcome.trouble in WAITED_OUT
