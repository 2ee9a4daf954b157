"""One run's loop: start what the scheduler says, until nothing more can be done."""

import asyncio
import secrets
import time

from termdeck.core.run import Attempt, Run, RunStatus, StepRun, StepState
from termdeck.core.text import one_line
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.inbox.signals import Signals
from termdeck.plans.driver.attempt import AttemptRunner
from termdeck.plans.driver.close_run import close_run
from termdeck.plans.driver.context import RunContext, open_context
from termdeck.plans.driver.environment import RunEnvironment
from termdeck.plans.driver.final_checks import FinalChecks
from termdeck.plans.driver.gates import Gates
from termdeck.plans.driver.journal import RunJournal
from termdeck.plans.driver.lanes import close_idle_lanes
from termdeck.plans.driver.limits import CapReached, overspent, past_deadline
from termdeck.plans.driver.roles import worker_for
from termdeck.plans.driver.stand_ins import available
from termdeck.plans.model import Plan
from termdeck.plans.report.notices import failure_notice
from termdeck.plans.runs import RunChanged, Runs
from termdeck.plans.scheduler import Agenda, Start, agenda, is_settled

_CLOCK_SECONDS = 30.0
"""The longest wait between looks at the time: timers stand still while a laptop sleeps."""


class Driver:
    def __init__(self, deck: Deck, run: Run) -> None:
        self.run, self._deck = run, deck
        self.journal = RunJournal(deck, run)
        self.environment = RunEnvironment(deck, run)
        self.gates = Gates(deck, run, self.journal, self.wake)
        self.repairing = asyncio.Lock()
        """Held from reading the plan again until the run has taken it up."""
        self._woken = asyncio.Event()
        self._loop: asyncio.Task[None] | None = None
        self._step_tasks: dict[str, asyncio.Task[None]] = {}
        self._attempts: dict[str, asyncio.Task[None]] = {}
        self._stuck: set[str] = set()
        """Steps that keep their lane after a fault, until the run is resumed."""
        self._just_tried: list[StepRun] = []

    @property
    def plan(self) -> Plan:
        return self._deck.part(Runs).plan(self.run)

    @property
    def at_rest(self) -> bool:
        return self._loop is None

    def wake(self) -> None:
        """Make the loop look at the run again, starting it if need be. Call it after any change."""
        self._woken.set()
        self._loop = self._loop or self._deck.events.spawn(self._drive())

    def reactivate(self) -> None:
        self.run.status, self.run.reason, self.run.ended_at = RunStatus.WORKING, "", None
        self.run.merged_into, self.run.checked = "", False
        self._stuck.clear()
        if self.run.options.until <= time.time():
            self.run.options.until = 0

    async def interrupt(self, steps: list[StepRun]) -> None:
        """Stop driving these steps' attempts. Their programs run on, until they are put away."""
        running = [self._attempts[step.id] for step in steps if step.id in self._attempts]
        for task in running:
            task.cancel()
        self._stuck -= {step.id for step in steps}
        if running:
            await asyncio.wait(running)

    async def let_go(self) -> None:
        """Stop driving, because the server is stopping. The next server adopts the workers."""
        tasks = [*filter(None, [self._loop]), *self._step_tasks.values(), *self._attempts.values()]
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=3)

    async def _drive(self) -> None:
        try:
            while self._woken.is_set():
                self._woken.clear()
                context = None
                try:
                    env = await self.environment.get()
                    context = await open_context(self._deck, self.run, self.plan, self.journal, env)
                    await self._schedule(context)
                except Exception as error:
                    self._halt(error)
                    if self._step_tasks:
                        await asyncio.wait(list(self._step_tasks.values()))
                    self._woken.clear()
                await self.gates.hold(())
                # Release before closing: no later server would do it for a run that has stopped.
                # One that has paused or failed keeps its keys, for whoever makes it go on.
                finished = self.run.checked and all(map(is_settled, self.run.steps))
                if self.run.status is RunStatus.CANCELED or finished:
                    await self.environment.release()
                await close_run(self._deck, self.run, self.journal, context, self._woken.is_set)
        finally:
            self._loop = None
            self._deck.events.emit(RunChanged(self.run))

    async def _schedule(self, context: RunContext) -> None:
        run = self.run
        while True:
            self._woken.clear()
            due = await self._due()
            for start in due.starts:
                self._start(start)
            for step in run.steps:
                if step.lane is not None and not (
                    step.id in self._step_tasks or step.id in self._stuck
                ):
                    self._step_tasks[step.id] = self._deck.events.spawn(
                        self._run_step(context, step)
                    )
            if not (self._step_tasks or due.gates or due.wake_at) and self._needs_final_checks():
                await self._check_final_tree(context)
                continue
            self._tell_of_failures(goes_on=bool(self._step_tasks or due.gates or due.wake_at))
            await close_idle_lanes(self._deck, run)
            await self.gates.hold(due.gates)
            if not (self._step_tasks or due.gates or due.wake_at or self._woken.is_set()):
                return
            await self._note_status(waits=due.wake_at is None)
            pause = due.wake_at and min(_CLOCK_SECONDS, due.wake_at - time.time())
            async with move_on_after(pause):
                await self._woken.wait()

    def _tell_of_failures(self, goes_on: bool) -> None:
        """Notify of each step that has just failed.

        A run that stops names them in its own notice.
        """
        tried, self._just_tried = self._just_tried, []
        for step in tried:
            if goes_on and self.run.active and step.state is StepState.FAILED:
                self._deck.part(Signals).add(failure_notice(self.run, step))

    def _needs_final_checks(self) -> bool:
        """A paused run still has its final checks, if they are all that is left."""
        run = self.run
        only_they_remain = run.status is RunStatus.PAUSED and all(map(is_settled, run.steps))
        idle = all(step.lane is None for step in run.steps)
        return idle and not run.checked and (run.active or only_they_remain)

    async def _check_final_tree(self, context: RunContext) -> None:
        """Run the final checks.

        Any change to the run stops them, and the next try reuses results.
        """
        final, plan = FinalChecks(context, self.environment), self.plan
        checking, woken = asyncio.create_task(final.run()), asyncio.create_task(self._woken.wait())
        try:
            await asyncio.wait([checking, woken], return_when=asyncio.FIRST_COMPLETED)
        finally:
            woken.cancel()
            checking.cancel()
            await asyncio.wait([checking])
        await final.put_away()
        if not (checking.cancelled() or self._woken.is_set()) and self.plan is plan:
            await final.record(checking.result())

    async def _due(self) -> Agenda:
        run = self.run
        spent = await overspent(self._deck, run) if run.active else ""
        if not run.active:
            return Agenda()
        warm = [number for number, id in enumerate(run.lanes) if id in self._deck.sessions.open]
        due = agenda(self.plan, run.steps, run.options, time.time(), warm)
        late = past_deadline(run, due.wake_at or time.time())
        if (spent or late) and (due.starts or due.wake_at):
            run.status, run.reason = RunStatus.PAUSED, spent or late
            return Agenda()
        return due

    async def _note_status(self, waits: bool) -> None:
        run = self.run
        held = (step.state for step in run.steps if step.lane is not None)
        waits = waits and all(state is StepState.INPUT_REQUIRED for state in held)
        status = RunStatus.INPUT_REQUIRED if waits else RunStatus.WORKING
        if run.active and run.status is not status and not self._woken.is_set():
            run.status = status
            await self.journal.save()

    def _start(self, start: Start) -> None:
        lead, *squad = steps = [self.journal.step(id) for id in start.steps]
        worker = str(available(self.run, worker_for(self.plan.by_id[lead.id], self.run.options)))
        attempt = Attempt(len(lead.attempts) + 1, worker, secrets.token_hex(16), time.time())
        attempt.squad = [step.id for step in squad]
        lead.attempts.append(attempt)
        lead.lane, lead.alone = start.lane, start.alone
        for step in steps:
            step.state = StepState.WORKING
            step.activity = "starting" if step is lead else f"with the worker of {lead.id}"

    async def _run_step(self, context: RunContext, step: StepRun) -> None:
        try:
            attempt = step.attempts[-1]
            runner = AttemptRunner(context, self.environment, step, self.wake)
            if attempt.ended_at is None and step.state is not StepState.CANCELED:
                # A task of its own, so that cancelling it leaves this one to put the step away.
                running = self._attempts[step.id] = asyncio.create_task(
                    self._run_attempt(runner, step)
                )
                await asyncio.wait([running])
                if not running.cancelled() and (error := running.exception()):
                    self._halt(error)
                    if attempt.ended_at is None:
                        raise error
            await runner.put_away()
            self._just_tried += [step, *map(self.journal.step, attempt.squad)]
        except Exception as error:
            self._stuck.add(step.id)
            if step.state in (StepState.WORKING, StepState.INPUT_REQUIRED):
                step.state, step.activity = StepState.SUBMITTED, "stopped with the run"
            self._halt(error)
        finally:
            self._attempts.pop(step.id, None)
            del self._step_tasks[step.id]
            self._woken.set()

    async def _run_attempt(self, runner: AttemptRunner, step: StepRun) -> None:
        attempt, step.state = step.attempts[-1], StepState.WORKING
        if not attempt.job.session:
            await self.journal.save(step, *map(self.journal.step, attempt.squad))
            again = f" (attempt {step.spent})" if step.spent > 1 else ""
            told = f"started{again}: {step.title} · {one_line(attempt.agent, 30)}"
            await self.journal.log_event("attempt-started", told, step)
        await runner.go()

    def _halt(self, error: BaseException) -> None:
        run = self.run
        if isinstance(error, CapReached):
            if run.status not in (RunStatus.FAILED, RunStatus.CANCELED):
                run.status, run.reason = RunStatus.PAUSED, str(error)
        elif run.status is not RunStatus.FAILED or not run.reason:
            cause = self._deck.events.describe(error)
            run.reason = f"{cause}; then `termdeck plan resume {run.id}` goes on"
            run.status = (
                RunStatus.CANCELED if run.status is RunStatus.CANCELED else RunStatus.FAILED
            )
