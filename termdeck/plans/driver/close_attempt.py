"""Close an attempt, and give each of its steps its next state."""

import itertools
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from termdeck.core.errors import TermdeckError
from termdeck.core.job import WAITED_OUT, Outcome, Trouble
from termdeck.core.run import Attempt, CheckResult, Decision, Evidence, StepRun, StepState
from termdeck.core.spending import Spending
from termdeck.core.text import one_line
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.jobs import RESTART_SECONDS
from termdeck.plans.driver.roles import worker_for
from termdeck.plans.driver.stand_ins import is_waited_out, next_try
from termdeck.plans.driver.troubles import SetupFailed, stopping_error
from termdeck.plans.merged_steps import trailers
from termdeck.plans.model import Step
from termdeck.plans.proof.doubts import conclude
from termdeck.plans.proof.unrunnable import Obstacle

_FRESH_STARTS = 3


class AttemptCloser:
    def __init__(self, context: RunContext, lead: StepRun) -> None:
        self._context, self._lead, self._attempt = context, lead, lead.attempts[-1]
        self._journal = context.journal

    async def end(
        self, failures: Mapping[str, str], commit: str = "", decisions: Sequence[Decision] = ()
    ) -> None:
        """Close the attempt. `failures` says why each step failed, with "" for one that is done."""
        self._attempt.ended_at = time.time()
        steps = [self._lead, *self.squad()]
        for step in steps:
            if step is not self._lead:
                step.session = ""
                step.attempts.append(self._share(step))
            if failure := failures[step.id]:
                self._fail(step, failure)
            else:
                step.state, step.commit = StepState.COMPLETED, commit
                self._conclude(step)
        await self._journal.save(*steps, decisions=decisions)
        for step in steps:
            if step.state is StepState.SUBMITTED:
                await self._journal.log_event(
                    "attempt-failed", f"will retry: {step.activity}", step
                )
            else:
                await self._journal.log_event(
                    f"step-{step.state}", f"{step.state}: {step.activity}", step
                )

    async def end_undone(self, failures: Mapping[str, str], held_back: Sequence[Step]) -> None:
        """Close it with nothing landed. The steps `held_back` passed, so they lose no attempt."""
        ids = [step.id for step in held_back]
        others = ", ".join(id for id in failures if id not in ids)
        for id in ids:
            self._journal.step(id).extra_attempts += 1
        why = f"it shared its worker with {others}, which did not finish"
        await self.end({**failures, **dict.fromkeys(ids, why)})

    async def excuse(self, outcome: Outcome, env: Mapping[str, str]) -> None:
        """Close it without counting it, since the worker failed through no fault of the step."""
        lead, trouble, stop = self._lead, outcome.trouble, None
        context, agent, before = self._context, self._attempt.agent, self._in_a_row(trouble)
        planned = worker_for(context.plan.by_id[lead.id], context.run.options)
        if trouble is Trouble.CONTEXT and before >= _FRESH_STARTS:
            failure = "the worker keeps running out of context; split the step"
            await self.end(dict.fromkeys([lead.id, *self._attempt.squad], failure))
            return
        if trouble is Trouble.CONTEXT:
            activity = "out of context; a fresh worker goes on"
        elif trouble is Trouble.INTERRUPTED:
            lead.not_before, activity = time.time() + RESTART_SECONDS, outcome.problem
        elif trouble is Trouble.CAP:
            activity = "stopped at a cap on spending; its work so far is kept"
        elif is_waited_out(context.run, planned, agent, outcome):
            lead.not_before, activity = await next_try(
                context, env, planned, agent, outcome, before
            )
        else:
            stop = stopping_error(self._attempt.agent, outcome)
            activity = str(stop)
        lead.state, lead.activity = StepState.SUBMITTED, activity
        await self._close_unspent(activity)
        if stop:
            raise stop
        await self._journal.log_event("attempt-excused", activity, lead)

    async def stop_for(self, setup: CheckResult) -> None:
        """Stop the run after a failed setup, since no worker could pass its checks there."""
        failure = SetupFailed(setup)
        self._lead.state, self._lead.activity = StepState.SUBMITTED, failure.why
        await self._close_unspent(f"{failure.why}\n{setup.output}".strip())
        raise failure

    async def stop_at(self, obstacle: Obstacle) -> None:
        """Stop the run and spend no attempt, since a check that cannot run would fail each one."""
        self._lead.state, self._lead.activity = StepState.SUBMITTED, str(obstacle)
        await self._close_unspent(str(obstacle))
        raise TermdeckError(f"{obstacle}; {obstacle.cure}")

    async def abandon(self) -> None:
        await self._close_unspent("it was cancelled")

    def commit_message(self, done: Sequence[Step]) -> str:
        run, evidence = self._context.run, self._attempt.evidence
        subject = one_line("; ".join(step.title for step in done), 100)
        lines = [f"Step {step.id} of run {run.id}: {self._proof(step)}." for step in done]
        if evidence and evidence.sensitive:
            lines.append(f"Test and build files changed: {', '.join(evidence.sensitive[:20])}")
        if evidence and evidence.ignored:
            lines.append(f"Ignored by git, so not committed: {', '.join(evidence.ignored[:20])}")
        if named := trailers(self._context.plan, done, run.options.in_place):
            lines += ["", *named]
        return "\n".join([subject, "", *(one_line(line, 1000) for line in lines), ""])

    def _conclude(self, step: StepRun) -> None:
        conclude(step, self._attempt.evidence or Evidence())

    def _proof(self, planned: Step) -> str:
        self._conclude(step := StepRun(planned.id, planned.title))
        return f"{'verified' if step.verified else 'unverified'}; {step.verdict}"

    def _fail(self, step: StepRun, failure: str) -> None:
        attempt = step.attempts[-1]
        denied = attempt.outcome.denied[:10] if attempt.outcome else []
        attempt.failure = "\n".join(
            [failure, *(f"It was not allowed: {one.removeprefix('$ ')}" for one in denied)]
        )
        # A conflict costs no attempt. That cannot loop: each one means that another step landed.
        if attempt.evidence and attempt.evidence.conflicts:
            step.extra_attempts += 1
        allowed = self._context.run.options.attempts + step.extra_attempts
        step.state = StepState.SUBMITTED if step.spent < allowed else StepState.FAILED
        step.activity = one_line(failure.partition("\n")[0])

    async def _close_unspent(self, why: str) -> None:
        attempt, squad = self._attempt, self.squad()
        attempt.ended_at, attempt.counted, attempt.failure = time.time(), False, why
        for step in squad:
            step.state, step.activity, step.session = StepState.SUBMITTED, "", ""
        await self._journal.save(self._lead, *squad)

    def squad(self) -> list[StepRun]:
        """The other steps that the worker was given, less those skipped or cancelled since."""
        steps = map(self._journal.step, self._attempt.squad)
        return [step for step in steps if step.state is StepState.WORKING]

    def _share(self, step: StepRun) -> Attempt:
        share = replace(self._attempt, squad=[], failure="", **asdict(Spending()))
        share.number = len(step.attempts) + 1
        share.shared_from = f"{self._lead.id}/{self._attempt.number}"
        return share

    def _in_a_row(self, trouble: Trouble | None) -> int:
        """How many attempts just before this one had the same trouble."""
        earlier = (attempt.outcome for attempt in reversed(self._lead.attempts[:-1]))
        alike = WAITED_OUT if trouble in WAITED_OUT else (trouble,)
        return len([*itertools.takewhile(lambda one: one and one.trouble in alike, earlier)])
