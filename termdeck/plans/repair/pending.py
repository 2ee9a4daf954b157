"""A repair that has been worked out, and has changed nothing yet."""

import os
import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from termdeck.config.sections.plans import PlanSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.files import replace_file
from termdeck.core.run import Run, RunOptions, StepRun, StepState
from termdeck.core.secrets import masked
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects
from termdeck.deck.reload import settings_for
from termdeck.plans.driver.driver import Driver
from termdeck.plans.model import Plan, Step
from termdeck.plans.repair.matching import matched
from termdeck.plans.repair.options import changed_options, option_changes
from termdeck.plans.repair.revision import Revision, revised, waiting_past
from termdeck.plans.repair.source import EditedPlan, edited_plan
from termdeck.plans.runs import Runs
from termdeck.plans.sites.plan_file import PlanFile
from termdeck.plans.starting import choose_agents
from termdeck.plans.threads import blocking

_CHANGES_KEPT = 200
_DOUBTFUL_TOLD = 8
_IGNORING = "`--edits ignore` goes on with the plan as it was"


class DoubtfulEdits(TermdeckError):
    """The plan has edits that a worker may have made, so the user must confirm them."""

    def __init__(self, why: str, changes: list[str]) -> None:
        more = len(changes) - _DOUBTFUL_TOLD
        self.why = why
        self.changes = changes[:_DOUBTFUL_TOLD] + ([f"and {more} more"] if more > 0 else [])
        cure = f"`--edits take` says that they are yours, and {_IGNORING}"
        super().__init__(f"{why}, with these edits: {' ¦ '.join(self.changes)}; {cure}")


@dataclass
class Repair:
    deck: Deck
    driver: Driver
    options: RunOptions
    option_changes: list[str]
    revision: Revision
    edited: EditedPlan | None
    plan_config: str
    remark: str
    """A line for the user on why the plan's file was not read again, or ""."""

    @property
    def changes(self) -> list[str]:
        return [one_line(masked(one), 500) for one in self.revision.changes + self.option_changes]

    def lend_workers(self, ids: Collection[str]) -> None:
        """These steps take the run's agent and model, even if they named their own."""

        def lent(step: Step) -> Step:
            if step.id not in ids or not (step.agent or step.model):
                return step
            self.revision.changes.append(f"{step.id}: it takes the run's agent and model")
            return replace(step, agent="", model="")

        plan = self.revision.plan
        self.revision.plan = replace(plan, steps=tuple(map(lent, plan.steps)))

    async def write_plan(self) -> None:
        """Write the edits into the run's copy, which goes onto its branch with the next step."""
        run, folder, revision = self.driver.run, self.driver.journal.folder, self.revision
        if self.edited is None:
            return
        done = {step.id for step in run.steps if step.state is StepState.COMPLETED}
        ticked = [step for step in revision.plan.steps if step.id in done - revision.reopened]
        plan_file = PlanFile(run, folder)
        await blocking(replace_file, folder.plan, self.edited.content)
        await blocking(plan_file.record, ticked)
        await blocking(folder.exposed_plan.unlink, missing_ok=True)
        for step in run.steps:
            if run.options.in_place and step.lane is not None and step.base:
                # Otherwise the attempt's end would undo the edit, as if the worker had made it.
                home = folder.attempt(step, step.attempts[-1])
                await blocking(plan_file.remember, Path(run.project), home)

    def apply(self, again: Collection[str]) -> None:
        """Change the run in memory, and give the steps `again` a new set of attempts."""
        run, revision = self.driver.run, self.revision
        states = {step.id: step for step in run.steps}
        run.steps = [states.pop(step.id, StepRun(step.id, "")) for step in revision.plan.steps]
        run.removed += (step for step in states.values() if step.attempts)
        for step, state in zip(revision.plan.steps, run.steps, strict=True):
            is_new, state.title = not state.title, masked(step.title)
            if step.id in revision.ticked or (is_new and step.done):
                state.state, state.activity = StepState.COMPLETED, ""
                state.ticked, state.skipped = True, False
            elif step.id in again or step.id in revision.reopened:
                _reopen(state, edited=step.id in revision.edited)
            elif state.state is StepState.INPUT_REQUIRED and state.lane is None and self.edited:
                state.state, state.activity = StepState.SUBMITTED, ""  # Its gate may have moved.
        run.title, run.checked = masked(revision.plan.title), False
        run.changes = [*run.changes, *self.changes][-_CHANGES_KEPT:]
        if self.edited:
            run.plan_digest, run.plan_config = self.edited.digest, self.plan_config
        done = {step.id for step in run.steps if step.state is StepState.COMPLETED}
        plan = replace(
            revision.plan,
            steps=tuple(replace(s, done=s.done and s.id in done) for s in revision.plan.steps),
        )
        self.deck.part(Runs).add(run, waiting_past(plan, done))
        self.driver.journal.plan_replaced()


async def prepared_repair(
    deck: Deck, driver: Driver, asked: Mapping[str, Any], env: Mapping[str, str]
) -> Repair:
    """`asked` holds the command's options. Whatever is wrong with them or the plan is raised."""
    run, plan, env = driver.run, driver.plan, {**driver.run.env, **env}
    await driver.environment.recall()
    settings = await settings_for(deck, env)
    own = await deck.part(Projects).settings_at(run.project, settings, env)
    options = changed_options(run.options, asked, settings[PlanSettings], own)
    config, dialect = asked.get("plan_config") or "", asked.get("dialect") or ""
    edited, remark = None, ""
    if (config or dialect) and (asked.get("edits") == "ignore" or not run.plan_file):
        raise UsageError("--plan-config and --dialect need the plan's file to be read again")
    if run.plan_file and asked.get("edits") != "ignore":
        try:
            edited = await blocking(edited_plan, run, plan, driver.journal.folder, config, dialect)
        except TermdeckError as error:
            raise TermdeckError(f"{error}; or {_IGNORING}") from error
        if not await blocking(os.path.isfile, run.plan_file):
            remark = f"{run.plan_file} is gone, so the run keeps its own copy of the plan"
    revision = await _revision(run, plan, edited, asked) if edited else Revision(plan)
    if options != run.options or revision.changes:
        await blocking(choose_agents, deck.profiles, revision.plan, options, run.project, env)
    told = [*option_changes(run.options, options, time.time())]
    return Repair(deck, driver, options, told, revision, edited, config or run.plan_config, remark)


async def has_unread_edits(driver: Driver) -> bool:
    """Whether the plan's file differs from what the run is working through."""
    run, plan = driver.run, driver.plan
    if not run.plan_file:
        return False
    try:
        edited = await blocking(edited_plan, run, plan, driver.journal.folder, "", "")
    except TermdeckError:
        return True
    if not edited:
        return False
    earlier = await blocking(matched, plan.steps, edited.plan.steps)
    return plan is driver.plan and bool(revised(run, plan, edited.plan, earlier).changes)


async def _revision(run: Run, old: Plan, edited: EditedPlan, asked: Mapping[str, Any]) -> Revision:
    async def revision_to(new: Plan) -> Revision:
        return revised(run, old, new, await blocking(matched, old.steps, new.steps))

    doubt, exposed = edited.doubt, await revision_to(edited.exposed) if edited.exposed else None
    revision = await revision_to(edited.plan)
    doubtful = revision.changes
    if exposed and not doubt and (doubtful := _shared(revision, exposed)):
        doubt = f"{edited.path.name} was changed while a worker was running"
    if doubt and doubtful and asked.get("edits") != "take":
        raise DoubtfulEdits(doubt, [one_line(masked(one), 300) for one in doubtful])
    for step in run.steps:
        gone = step.id not in revision.plan.by_id or step.id in revision.ticked
        if gone and (step.lane is not None or step.state is StepState.WORKING):
            cure = f"`termdeck plan skip {run.id} {step.id}` ends it first"
            raise TermdeckError(f"the plan now leaves out {step.id}, which is under way; {cure}")
    return revision


def _shared(revision: Revision, exposed: Revision) -> list[str]:
    """The changes that a worker may have made. That is any change to a step that it edited."""
    same_step = tuple(f"{id}: " for id in exposed.edited)
    return [one for one in revision.changes if one in exposed.changes or one.startswith(same_step)]


def _reopen(step: StepRun, edited: bool) -> None:
    if step.state is StepState.COMPLETED and step.attempts:
        why = (
            "the user has changed the step since" if edited else step.verdict or "it is unverified"
        )
        advice = "Its earlier work has landed. Keep what is right, and finish the step."
        step.attempts[-1].landed = step.attempts[-1].landed or step.commit
        step.attempts[-1].failure = f"{why}\n{advice}"
    step.state, step.activity, step.grounds = StepState.SUBMITTED, "", ""
    step.skipped = step.ticked = step.verified = step.proven = False
    step.extra_attempts, step.not_before, step.failing = step.spent, 0, []
