"""What the user can do to a run. Each change is stored first, and the driver then acts on it."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager

from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.run import Run, RunStatus, StepRun, StepState
from termdeck.core.text import nearest, one_line, visible
from termdeck.deck.deck import Deck
from termdeck.plans.driver.drivers import Drivers
from termdeck.plans.driver.limits import overspent
from termdeck.plans.results.merging import merge_run
from termdeck.plans.runs import RunChanged, Runs
from termdeck.plans.scheduler import is_settled, only_retry_helps
from termdeck.plans.sites.site import blocking
from termdeck.plans.starting import refuse_rival
from termdeck.plans.summary import retry_cure

NOTE_LIMIT = 10_000


class RunControl:
    def __init__(self, deck: Deck, run: Run) -> None:
        self._deck, self.run = deck, run
        deck.part(Runs).require_free(run)
        self._driver = deck.part(Drivers).of(run)
        self._journal = self._driver.journal

    async def until_at_rest(self, tell: Callable[[str], None] = lambda _: None) -> None:
        def heard(changed: RunChanged) -> None:
            if changed.run is self.run and changed.news:
                tell(changed.news)

        for step in self.run.steps:
            if step.state is StepState.WORKING:
                tell(f"{step.id} under way: {step.title}")
            elif step.state is StepState.INPUT_REQUIRED:
                tell(f"{step.id} {step.activity}")
        stop = self._deck.events.listen(RunChanged, heard)
        try:
            await self._deck.events.until(lambda: self._driver.at_rest, RunChanged)
        finally:
            stop()

    @asynccontextmanager
    async def held_at_rest(self) -> AsyncIterator[None]:
        """Keep a stopped run from starting meanwhile. If it is still clearing up, wait first."""
        run = self.run
        busy = (step.state in (StepState.WORKING, StepState.INPUT_REQUIRED) for step in run.steps)
        if not (run.active or any(busy)):
            await self.until_at_rest()
        if run.active or not self._driver.at_rest:
            cure = f"wait, or `termdeck plan cancel {run.id}`"
            raise TermdeckError(f"run {run.id} is under way; {cure}")
        with self._deck.part(Runs).reserved(run):
            yield

    async def pause(self) -> None:
        run = self.run
        if run.status is RunStatus.PAUSED:
            return
        if not run.active:
            raise TermdeckError(f"run {run.id} is {run.status}, so there is nothing to pause")
        run.status = RunStatus.PAUSED
        await self._record_change("run-pausing", "pausing once the attempts under way have ended")

    async def resume(
        self, env: Mapping[str, str], max_cost: float | None, max_tokens: int | None
    ) -> None:
        run, options = self.run, self.run.options
        if run.status is RunStatus.COMPLETED:
            raise TermdeckError(f"run {run.id} is completed, so there is nothing to resume")
        if only_retry_helps(self._driver.plan, run):
            cure = retry_cure(run)
            raise TermdeckError(f"what is left of run {run.id} waits for a failed step; {cure}")
        options.max_cost = options.max_cost if max_cost is None else max_cost
        options.max_tokens = options.max_tokens if max_tokens is None else max_tokens
        if spent := await overspent(self._deck, run):
            raise TermdeckError(spent)
        await self._continue_run(env, "run-resumed", "resumed")

    async def approve(self, word: str | None) -> None:
        gated = [
            step
            for step in self.run.steps
            if self._driver.plan.by_id[step.id].gate and not (step.approved or is_settled(step))
        ]
        waiting = [step for step in gated if step.state is StepState.INPUT_REQUIRED]
        step = self._step(word) if word else self._only(waiting, "waits at a gate")
        if step not in gated:
            raise TermdeckError(f"step {step.id} has no gate to open")
        if step.state is StepState.FAILED:
            refuse_rival(self._deck.part(Runs), self.run)
            self._driver.reactivate()
        await self._driver.gates.open(step)

    async def retry(self, word: str | None, env: Mapping[str, str]) -> None:
        stopped = (StepState.FAILED, StepState.CANCELED)
        failed = [step for step in self.run.steps if step.state in stopped and not step.skipped]
        steps = [self._step(word)] if word else failed
        if not steps:
            raise TermdeckError(f"no step of run {self.run.id} has failed; name the one to retry")
        if steps[0].state not in stopped:
            raise TermdeckError(f"step {steps[0].id} is {steps[0].state}, so it needs no retry")
        for step in steps:
            step.state, step.skipped, step.activity = StepState.SUBMITTED, False, ""
            step.extra_attempts, step.not_before = step.spent, 0
        told = f"retrying {', '.join(step.id for step in steps)}"
        await self._continue_run(env, "step-retried", told, steps)

    async def skip(self, word: str | None, env: Mapping[str, str]) -> None:
        failed = [step for step in self.run.steps if step.state is StepState.FAILED]
        step = self._step(word) if word else self._only(failed, "has failed")
        if step.state is StepState.COMPLETED:
            raise TermdeckError(f"step {step.id} is done already")
        await self._stop([step], "skipped")
        step.skipped = step.state is StepState.CANCELED
        if self.run.status is RunStatus.FAILED:
            await self._continue_run(env, "step-skipped", f"skipped {step.id}", [step])
        else:
            await self._record_change("step-skipped", f"skipped {step.id}", [step])

    async def cancel(self) -> None:
        run = self.run
        if run.status is RunStatus.COMPLETED:
            raise TermdeckError(f"run {run.id} is completed, so there is nothing to cancel")
        run.status, run.reason, run.ended_at = RunStatus.CANCELED, "", None
        over = (StepState.COMPLETED, StepState.FAILED, StepState.CANCELED)
        steps = [step for step in run.steps if step.state not in over]
        await self._stop(steps, "cancelled")
        await self._record_change("run-cancelling", "cancelling", steps)
        await self.until_at_rest()

    async def merge(self, into: str | None, squash: bool, env: Mapping[str, str]) -> str:
        run, folder = self.run, self._journal.folder
        async with self.held_at_rest():
            run.merged_into, told = await blocking(merge_run, run, folder, into, squash, env)
            await self._journal.save(at_rest=True)
            await self._journal.log_event("run-merged", told)
        return told

    async def note(self, text: str | None, clear: bool) -> None:
        run, text = self.run, visible(text or "").strip()
        if not (text or clear):
            raise UsageError("the note is empty; give some text, or --clear")
        if run.status is RunStatus.COMPLETED:
            raise TermdeckError(f"run {run.id} is completed, so no step would read the note")
        notes = [*filter(None, [*([] if clear else run.notes), text])]
        if sum(map(len, notes)) > NOTE_LIMIT:
            raise UsageError(
                f"notes take {NOTE_LIMIT} characters in all; --clear drops the earlier"
            )
        run.notes = notes
        await self._journal.save(at_rest=self._driver.at_rest)
        await self._journal.log_event("note", f"note: {text}" if text else "notes cleared")

    async def _stop(self, steps: list[StepRun], activity: str) -> None:
        """Mark them cancelled before any `await`, so that no attempt can still finish one."""
        for step in steps:
            step.state, step.activity = StepState.CANCELED, activity
        await self._driver.interrupt(steps)

    async def _continue_run(
        self, env: Mapping[str, str], kind: str, told: str, steps: Sequence[StepRun] = ()
    ) -> None:
        run = self.run
        refuse_rival(self._deck.part(Runs), run)
        if self._driver.at_rest:
            await self._driver.environment.renew(env)
        self._deck.part(Runs).require_free(run)
        cancelled = [s for s in run.steps if s.state is StepState.CANCELED and not s.skipped]
        for step in cancelled:
            step.state, step.activity = StepState.SUBMITTED, ""
        for step in run.steps:
            step.not_before = 0
        self._driver.reactivate()
        await self._record_change(kind, told, [*steps, *cancelled])

    async def _record_change(self, kind: str, told: str, steps: Sequence[StepRun] = ()) -> None:
        self._driver.wake()
        await self._journal.save(*steps)
        await self._journal.log_event(kind, told)

    def _step(self, word: str) -> StepRun:
        if found := find_step(self._deck.part(Runs), self.run, word):
            return found
        closest = nearest(word, (step.id for step in self.run.steps))
        raise TermdeckError(
            f"run {self.run.id} has no step `{one_line(word)}`; did you mean `{closest}`?"
        )

    def _only(self, steps: Sequence[StepRun], what: str) -> StepRun:
        if not steps:
            raise TermdeckError(f"no step of run {self.run.id} {what}; name one")
        if len(steps) > 1:
            ids = ", ".join(step.id for step in steps[:10])
            raise TermdeckError(f"more than one step {what} ({ids}); name one")
        return steps[0]


def find_step(runs: Runs, run: Run, word: str) -> StepRun | None:
    """The step whose id is `word`, or else whose coordinate is."""
    pairs = list(zip(runs.plan(run).steps, run.steps, strict=True))
    found = [state for step, state in pairs if step.id.lower() == word.lower()]
    found += [state for step, state in pairs if step.coordinate == word.lower()]
    return next(iter(found), None)
