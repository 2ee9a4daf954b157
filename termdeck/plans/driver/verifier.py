"""Decide whether a step is done: by its checks, then by its reviewer. Nothing else counts."""

import asyncio
import hashlib
import re
from collections.abc import Iterable

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Ending, Evidence, Outcome, Phase, Review, StepRun, Trouble
from termdeck.core.text import age, one_line
from termdeck.plans.driver import prompts
from termdeck.plans.driver.jobs import RESTART_SECONDS, Jobs
from termdeck.plans.driver.limits import limit_wait
from termdeck.plans.driver.roles import Role, checks_for, reviewer_for
from termdeck.plans.driver.setting import Setting
from termdeck.plans.model import Step
from termdeck.plans.sites.site import blocking

_VERDICT = re.compile(
    rf"^[\s*_`#-]*(?:>[\s>*_`]*(?={prompts.FAIL}))?(?:verdict\W+|<<<\w+:)?({prompts.PASS}|{prompts.FAIL})(?![A-Za-z])",
    re.MULTILINE | re.IGNORECASE,
)
_REVIEW_TRIES = 2
_TEXT_LIMIT = 8000


def verdict_in(report: str) -> bool | None:
    """A failure wins over a pass. A pass that is quoted, or inside a sentence, is none."""
    found = {word.upper() for word in _VERDICT.findall(report)}
    return prompts.FAIL not in found if found else None


class Verifier:
    """What it has found is kept in the evidence, so after a restart it goes on from there."""

    def __init__(self, setting: Setting, jobs: Jobs, step: StepRun, evidence: Evidence) -> None:
        self._setting, self._jobs, self._step, self._evidence = setting, jobs, step, evidence
        self._attempt = step.attempts[-1]

    async def failure(self, step: Step) -> str:
        """Why `step` is not done, or ""."""
        plan, options = self._setting.plan, self._setting.run.options
        if failure := await self.failed_check(checks_for(step, plan, options)):
            return failure
        reviewer = reviewer_for(step, plan, options)
        return await self._failed_review(step, reviewer) if reviewer else ""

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
                return f"the reviewer gave no {prompts.PASS} or {prompts.FAIL}\n{given[-1].text}"
            outcome = await self._review(step, reviewer, f"reviewer-{step.id}-{len(given) + 1}")
            passed = verdict_in(outcome.report) if outcome.ending is Ending.REPORTED else None
            text = (outcome.report or outcome.problem)[:_TEXT_LIMIT]
            self._evidence.reviews.append(Review(step.id, str(reviewer), passed, text))
            await self._setting.journal.save(self._step)

    async def _review(self, step: Step, reviewer: Role, name: str) -> Outcome:
        """A reviewer's own trouble is no reason to do the step again."""
        setting, attempt = self._setting, self._attempt
        nonce = hashlib.sha256(f"{attempt.nonce} {name}".encode()).hexdigest()[:32]
        patch_file = self._jobs.home / "diff.patch"
        patch = (await blocking(patch_file.read_bytes)).decode(errors="replace")
        report, waits = attempt.outcome.report if attempt.outcome else "", 0
        while True:
            assignment = await self._jobs.assignment(name, reviewer, nonce, None)
            handoff, by_file = assignment.handoff, not assignment.access.headless
            prompt = prompts.review_prompt(
                setting.plan, step, report, self._evidence, patch, patch_file, handoff, by_file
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
                pause, waits = limit_wait(setting.deck.settings, waits), waits + 1
                self._step.activity = f"its reviewer waits {age(pause)} for a rate limit"
            await setting.journal.save(self._step)
            await asyncio.sleep(pause)


def stopping_error(who: str, outcome: Outcome) -> TermdeckError:
    problem = one_line(outcome.problem.strip().rpartition("\n")[2], 400)
    if outcome.trouble is Trouble.LOGIN:
        return TermdeckError(f"{who} is not logged in ({problem}); log in, or set its API key")
    return TermdeckError(f"{who} cannot start: {problem}")
