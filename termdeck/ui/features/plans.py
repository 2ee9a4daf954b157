"""The runs panel, and the ways into the plan views."""

import time
from functools import partial

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run, RunStatus
from termdeck.deck.projects import Projects
from termdeck.plans.drafting.draft_files import Draft
from termdeck.plans.drafting.drafts import PlanDrafts
from termdeck.plans.runs import Runs
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.panel import Item, Panel
from termdeck.ui.session_actions import focused
from termdeck.ui.text.spans import Line, spread
from termdeck.ui.views.plans import badges

_RECENT_SECONDS = 24 * 3600
_RECENT_SHOWN = 2


class RunsPanel(Panel):
    title = "Runs"
    mode = "runs"

    def items(self, width: int) -> list[Item]:
        deck = self.client.deck
        runs, drafts, now = deck.part(Runs).all(), deck.part(PlanDrafts), time.time()
        runs = [
            run for run in runs if deck.part(Projects).shows(self.client.viewpoint, run.project)
        ]
        going = [run for run in runs if run.active or run.status is RunStatus.PAUSED]
        shown = {run.id for run in going}
        ended = [run for run in runs if run.id not in shown]
        recent = [run for run in ended if now - (run.ended_at or run.created_at) < _RECENT_SECONDS]
        return [self._run(run, width) for run in going + recent[:_RECENT_SHOWN]] + [
            self._draft(drafts.known[name], width) for name in drafts.activity
        ]

    def _run(self, run: Run, width: int) -> Item:
        from termdeck.ui.views.plans.actions import run_actions

        badge, doubtful = badges.run_badge(run), badges.unverified(run)
        title = [(badge.role, f"{badge.shape} "), ("text", run.title)]
        lines = [spread(title, [("muted", f" {badges.progress(run)}")], width)]
        words: Line = [("warning", f" {doubtful} unverified")] if doubtful else []
        if run.status not in (RunStatus.WORKING, RunStatus.COMPLETED):
            words.insert(0, (badge.role, f" {badge.word}"))
        if waits := badges.waiting(run):
            words.insert(0, ("warning", f" {waits}"))
        if words:
            lines.append([("text", " "), *words])
        show = partial(_open_run, self.client, run)
        return Item(run.id, lines, run_actions(self.client, run) | {"open": show})

    def _draft(self, draft: Draft, width: int) -> Item:
        from termdeck.ui.views.plans.runs import open_draft

        line = spread([("accent", "◇ "), ("text", draft.title)], [("muted", " drafting")], width)
        return Item(draft.id, [line], {"open": partial(open_draft, self.client, draft)})


def _open_run(client: Client, run: Run, step: str = "") -> None:
    from termdeck.ui.views.plans.runs import open_run

    open_run(client, run, step)


def _runs(client: Client) -> None:
    from termdeck.ui.views.plans.runs import RunsView

    client.open(RunsView(client))


def _show_run(client: Client) -> None:
    if found := client.deck.part(Runs).of_session(focused(client).id):
        run, step = found
        _open_run(client, run, step.id if step else "")
    else:
        _runs(client)  # A draft's author or critic.


async def _act_on_run(client: Client, id: str, action: str) -> None:
    from termdeck.ui.views.plans.actions import run_actions

    run = await client.deck.part(Runs).fetch(id)
    actions = run_actions(client, run) | {"open": partial(_open_run, client, run)}
    if action not in actions:
        why = "this client is read-only" if client.context.read_only else f"it is {run.status}"
        raise TermdeckError(f"cannot {action} “{run.title}”: {why}")
    actions[action]()


async def _run_plan(client: Client) -> None:
    from termdeck.ui.views.agent_choice import find_agent_problems
    from termdeck.ui.views.plans.start import RunForm, plan_folder

    folder, problems = await plan_folder(client), await find_agent_problems(client)
    client.open(RunForm(client, folder, problems, partial(_open_run, client)))


async def _draft_plan(client: Client) -> None:
    from termdeck.ui.views.agent_choice import find_agent_problems
    from termdeck.ui.views.plans.runs import open_draft
    from termdeck.ui.views.plans.start import DraftForm, plan_folder

    folder, problems = await plan_folder(client), await find_agent_problems(client)
    client.open(DraftForm(client, folder, problems, partial(open_draft, client)))


def _prune_runs(client: Client) -> None:
    from termdeck.ui.views.dialog import confirm_action

    async def prune() -> None:
        client.say(await client.call("plan prune", all=True))

    question = "Remove every project's completed and cancelled runs? Any with unmerged work stay."
    confirm_action(client, "Prune runs", question, lambda: client.spawn(prune()))()


FEATURE = Feature(
    {
        "show-run": _show_run,
        "run-plan": lambda client: client.spawn_opening(_run_plan(client)),
        "draft-plan": lambda client: client.spawn_opening(_draft_plan(client)),
        "prune-runs": _prune_runs,
    },
    (RunsPanel,),
    local_actions={"runs": _runs},
    errands={"act-on-run": lambda client, **about: client.spawn(_act_on_run(client, **about))},
)
