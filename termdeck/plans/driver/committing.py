"""Commit a step that has passed: the user's hooks judge it first, and it is signed."""

import re
import textwrap
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.run import StepRun
from termdeck.core.shell import NOT_RUNNABLE
from termdeck.core.text import one_line
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.jobs import Jobs
from termdeck.plans.landing.committer import (
    COMMIT_MESSAGE,
    MESSAGE_HOOKS,
    PRE_COMMIT,
    Committer,
    HookRefused,
    NotSigned,
)
from termdeck.plans.landing.pane import LandingPane
from termdeck.plans.model import Step
from termdeck.plans.threads import blocking
from termdeck.plans.workers.watchdog import WorkerLimits
from termdeck.workspace.commit_rules import commit_rules
from termdeck.workspace.commits import identity, read_commit

Recheck = Callable[[Sequence[str]], Awaitable[str]]
"""Takes these rewritten files into the step's work. Returns why its checks then fail, or ""."""

_SUBJECT = re.compile(r"^[ \t*`-]*Commit subject:[ \t*`]*(?P<subject>.*?)[ \t*`\r]*$", re.MULTILINE)
_TRAILER = re.compile(r"[\w-]+: \S+")
_ADVICE = (
    "\n\nA hook judges this repository's commit messages. In your report, give one for your work "
    "in the style of `git log`, in a line that starts `Commit subject:`."
)
_SIGNING_SECONDS = 20.0
_BODY_COLUMNS = 72


class StepCommit:
    def __init__(self, context: RunContext, jobs: Jobs, step: StepRun) -> None:
        self._context, self._site, self._jobs, self._step = context, context.site, jobs, step
        self._committer: Committer | None = None
        self._message = ""

    async def prepare(self) -> None:
        """Read the user's rules now, so that no other step waits to land meanwhile."""
        if not self._context.run.options.no_commit:
            self._committer = self._committer or await self._open()

    async def advice(self) -> str:
        """Ask for a commit subject if a hook judges them, since a refusal costs an attempt."""
        await self.prepare()
        return _ADVICE if self._committer and self._committer.has_hook(COMMIT_MESSAGE) else ""

    async def refusal(
        self, message: Callable[[], str], merge: Callable[[], Awaitable[str]], recheck: Recheck
    ) -> str:
        """Why the step cannot be committed, or "". The hooks judge it as `merge` leaves it."""
        step, judged_on = self._step, None
        while not (failure := await merge()) and judged_on != step.base:
            judged_on, self._message = step.base, self._with_workers_subject(message())
            if self._context.run.options.no_commit:
                break
            committer = self._committer or await self._open()
            if not committer.has_hook(PRE_COMMIT, *MESSAGE_HOOKS):
                break
            try:
                if failure := await self._judge(committer, recheck):
                    break
            except HookRefused as refused:
                return self._explained(refused)
            finally:
                await self._jobs.lane().stop()
        return failure

    async def land(self, done: Sequence[Step]) -> str:
        step, evidence = self._step, self._step.attempts[-1].evidence
        commit = await self._site.land(step, done, self._commit)
        if evidence and evidence.entangled:
            told = f"left uncommitted: it changed your own lines in {', '.join(evidence.entangled)}"
            await self._context.journal.log_event("not-committed", told, step)
        return commit

    async def _judge(self, committer: Committer, recheck: Recheck) -> str:
        """Run the hooks. If one rewrites files and fails, as a formatter does, run it once more."""
        step, site = self._step, self._site
        for is_second in (False, True):
            if (index := await site.stage(step)) is None:
                return ""
            earlier, refused = await site.rewritten(step), None
            try:
                await committer.gate(PRE_COMMIT, site.folder(step), index)
            except HookRefused as error:
                refused = error
            files = sorted({*await site.rewritten(step), *await site.restaged(step)} - {*earlier})
            if refused and (is_second or not files):
                raise refused
            if files and (failure := await recheck(files)):
                return f"your {PRE_COMMIT} hook rewrote {', '.join(files[:10])}, and then {failure}"
            if not refused:
                break
        self._message = await committer.worded(self._message, site.folder(step), "message", index)
        return ""

    async def _commit(self, tree: str, parents: Sequence[str]) -> str:
        run, committer = self._context.run, self._committer or await self._open()
        if run.options.in_place:
            return await committer.commit(tree, parents, self._message, seconds=_SIGNING_SECONDS)
        if committer.rules.signs and not run.options.no_commit and await self._can_sign(parents[0]):
            try:
                return await committer.commit(
                    tree, parents, self._message, seconds=_SIGNING_SECONDS
                )
            except NotSigned as error:
                told = f"{error.what}, so `plan merge` will"
                await self._context.journal.log_event("not-signed", told, self._step)
        return await committer.commit(tree, parents, self._message, sign=False)

    async def _can_sign(self, parent: str) -> bool:
        """Whether signing helps. The merge signs anew every commit that follows an unsigned one."""
        run = self._context.run
        return parent == run.base or (await blocking(read_commit, Path(run.project), parent)).signed

    async def _open(self) -> Committer:
        run, step = self._context.run, self._step
        env, checkout = await self._jobs.in_folder(), Path(run.project)
        # gpg would ask for its passphrase in the terminal that the run was started from.
        env = {name: value for name, value in env.items() if name != "GPG_TTY"}
        rules = await blocking(commit_rules, checkout, env)
        limits = WorkerLimits(run.options.idle_timeout, run.options.max_time)

        def tell(what: str) -> None:
            step.activity = what

        pane = LandingPane(self._jobs.lane, env, limits, await self._jobs.container(env), tell)
        return Committer(pane, rules, await blocking(identity, checkout, env), run.options.no_hooks)

    def _with_workers_subject(self, message: str) -> str:
        """Use the subject that the worker gave for a hook, and wrap the body for that hook too."""
        outcomes = (attempt.outcome for attempt in self._step.attempts if attempt.outcome)
        subjects = [one for outcome in outcomes for one in _SUBJECT.findall(outcome.report) if one]
        if not subjects:
            return message
        body = (
            line if _TRAILER.fullmatch(line) else textwrap.fill(line, _BODY_COLUMNS)
            for line in message.split("\n")[1:]
        )
        return "\n".join([one_line(subjects[-1], 200), *body])

    def _explained(self, refused: HookRefused) -> str:
        if refused.status in NOT_RUNNABLE:
            # No worker could mend that, so it must not cost attempts.
            said = one_line(refused.output.rpartition("\n")[2], 200)
            raise TermdeckError(
                f"your {refused.hook} hook cannot run ({said}); install what it needs, as "
                "`termdeck init --setup CMD` does in each worktree, or go on with --no-hooks"
            )
        cure = "The change has to pass with the hook left as it is."
        if refused.subject:
            cure = "Give one that it takes, in a line of your report that starts `Commit subject:`."
        return "\n".join(filter(None, [refused.what, refused.output, cure]))
