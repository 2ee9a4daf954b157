"""What the parts of one run's driver share."""

from collections.abc import Mapping
from dataclasses import field
from functools import partial
from pathlib import Path

from termdeck.checkpoints.opening import history_at
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.run import Run, StepState
from termdeck.deck.deck import Deck
from termdeck.plans.driver.journal import RunJournal
from termdeck.plans.model import Plan
from termdeck.plans.proof.known import KnownResults
from termdeck.plans.runs import Runs
from termdeck.plans.sites.branch import BranchSite
from termdeck.plans.sites.in_place import InPlaceSite
from termdeck.plans.sites.plan_file import PlanFile
from termdeck.plans.sites.site import Site
from termdeck.plans.threads import blocking
from termdeck.workspace.commits import identity


@dataclass(frozen=True)
class RunContext:
    deck: Deck
    run: Run
    journal: RunJournal
    plan_file: PlanFile
    site: Site
    known: KnownResults = field(default_factory=KnownResults)

    @property
    def plan(self) -> Plan:
        """The present plan. Do not keep it: the user's edits may replace it while steps run."""
        return self.deck.part(Runs).plan(self.run)


async def open_context(
    deck: Deck, run: Run, plan: Plan, journal: RunJournal, env: Mapping[str, str]
) -> RunContext:
    root, plan_file = Path(run.project), PlanFile(run, journal.folder)
    # The last server may have died between recording a step and ticking it.
    finished = zip(plan.steps, run.steps, strict=True)
    await blocking(
        plan_file.record, [step for step, state in finished if state.state is StepState.COMPLETED]
    )
    site: Site
    if run.options.in_place:
        history = partial(history_at, deck.paths, deck.settings[CheckpointSettings], root)
        site = InPlaceSite(run, plan_file, journal.folder, history)
    else:
        site = BranchSite(run, plan_file, await blocking(identity, root, env), journal.save)
    await site.open()
    return RunContext(deck, run, journal, plan_file, site)
