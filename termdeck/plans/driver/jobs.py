"""Run one attempt's programs in its step's lane: the worker, the checks and the reviewer."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from termdeck.agents.catalogue import profile_named
from termdeck.config.sections.containers import ContainerSettings
from termdeck.core.checkpoint import CallLog
from termdeck.core.job import Ending, Outcome, Trouble
from termdeck.core.run import CheckResult, StepRun
from termdeck.core.session import EndReason
from termdeck.core.text import one_line
from termdeck.deck.containers.wrapping import Container
from termdeck.deck.projects import Projects
from termdeck.deck.reload import settings_for
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.environment import RunEnvironment
from termdeck.plans.driver.lanes import lane_of
from termdeck.plans.driver.rights import rights_in_folder, within_rights_of
from termdeck.plans.driver.roles import Role, access_for, checks_for, worker_for
from termdeck.plans.driver.stand_ins import as_recorded
from termdeck.plans.driver.step_overseer import StepOverseer
from termdeck.plans.threads import blocking
from termdeck.plans.workers.assignment import Assignment, check_program
from termdeck.plans.workers.handoff import Handoff
from termdeck.plans.workers.lane import LOOK_SECONDS, Lane
from termdeck.plans.workers.watchdog import Watchdog, WorkerLimits
from termdeck.plans.workers.worker import run_worker
from termdeck.store.ledger import Spender
from termdeck.workspace.redirect.environment import redirected, redirected_command
from termdeck.workspace.worktrees.packages import lend_packages

WORKER = "worker"
RESTART_SECONDS = 1.0
"""The pause before an interrupted program starts again: the server may be about to stop."""


class Jobs:
    def __init__(
        self, context: RunContext, env: RunEnvironment, step: StepRun, wake: Callable[[], None]
    ) -> None:
        self._context, self._env, self._step, self._wake = context, env, step, wake
        self._attempt = step.attempts[-1]
        self._save = partial(context.journal.save, step)
        self._cwd = str(context.site.folder(step))
        self.home = context.journal.folder.attempt(step, self._attempt)
        self._checked = False
        self._redirected: Mapping[str, str] | None = None
        options = context.run.options
        self._limits = WorkerLimits(
            options.idle_timeout, options.max_time, options.max_memory, options.max_cpu
        )

    @property
    def worker(self) -> Role:
        planned = worker_for(self._context.plan.by_id[self._step.id], self._context.run.options)
        return as_recorded(self._context.run, planned, self._attempt.agent)

    async def env(self) -> Mapping[str, str]:
        return await self._env.get()

    def lane(self) -> Lane:
        step = self._step
        lane = lane_of(self._context.deck, self._context.run, step.lane or 0)
        step.session = lane.session.id
        return lane

    async def assignment(
        self, name: str, role: Role, nonce: str, commands: Sequence[str] | None
    ) -> Assignment:
        """Describe a worker that may run `commands`. None is for a reviewer, which only reads."""
        options = self._context.run.options
        worker = role.command or profile_named(self._context.deck.profiles, role.agent)
        handoff = Handoff(self.home / name, nonce)
        access = access_for(worker, options, str(handoff.folder), commands)
        if role.agent:
            access = await rights_in_folder(self._context, access, role.agent, self._cwd)
        planned = worker_for(self._context.plan.by_id[self._step.id], options).agent
        if planned not in ("", role.agent) and role.agent in self._context.run.stand_ins:
            access = await within_rights_of(self._context, access, planned)
        kind = name.partition("-")[0]
        env = await self.in_folder() | self._of_step() | {"TERMDECK_ROLE": kind}
        heading, park = self._heading(f"{kind}: {role}"), options.on_prompt == "ask"
        assignment = Assignment(
            name, heading, worker, self._cwd, env, handoff, access, role.model, self._limits, park
        )
        run, container = self._context.run, await self.container(env)
        spender = Spender("", run.project, role.agent, "", kind, run.id)
        return replace(assignment, container=container, trust=options.trust, spender=spender)

    async def container(self, env: Mapping[str, str]) -> Container | None:
        deck, options = self._context.deck, self._context.run.options
        if not options.docker:
            return None
        settings = (await settings_for(deck, env))[ContainerSettings]
        return Container(options.docker, options.preserve_anthropic_api_key, settings, deck.paths)

    async def ask(self, assignment: Assignment, prompt: str) -> Outcome:
        """Run a worker or reviewer. What it spends is added to the attempt and the run."""
        attempt, lane = self._attempt, self.lane()
        overseer = StepOverseer(self._context, self._step, self._wake)
        is_new = not (
            lane.holds(attempt.job, assignment.name) or isinstance(assignment.worker, str)
        )
        if is_new and (cap := await overseer.cap_reached()):
            return Outcome(Ending.CANCELLED, problem=cap, trouble=Trouble.CAP)
        outcome = await run_worker(lane, assignment, prompt, attempt.job, self._save, overseer)
        if lane.holds(attempt.job, assignment.name):
            await self._context.journal.transcribe(
                lane, attempt.job, assignment.note, self.home, outcome.report or outcome.problem
            )
        await overseer.parked(None)
        self._take_back(lane)
        return outcome

    def worker_log(self) -> CallLog | None:
        """Where the attempt's worker logged its tool calls. A shell command has no such place."""
        context, attempt = self._context, self._attempt
        role = self.worker
        session = context.deck.sessions.open.get(attempt.job.session)
        if role.command or not (
            session and attempt.outcome and role.agent in context.deck.profiles
        ):
            return None
        name = context.deck.profiles[role.agent].log_format
        conversation = attempt.outcome.conversation or session.record.conversation
        if not (name and conversation):
            return None
        return CallLog(name, conversation, session.record.log_home)

    async def set_up(self) -> CheckResult | None:
        """Run the project's setup command. It is read now, so that a resume takes a mended one."""
        deck, env = self._context.deck, await self._env.get()
        settings = await settings_for(deck, env)
        own = await deck.part(Projects).settings_at(self._context.run.project, settings, env)
        if not own.setup:
            run, plan = self._context.run, self._context.plan
            if not run.options.docker:
                checks = (one for step in plan.steps for one in checks_for(step, plan, run.options))
                await blocking(lend_packages, [Path(run.project)], Path(self._cwd), checks)
            return None
        self._step.activity = f"setting up: {one_line(own.setup)}"
        return await self._command(
            "setup", own.setup, f"setup  {own.setup}", {**env, **self._of_step()}
        )

    async def check(self, command: str, merged_onto: str, asker: StepRun, kind: str) -> CheckResult:
        """Run one check for the step `asker`, which may be another than this attempt's."""
        run, words = self._context.run, command
        env = await self.in_folder() | check_variables(asker)
        if not run.options.docker:
            words = await asyncio.to_thread(
                redirected_command, command, Path(run.project), Path(self._cwd)
            )
        name = f"{kind} {asker.id} {merged_onto} {command}"
        result = await self._command(kind, command, name, env, words)
        return replace(result, merged_onto=merged_onto)

    async def _command(
        self, kind: str, command: str, name: str, env: Mapping[str, str], words: str = ""
    ) -> CheckResult:
        """Run a check or the setup, as `words` if given. It runs again if it is interrupted."""
        job, words = self._attempt.job, words or command
        heading, self._checked = self._heading(f"{kind}: {command}"), True
        while True:
            lane = self.lane()
            if not lane.holds(job, name):
                program = await asyncio.to_thread(
                    check_program, words, self._cwd, env, heading, await self.container(env)
                )
                await lane.start(job, name, program, self._save)
            await lane.session.restored.wait()
            objection = await self._supervise_check(lane)
            if not lane.interrupted:
                break
            job.name = ""
            await asyncio.sleep(RESTART_SECONDS)
        record, said = lane.session.record, await lane.last_words(job, objection)
        await self._context.journal.transcribe(lane, job, heading, self.home, objection)
        self._take_back(lane)
        passed = record.end_reason is EndReason.EXITED
        return CheckResult(command, passed, record.exit_code, said)

    async def sweep(self) -> None:
        """End what the checks left running. Until now, a later check may have needed it."""
        if self._checked:
            self._checked = False
            await self.lane().stop()

    async def abandon(self) -> None:
        """End the program that is running, and keep its output and what it has spent."""
        session = self._context.deck.sessions.open.get(self._attempt.job.session)
        if session is None:
            return
        lane, job = Lane(self._context.deck, session), self._attempt.job
        await lane.stop()
        if lane.holds(job, WORKER) and self._attempt.outcome is None:
            assignment = await self.assignment(WORKER, self.worker, self._attempt.nonce, ())
            self._attempt.outcome = await self.ask(assignment, "")

    async def _supervise_check(self, lane: Lane) -> str:
        limits = replace(self._limits, idle_seconds=0, cpu_seconds=0)
        watchdog = Watchdog(lane, limits, self._attempt.job.started_at)
        while not await lane.ends_within(LOOK_SECONDS):
            if objection := await watchdog.objection():
                await lane.stop(EndReason.TIMED_OUT)
                return f"It was ended: {objection}."
        return ""

    async def in_folder(self) -> dict[str, str]:
        """The run's variables, with paths into the user's checkout changed to the step's."""
        run, env = self._context.run, await self._env.get()
        if run.options.docker or run.options.in_place:  # A container never sees the checkout.
            return dict(env)
        if self._redirected is None:
            scratch = self._context.journal.folder.workplace(self._step) / "stand-ins"
            self._redirected = await asyncio.to_thread(
                redirected, env, Path(run.project), Path(self._cwd), scratch, self._worktrees()
            )
        return dict(self._redirected)

    def _worktrees(self) -> list[str]:
        """The run's worktrees, even future ones: a setup may point a shared install at them."""
        run, site = self._context.run, self._context.site
        lanes = range(max(run.options.jobs, len(run.lanes)))
        places = (replace(self._step, alone=False, lane=lane) for lane in lanes)
        return [run.folder, *(str(site.folder(one)) for one in places)]

    def _of_step(self) -> dict[str, str]:
        return {
            "TERMDECK_STEP": " ".join([self._step.id, *self._attempt.squad]),
            "TERMDECK_ATTEMPT": str(self._attempt.number),
        }

    def _take_back(self, lane: Lane) -> None:
        """End a take-over by the user, which holds for one program and not for the next."""
        run = self._context.run
        run.taken_over = [id for id in run.taken_over if id != lane.session.id]

    def _heading(self, what: str) -> str:
        step = self._step
        return f"{step.id} {one_line(step.title, 60)} · attempt {self._attempt.number} · {what}"


def check_variables(step: StepRun) -> dict[str, str]:
    return {"TERMDECK_STEP": step.id, "TERMDECK_ATTEMPT": str(max(1, len(step.attempts)))}
