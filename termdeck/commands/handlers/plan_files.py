import asyncio
from pathlib import Path
from typing import Any

from termdeck.commands.context import Context
from termdeck.core.errors import UsageError
from termdeck.plans.drafting.draft_files import Authors, Draft, DraftFiles
from termdeck.plans.drafting.goals import read_goal
from termdeck.plans.parsing.plan import read_plan
from termdeck.plans.parsing.preview import preview

# `plan check` and `plan drafts` run without a server, so the others import its parts themselves.

_MOST_ROUNDS = 10


def plan_check(
    context: Context, file: str, plan_config: str | None, dialect: str | None
) -> dict[str, Any]:
    folder = Path(context.cwd)
    overrides = folder / plan_config if plan_config else None
    return preview(read_plan(folder / file, overrides, dialect or ""))


async def plan_draft(
    context: Context,
    goal: str,
    agent: str | None,
    model: str | None,
    critic: str | None,
    agent_command: str | None,
    rounds: int | None,
    detach: bool,
) -> dict[str, Any]:
    from termdeck.deck.events import Changed
    from termdeck.plans.drafting.drafts import PlanDrafts

    if rounds is not None and not 1 <= rounds <= _MOST_ROUNDS:
        raise UsageError(f"--rounds takes 1 to {_MOST_ROUNDS}")
    if agent and agent_command:
        raise UsageError("give --agent or --agent-command, not both")
    deck, drafts = context.deck, context.deck.part(PlanDrafts)
    authors = Authors(agent, model, critic, agent_command, rounds or Authors.rounds)
    title, text = await asyncio.to_thread(read_goal, goal, context.cwd)
    await drafts.check_installed(authors, context.cwd, context.env)
    draft = await drafts.create(text, title, context.cwd, authors)
    drafts.refine(draft, context.env)
    while not detach and (activity := drafts.activity.get(draft.id)):
        context.progress(_described(drafts.files, draft) | {"activity": activity})
        await deck.events.until(lambda: drafts.activity.get(draft.id) != activity, Changed)
    return _described(drafts.files, draft) | {"markdown": drafts.texts.get(draft.id, "")}


def plan_drafts(context: Context) -> list[dict[str, Any]]:
    files = DraftFiles(context.paths)
    return [_described(files, draft) for draft in files.listed()]


def _described(files: DraftFiles, draft: Draft) -> dict[str, Any]:
    return {
        "id": draft.id,
        "title": draft.title,
        "file": str(files.plan_path(draft)),
        "cwd": draft.cwd,
        "passed": not (draft.objections or draft.edited),
        "objections": draft.objections,
    }


async def plan_lead(context: Context, run: str | None, agent: str | None) -> str:
    from termdeck.plans.lead import open_lead
    from termdeck.plans.lookup import run_named
    from termdeck.plans.runs import Runs

    deck = context.deck
    name = await deck.store.run(run_named, context.paths, run, context.cwd)
    found = await deck.part(Runs).fetch(name)
    session = await open_lead(deck, found, agent, context.env, context.viewpoint)
    if not context.in_pane:
        deck.tabs.focus(context.viewpoint, session.id)
    return session.id
