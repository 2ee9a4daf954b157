"""What can be done to a run or a draft, wherever it is listed."""

import asyncio
from functools import partial

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run, RunStatus, StepState
from termdeck.core.text import one_line, plural
from termdeck.plans.drafting.draft_files import Draft
from termdeck.plans.drafting.drafts import PlanDrafts
from termdeck.plans.runs import Runs
from termdeck.plans.scheduler import only_retry_helps
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.views.dialog import Confirm, confirm_action
from termdeck.ui.views.plans.badges import unverified
from termdeck.ui.views.plans.report import ReportView
from termdeck.ui.views.plans.steering import steering


def writable_drafts(client: Client) -> PlanDrafts:
    client.context.check_writable()
    return client.deck.part(PlanDrafts)


def run_actions(client: Client, run: Run, removed: Handler = lambda: None) -> dict[str, Handler]:
    """The actions that apply to the run in its present state."""
    actions: dict[str, Handler] = {}
    runs = client.deck.part(Runs)
    if runs.get(run.id) is None:  # Another client has removed it.
        return actions
    if run.active:
        actions["pause"] = steering(client, run, "pause")
    elif run.status is not RunStatus.COMPLETED:
        command = "retry" if only_retry_helps(runs.plan(run), run) else "resume"
        actions["resume"] = steering(client, run, command)
    actions["report"] = lambda: client.open(ReportView(client, run))
    if run.active or run.status is RunStatus.PAUSED:
        busy = sum(step.state is StepState.WORKING for step in run.steps)
        ends = f" This ends {plural(busy, 'worker')}." if busy else ""
        question = f"Cancel “{run.title}”?{ends} What was done is kept."
        cancel = steering(client, run, "cancel")
        actions["cancel"] = confirm_action(client, "Cancel the run", question, cancel)
    if not run.active:
        what = "records" if run.options.in_place else "branch, worktree and records"
        question = f"Remove “{run.title}”, with its {what}? Unmerged work needs a second yes."
        remove = partial(_remove, client, run, removed, None)
        actions["remove"] = confirm_action(client, "Remove the run", question, remove)
    has_commits = not (run.options.in_place or run.options.no_commit) and run.tip != run.base
    if has_commits and not (run.active or run.merged_into):
        actions["merge"] = lambda: client.spawn(_ask_to_merge(client, run))
    return actions


async def _ask_to_merge(client: Client, run: Run) -> None:
    from termdeck.commands.handlers.landing_message import subject_of
    from termdeck.plans.results.unsaved_work import branch_of
    from termdeck.ui.views.git.landing import PULL_REQUEST, Arguments, LandingOffer
    from termdeck.ui.views.git.review import worktree_actions
    from termdeck.workspace.worktrees.merging import MergeConflict

    async def land(arguments: Arguments) -> None:
        try:
            client.say(await client.call("plan merge", run=run.id, **arguments))
        except TermdeckError as error:
            if not (
                isinstance(conflict := error.__cause__, MergeConflict) and conflict.linked.exists
            ):
                raise
            worktree_actions(client).ask_to_resolve(conflict)

    base = (await asyncio.to_thread(branch_of, run)).base
    undone, doubtful = len(run.steps) - run.done, unverified(run)
    remarks = [f"It leaves {plural(undone, 'step')} undone."] if undone else []
    remarks += [f"It has {plural(doubtful, 'step')} unverified."] if doubtful else []
    name, ways = f"“{one_line(run.title, 60)}”", ("merge", "squash", PULL_REQUEST)
    suggested = {"squash": subject_of(run.title)} if run.done > 1 else {}
    remark, update = " ".join(remarks), worktree_actions(client).offer_update
    offer = LandingOffer(client, "Merge the run", name, ways, land, remark, suggested, update)
    offer.ask("merge", base, partial_too=bool(remarks))


def _remove(client: Client, run: Run, removed: Handler, lose: str | None) -> None:
    from termdeck.plans.results.removal import RunWouldLose

    async def remove() -> None:
        try:
            client.say(await client.call("plan remove", run=run.id, lose=lose))
            removed()
        except RunWouldLose as error:
            question = f"This loses {error.losses}, for good. Remove it anyway?"
            yes = partial(_remove, client, run, removed, error.code)
            client.open(Confirm(client, "Work would be lost", question, yes))

    client.spawn(remove())


def discard_action(client: Client, draft: Draft, then: Handler = lambda: None) -> Handler:
    def discard() -> None:
        client.spawn(writable_drafts(client).discard(draft))
        then()

    question = f"Delete “{draft.title}” and its earlier versions for good?"
    return confirm_action(client, "Remove the draft", question, discard)
