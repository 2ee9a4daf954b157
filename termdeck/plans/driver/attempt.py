"""One attempt at a step, from its worker to its commit.

Each stage is stored before the next begins, and is passed over when it is found stored. So the
same code starts an attempt, and takes one up after a restart.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from termdeck.core.job import Ending, Outcome
from termdeck.core.paths import private_folder
from termdeck.core.run import Attempt, Decision, Evidence, Phase, StepRun, StepState
from termdeck.plans.driver import prompts
from termdeck.plans.driver.baseline import Baseline
from termdeck.plans.driver.checks import CheckRunner
from termdeck.plans.driver.close_attempt import AttemptCloser
from termdeck.plans.driver.committing import StepCommit
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.environment import RunEnvironment
from termdeck.plans.driver.jobs import WORKER, Jobs
from termdeck.plans.driver.lanes import close_if_worn
from termdeck.plans.driver.rights import rights_text
from termdeck.plans.driver.verifier import Verifier
from termdeck.plans.model import Step
from termdeck.plans.proof.known import IN_PLACE
from termdeck.plans.proof.sensitive import is_build_file, lists_packages, sensitive_files
from termdeck.plans.proof.unrunnable import Obstacle
from termdeck.plans.repair.source import note_exposure
from termdeck.plans.sites.site import StepChanges
from termdeck.plans.threads import blocking
from termdeck.plans.workers.handoff import Handoff
from termdeck.store.database import Database
from termdeck.store.projects import workspaces_with
from termdeck.store.runs import load_decisions

_DECISIONS_TOLD = 30
_IGNORED_KEPT = 100
_REPORT_LIMIT = 20_000


class AttemptRunner:
    def __init__(
        self, context: RunContext, env: RunEnvironment, step: StepRun, wake: Callable[[], None]
    ) -> None:
        self._context, self._step, self._attempt = context, step, step.attempts[-1]
        self._site, self._journal = context.site, context.journal
        self._jobs = Jobs(context, env, step, wake)
        self._checks = CheckRunner(context, self._jobs, step)
        self._baseline = Baseline(context, self._checks, step)
        self._closer = AttemptCloser(context, step)
        self._commit = StepCommit(context, self._jobs, step)
        self._given = [context.plan.by_id[id] for id in (step.id, *self._attempt.squad)]

    async def go(self) -> None:
        step, attempt = self._step, self._attempt
        if not step.base:
            await self._begin()
        outcome = attempt.outcome or await self._work()
        evidence = attempt.evidence or await self._capture()
        if outcome.trouble:
            await self._closer.excuse(outcome, await self._jobs.env())
        elif failure := _own_failure(outcome):
            await self._closer.end({one.id: failure for one in self._given})
        elif marked := await self._site.unresolved(step):
            await self._closer.end({one.id: prompts.markers_left(marked) for one in self._given})
        else:
            verifier = Verifier(self._context, self._jobs, self._checks, step, evidence)
            await self._verify(verifier, evidence)

    async def put_away(self) -> None:
        """Free the step's lane. An attempt that was cut short is ended first; its work is kept."""
        step, attempt = self._step, self._attempt
        if attempt.ended_at is None:
            await self._jobs.abandon()
            if step.base and attempt.evidence is None:
                await self._capture()
            await self._closer.abandon()
        await self._checks.finish()
        if step.state is StepState.FAILED:
            # The user may mend the cause outside the tree. A pass is then no proof of work.
            self._context.known.forget_failures()
        if attempt.evidence and not attempt.evidence.changed:
            step.work = ""
        await blocking(note_exposure, self._context.run, attempt, self._journal.folder)
        await self._site.put_away(step)
        await close_if_worn(self._context.deck, self._context.run, step.lane or 0)
        step.lane, step.alone, step.base, step.session = None, False, "", ""
        await self._journal.save(step)

    async def _begin(self) -> None:
        step, attempt = self._step, self._attempt
        await self._set_up()
        claimed = await self._site.claim(step)
        obstacle = await self._baseline.take(claimed)
        await self._checks.finish()
        if obstacle:
            await self._stop_at(obstacle)
        earlier = [one for one in step.attempts[:-1] if one.outcome or one.evidence]
        worked = next((one for one in reversed(earlier) if one.evidence), None)
        if dropped := worked is not None and not worked.landed and self._is_mixed(worked):
            step.work = ""
        fresh = not step.work
        base, conflicts = await self._site.begin(step, claimed)
        await blocking(self._context.plan_file.remember, self._site.folder(step), self._jobs.home)
        if fresh:
            await blocking(self._checks.ignored.note_start)
        step.base = base
        if earlier:
            patch_file = self._journal.folder.patch(step, worked or earlier[-1])
            attempt.briefing = prompts.briefing(earlier[-1], conflicts, patch_file, dropped)
            if (last := earlier[-1]).agent != attempt.agent and not last.counted:
                log = self._journal.folder.attempt(step, last) / "output.txt"
                handoff = Handoff(self._jobs.home / WORKER, attempt.nonce)
                copy = await blocking(handoff.take_in, log, "last-attempt.txt")
                attempt.briefing += prompts.taking_over(last, copy)

    async def _set_up(self) -> None:
        run, ignored = self._context.run, self._checks.ignored
        if run.options.in_place:
            return
        await self._checks.finish()
        is_new = await self._site.prepare(self._step)
        if is_new and (setup := await self._jobs.set_up()) and not setup.passed:
            await self._closer.stop_for(setup)
        await blocking(ignored.note_given, is_new)
        if is_new:
            run.prepared.append(str(self._checks.folder))

    async def _stop_at(self, obstacle: Obstacle) -> None:
        """Stop the run. The folder is set up again on a resume, since that may be the cure."""
        run = self._context.run
        run.prepared = [path for path in run.prepared if path != str(self._checks.folder)]
        await self._closer.stop_at(obstacle)

    def _is_mixed(self, earlier: Attempt) -> bool:
        """Whether `earlier` also did work for steps that this attempt will not verify."""
        others = earlier.shared_from or not {*earlier.squad} <= {*self._attempt.squad}
        return bool(others) and not self._context.run.options.in_place

    async def _work(self) -> Outcome:
        context, attempt = self._context, self._attempt
        run, checks = context.run, self._commands()
        assignment = await self._jobs.assignment(WORKER, self._jobs.worker, attempt.nonce, checks)
        prompt = prompts.worker_prompt(
            context.plan,
            self._given,
            checks,
            attempt.briefing,
            await context.deck.store.run(_recent_decisions, run.project),
            run.notes,
            assignment.handoff,
            by_file=not assignment.access.headless,
            allowed=rights_text(assignment),
        )
        prompt += await self._commit.advice()
        attempt.phase, self._step.activity = Phase.EXECUTING, "working"
        context.known.on.pop(IN_PLACE, None)
        outcome = attempt.outcome = await self._jobs.ask(assignment, prompt)
        outcome.report = outcome.report[:_REPORT_LIMIT]
        await self._journal.save(self._step)
        return outcome

    async def _capture(self) -> Evidence:
        step, home = self._step, self._jobs.home
        edited = await blocking(self._context.plan_file.restore, self._site.folder(step), home)
        evidence = Evidence(plan_edited=edited)
        work = await self._site.capture(step, self._jobs.worker_log())
        await self._record_changes(work, evidence)
        options, ignored = self._context.run.options, self._checks.ignored
        if not (options.in_place and options.no_commit):
            # Installed packages are meant to change with the file that lists them.
            packages_too = not any(map(is_build_file, evidence.changed))
            altered = [*work.not_its_own, *await blocking(ignored.altered, packages_too)]
            evidence.altered = altered[:_IGNORED_KEPT]
        self._attempt.evidence = evidence
        await self._journal.save(step)
        return evidence

    async def _record_changes(self, work: StepChanges, evidence: Evidence) -> None:
        await blocking(private_folder, self._jobs.home)
        patch_file = self._journal.folder.patch(self._step, self._attempt)
        await blocking(patch_file.write_bytes, work.patch)
        written = await blocking(self._checks.ignored.written, work.ignored)
        evidence.changed, evidence.ignored = work.files, written[:_IGNORED_KEPT]
        folder, commands = self._checks.folder, self._commands()
        evidence.sensitive = await blocking(sensitive_files, work.files, commands, folder)

    async def _failed_checks(self, verifier: Verifier, evidence: Evidence) -> dict[str, str]:
        """Run the checks. If one rewrites files, as a formatter does, record them and rerun."""
        step, failures = self._step, await verifier.failed_checks(self._given)
        if evidence.amended is not None or all(failures.values()):
            return failures
        if rewritten := await self._site.rewritten(step) if evidence.checks else []:
            await self._checks.finish()
            evidence.checks, self._attempt.job.name = [], ""
            await self._journal.save(step)
            await self._record_changes(await self._site.amend(step, rewritten), evidence)
        evidence.amended = rewritten
        await self._journal.save(step)
        return await verifier.failed_checks(self._given)

    async def _verify(self, verifier: Verifier, evidence: Evidence) -> None:
        # One worker's changes cannot be told apart by step, so on a branch all land, or none.
        as_one = not self._context.run.options.in_place
        failures = await self._failed_checks(verifier, evidence)
        if obstacle := await self._baseline.unmended(evidence.checks):
            await self._stop_at(obstacle)
        if not (as_one and any(failures.values())):
            passed = [step for step in self._given if not failures[step.id]]
            busy = (other for other in self._context.run.steps if other.state is StepState.WORKING)
            beside = [*(other.id for other in busy), *self._landed()]
            failures |= await verifier.failed_reviews(passed, beside)
        await self._jobs.sweep()
        # The user may meanwhile have skipped one of the other steps that this worker was given.
        held = {self._step.id, *(step.id for step in self._closer.squad())}
        done = [step for step in self._given if step.id in held and not failures[step.id]]
        if not done or (as_one and len(done) < len(self._given)):
            await self._closer.end_undone(failures, done)
            return
        self._step.activity = "waiting to merge"
        await self._commit.prepare()
        async with self._site.landing:
            if failure := await self._commit.refusal(
                partial(self._closer.commit_message, done),
                partial(self._merge, verifier, evidence, done),
                partial(self._recheck, verifier, evidence, done),
            ):
                await self._closer.end(failures | {step.id: failure for step in done})
            else:
                await self._land(done, failures)

    async def _merge(self, verifier: Verifier, evidence: Evidence, done: Sequence[Step]) -> str:
        """Merge the work with what has landed meanwhile. Returns why that fails, or "".

        Two changes that each pass may fail together, so the landed steps' checks run as well.
        """
        step, checked = self._step, ""
        # Merge again after the checks, since the user may have changed the run's worktree.
        while True:
            began_on = step.base
            if conflicts := await self._site.merge(step):
                evidence.conflicts = conflicts
                return f"it conflicts with other steps' work in {', '.join(conflicts[:10])}"
            if step.base != began_on:
                evidence.merged_onto = step.base
            if evidence.merged_onto == checked:
                return ""
            checked = evidence.merged_onto
            if failure := await verifier.failed_check(done, self._landed(), checked):
                return failure

    async def _recheck(
        self, verifier: Verifier, evidence: Evidence, done: Sequence[Step], files: Sequence[str]
    ) -> str:
        """Take in the files that a hook rewrote, and run the checks on the result."""
        await self._checks.finish()
        evidence.checks, self._attempt.job.name = [], ""
        evidence.amended = sorted({*(evidence.amended or ()), *files})
        await self._journal.save(self._step)
        await self._record_changes(await self._site.amend(self._step, files), evidence)
        return await verifier.failed_check(done, (), evidence.merged_onto)

    def _landed(self) -> list[str]:
        """The steps that have finished since this attempt began."""
        return [
            other.id
            for other in self._context.run.steps
            if other.state is StepState.COMPLETED
            and other.attempts
            and (other.attempts[-1].ended_at or 0) >= self._attempt.started_at
        ]

    async def _land(self, done: Sequence[Step], failures: Mapping[str, str]) -> None:
        run, step, outcome = self._context.run, self._step, self._attempt.outcome
        decisions = [
            Decision(run.project, run.id, step.id, text, time.time())
            for text in (outcome.decisions if outcome else ())
        ]
        before = step.base
        commit = await self._commit.land(done)
        # Nothing may be awaited here: the new tip and the steps that it holds are saved as one.
        self._note_landing(before)
        await self._closer.end(failures, commit, decisions)
        await blocking(self._context.plan_file.record, done)
        await self._site.settle()

    def _note_landing(self, checkpoint: str) -> None:
        """Record the landing and its checks' results, so that none runs on this tree again."""
        run, evidence = self._context.run, self._attempt.evidence or Evidence()
        tree = IN_PLACE if run.options.in_place else run.tip
        self._attempt.landed, run.checked = tree or checkpoint, False
        latest = (one for one in evidence.checks if one.merged_onto == evidence.merged_onto)
        self._context.known.add(tree, latest)
        if any(map(lists_packages, evidence.changed)):
            # The other worktrees lack what it added, so each is set up again before its next use.
            run.prepared = [path for path in run.prepared if path == str(self._checks.folder)]

    def _commands(self) -> list[str]:
        return self._checks.commands(step.id for step in self._given)


def _own_failure(outcome: Outcome) -> str:
    if outcome.ending is not Ending.REPORTED:
        return f"the worker gave no report: {outcome.problem}"
    first, _, rest = outcome.report.partition("\n")
    if first.strip(" *`.") in (prompts.GIVING_UP, f"<<<RALPHTERM:{prompts.GIVING_UP}>>>"):
        return f"the worker gave up: {rest.strip()[:4000] or 'it gave no reason'}"
    return ""


def _recent_decisions(database: Database, workspace: str) -> list[Decision]:
    return load_decisions(database, workspaces_with(database, workspace), _DECISIONS_TOLD)
