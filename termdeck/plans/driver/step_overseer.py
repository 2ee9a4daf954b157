"""Keep a step and its run up to date with a worker or reviewer that is under way."""

import time
from collections.abc import Callable

from termdeck.core.run import StepRun, StepState
from termdeck.core.signal import Signal
from termdeck.core.spending import Spending
from termdeck.core.text import one_line
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.limits import cap_on_attempts
from termdeck.plans.workers.overseer import Overseer

_CAP_SECONDS = 5.0
"""How often the caps are tested while only other runs can be spending."""


class StepOverseer(Overseer):
    def __init__(self, context: RunContext, step: StepRun, wake: Callable[[], None]) -> None:
        self._context, self._step, self._wake = context, step, wake
        self._activity = step.activity
        self._tested_at, self._tested_tokens = 0.0, -1

    async def spent(self, total: Spending) -> None:
        attempt = self._step.attempts[-1]
        # The job is saved with both sums, so a server that adopts it adds nothing twice.
        more, attempt.job.counted = total.since(attempt.job.counted), total
        attempt.add(more)
        self._context.run.add(more)
        await self._context.journal.save(self._step)

    async def cap_reached(self) -> str:
        run, now = self._context.run, time.monotonic()
        if run.tokens == self._tested_tokens and now - self._tested_at < _CAP_SECONDS:
            return ""
        tokens, reached = run.tokens, await cap_on_attempts(self._context.deck, run)
        self._tested_at, self._tested_tokens = now, -1 if reached else tokens
        return reached

    async def retrying(self, error: str) -> None:
        told = f"its agent is retrying: {one_line(error, 120)}"
        self._step.activity = told if error else self._activity
        await self._context.journal.save(self._step)

    async def parked(self, request: Signal | None) -> None:
        step, journal = self._step, self._context.journal
        if request:
            step.state, step.activity = StepState.INPUT_REQUIRED, f"asks: {one_line(request.text)}"
            told = f"{step.activity}; answer {request.id} in the inbox"
            await journal.log_event("step-parked", told, step)
        elif step.state is StepState.INPUT_REQUIRED:
            step.state, step.activity = StepState.WORKING, "working"
        else:
            return
        await journal.save(step)
        self._wake()
