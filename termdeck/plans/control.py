"""What the user can do to a run. Each change is stored first, and the driver then acts on it.

Each command returns what it did, in words.
"""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.run import Run, RunStatus, StepRun, StepState
from termdeck.core.text import listed, one_line, plural, suggestion, visible
from termdeck.deck.deck import Deck
from termdeck.plans.driver.drivers import Drivers
from termdeck.plans.driver.limits import overspent
from termdeck.plans.repair.pending import Repair, has_unread_edits, prepared_repair
from termdeck.plans.repair.wording import named
from termdeck.plans.runs import RunChanged, Runs
from termdeck.plans.scheduler import is_settled, only_retry_helps
from termdeck.plans.starting import refuse_rival
from termdeck.plans.summary import retry_cure

NOTE_LIMIT = 10_000
_CHANGES_TOLD = 40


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
        with self._deck.events.listening(RunChanged, heard):
            await self._deck.events.until(lambda: self._driver.at_rest, RunChanged)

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

    async def pause(self) -> str:
        run = self.run
        if run.status is RunStatus.PAUSED:
            return f"run {run.id} is paused already"
        if not run.active:
            raise TermdeckError(f"run {run.id} has ended, so there is nothing to pause")
        run.status, busy = RunStatus.PAUSED, self._under_way()
        await self._record_change("run-pausing", "pausing once the attempts under way have ended")
        meanwhile = f", once the work on {named(busy)} has ended" if busy else ""
        return f"paused run {run.id}{meanwhile}; `termdeck plan resume {run.id}` goes on"

    async def resume(self, asked: Mapping[str, Any], env: Mapping[str, str]) -> str:
        """Go on.

        A failed step is tried again only if it was edited, or if all else waits for it.
        """
        run = self.run
        async with self._driver.repairing:
            repair = await prepared_repair(self._deck, self._driver, asked, env)
            if self._is_over(repair):
                raise TermdeckError(f"run {run.id} is completed, so there is nothing to resume")
            failed = [step.id for step in run.steps if step.state is StepState.FAILED]
            if not only_retry_helps(self._driver.plan, run):
                failed = [id for id in failed if id in repair.revision.edited]
            elif not repair.changes:
                cure = retry_cure(run)
                raise TermdeckError(f"what is left of run {run.id} waits for a failed step; {cure}")
            if spent := await overspent(self._deck, replace(run, options=repair.options)):
                raise TermdeckError(spent)
            return await self._go_on(repair, failed, env, "run-resumed")

    async def approve(self, word: str | None) -> str:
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
        return f"approved {step.id} of run {self.run.id}: {step.title}{await self._remark()}"

    async def retry(
        self, word: str | None, asked: Mapping[str, Any], env: Mapping[str, str]
    ) -> str:
        run = self.run
        async with self._driver.repairing:
            repair = await prepared_repair(self._deck, self._driver, asked, env)
            stopped = [s for s in run.steps if s.state in (StepState.FAILED, StepState.CANCELED)]
            doubtful = [s for s in run.steps if s.label == "unverified" or s.failing]
            steps = [self._step(word)] if word else [s for s in stopped if not s.skipped]
            if not (steps or repair.revision.changes):
                steps = doubtful
            ids = [step.id for step in steps if step in stopped or step in doubtful]
            if not ids and (not repair.changes or self._is_over(repair)):
                if word:
                    why = f"step {steps[0].id} is {steps[0].state}"
                    raise TermdeckError(f"{why}, so it needs no retry")
                raise TermdeckError(f"no step of run {run.id} has failed; name the one to retry")
            if asked["agent"] or asked["agent_command"] or asked["model"]:
                repair.lend_workers(ids)
            return await self._go_on(repair, ids, env, "step-retried")

    async def skip(self, word: str | None, env: Mapping[str, str]) -> str:
        run = self.run
        failed = [step for step in run.steps if step.state is StepState.FAILED]
        step = self._step(word) if word else self._only(failed, "has failed")
        if step.state is StepState.COMPLETED:
            raise TermdeckError(f"step {step.id} is done already")
        await self._stop([step], "skipped")
        step.skipped, revived = step.state is StepState.CANCELED, []
        if run.status is RunStatus.FAILED:
            await self._renew(env)
            revived = self._reactivate()
        await self._record_change("step-skipped", f"skipped {step.id}", [step, *revived])
        return f"skipped {step.id} of run {run.id}: {step.title}{await self._remark()}"

    async def cancel(self) -> str:
        run = self.run
        if run.status is RunStatus.COMPLETED:
            raise TermdeckError(f"run {run.id} is completed, so there is nothing to cancel")
        run.status, run.reason, run.ended_at = RunStatus.CANCELED, "", None
        over = (StepState.COMPLETED, StepState.FAILED, StepState.CANCELED)
        steps, busy = [step for step in run.steps if step.state not in over], self._under_way()
        await self._stop(steps, "cancelled")
        await self._record_change("run-cancelling", "cancelling", steps)
        await self.until_at_rest()
        ended = f" and ended the work on {named(busy)}" if busy else ""
        kept = f"{run.done} of {plural(len(run.steps), 'step')} done"
        return (
            f"cancelled run {run.id}{ended}, with {kept}; `termdeck plan resume {run.id}` goes on"
        )

    async def note(self, text: str | None, clear: bool) -> str:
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
        dropped, run.notes = len(run.notes) if clear else 0, notes
        await self._journal.save(at_rest=self._driver.at_rest)
        await self._journal.log_event("note", f"note: {text}" if text else "notes cleared")
        told = [f"dropped {plural(dropped, 'note')} of run {run.id}"] if clear else []
        told += [f"every coming step of run {run.id} will read the note"] if text else []
        return "; ".join(told)

    async def _stop(self, steps: list[StepRun], activity: str) -> None:
        """Mark them cancelled before any `await`, so that no attempt can still finish one."""
        for step in steps:
            step.state, step.activity = StepState.CANCELED, activity
        await self._driver.interrupt(steps)

    async def _go_on(
        self, repair: Repair, again: Sequence[str], env: Mapping[str, str], kind: str
    ) -> str:
        """Carry the repair out, and give the steps `again` a new set of attempts."""
        run, before, was_active = self.run, replace(self.run.options), self.run.active
        vars(run.options).update(vars(repair.options))
        try:
            await self._renew(env)
            await repair.write_plan()
            self._deck.part(Runs).require_free(run)
        except TermdeckError:
            vars(run.options).update(vars(before))
            raise
        repair.apply(again)
        self._reactivate()
        left = [step.id for step in run.steps if not is_settled(step)]
        again = [id for id in left if id in again or id in repair.revision.reopened]
        self._driver.wake()
        await self._journal.save()
        for change in repair.changes:
            await self._journal.log_event("run-changed", change)
        did = (
            f"retrying {named(again)} of" if again else "going on with" if was_active else "resumed"
        )
        told = f"{did} run {run.id}, with {plural(len(left), 'step')} left"
        await self._journal.log_event(kind, told)
        changes, more = repair.changes[:_CHANGES_TOLD], len(repair.changes) - _CHANGES_TOLD
        changes += [f"and {more} more"] if more > 0 else []
        heading = ["What changed:"] if changes else []
        lines = [told, repair.remark, *heading, *(f"  {change}" for change in changes)]
        return "\n".join(filter(None, lines))

    def _is_over(self, repair: Repair) -> bool:
        return self.run.status is RunStatus.COMPLETED and not repair.revision.changes

    async def _renew(self, env: Mapping[str, str]) -> None:
        """Take the caller's variables, unless steps are under way with the old ones."""
        refuse_rival(self._deck.part(Runs), self.run)
        await self._driver.environment.renew(env if self._driver.at_rest else {})
        self._deck.part(Runs).require_free(self.run)

    def _reactivate(self) -> list[StepRun]:
        """Make the run active again. Returns the cancelled steps, which now wait to start."""
        run = self.run
        cancelled = [s for s in run.steps if s.state is StepState.CANCELED and not s.skipped]
        for step in cancelled:
            step.state, step.activity = StepState.SUBMITTED, ""
        for step in run.steps:
            step.not_before = 0
        run.limited_until = {}
        self._driver.reactivate()
        return cancelled

    def _under_way(self) -> list[str]:
        return [step.id for step in self.run.steps if step.state is StepState.WORKING]

    async def _remark(self) -> str:
        """A line on what is left to do, after a command that neither resumes nor reads the plan."""
        run, resume = self.run, f"`termdeck plan resume {self.run.id}`"
        if run.status in (RunStatus.PAUSED, RunStatus.CANCELED):
            return f"\nthe run is {run.status}; {resume} goes on"
        if await has_unread_edits(self._driver):
            return f"\nthe plan has edits that the run does not follow; {resume} takes them up"
        return ""

    async def _record_change(self, kind: str, told: str, steps: Sequence[StepRun] = ()) -> None:
        self._driver.wake()
        await self._journal.save(*steps)
        await self._journal.log_event(kind, told)

    def _step(self, word: str) -> StepRun:
        if found := find_step(self._deck.part(Runs), self.run, word):
            return found
        ids = [step.id for step in self.run.steps]
        cure = f"{suggestion(word, ids)}It has {listed(ids, 10)}"
        raise TermdeckError(f"run {self.run.id} has no step `{one_line(word)}`; {cure}")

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
