"""Count a candidate's changes, and run the project's check on a copy of its files."""

import asyncio
import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from termdeck.config.sections.plans import PlanSettings
from termdeck.core.paths import Paths, private_folder
from termdeck.core.secrets import masked
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.projects import Projects
from termdeck.deck.reload import settings_for
from termdeck.deck.session import Session
from termdeck.plans.landing.opening import container_for, image_of
from termdeck.plans.landing.pane import LandingPane, ProgramFailed
from termdeck.plans.landing.request import LandingChecks
from termdeck.plans.landing.trial import Trial
from termdeck.plans.threads import blocking
from termdeck.plans.workers.lane import Lane
from termdeck.plans.workers.watchdog import WorkerLimits
from termdeck.workspace.commits import identity
from termdeck.workspace.git import Git
from termdeck.workspace.projects.registry import main_database
from termdeck.workspace.repository.patches import file_stats
from termdeck.workspace.worktrees.changes import work_of
from termdeck.workspace.worktrees.listing import LinkedWorktree
from termdeck.workspace.worktrees.registry import worktree_named


class ChangeSizes(NamedTuple):
    tree: str
    files: int
    added: int
    removed: int


def linked_at(paths: Paths, worktree: str) -> LinkedWorktree:
    """It blocks."""
    with main_database(paths) as database:
        return worktree_named(database, worktree, worktree)


def changes_in(paths: Paths, worktree: str) -> ChangeSizes:
    """It blocks."""
    work = work_of(linked_at(paths, worktree))
    stats = file_stats(work.git, work.old, work.new)
    added, removed = sum(one.added for one in stats), sum(one.removed for one in stats)
    return ChangeSizes(work.new, len(stats), added, removed)


async def run_checks(deck: Deck, session: Session, worktree: str, pane_name: str) -> str | None:
    """Returns what failed, "" if all passed, or None if the project has no check."""
    linked = await blocking(linked_at, deck.paths, worktree)
    env = deck.part(Environments).of(session.record, os.environ)
    settings = await settings_for(deck, env)
    project = await deck.part(Projects).settings_at(str(linked.repository), settings, env)
    plans = settings[PlanSettings]
    if not (commands := plans.check if project.check is None else project.check):
        return None
    container = await container_for(deck, settings, linked, await image_of(deck, linked))
    author = await blocking(identity, linked.repository, env)
    tree = (await blocking(work_of, linked)).new
    # No branch holds this commit, so nothing is committed for the agent or for the user.
    making = ("commit-tree", "--no-gpg-sign", tree, "-p", linked.head, "-m", "Check")
    commit = await blocking(Git(linked.repository, author).line, *making)
    trial = Trial(linked, await blocking(_home, deck.paths, session.id), author)
    lane = Lane.open(deck, pane_name, str(linked.repository))
    lane.session.caption = f"Check {linked.name}"
    limits = WorkerLimits(plans.idle_timeout, plans.max_time)
    pane = LandingPane(lambda: lane, env, limits, container, lambda _: None)

    async def clear_up() -> None:
        if lane.session.id in deck.sessions.open:
            await lane.close()
        await blocking(trial.remove)

    running = project.setup or ""
    try:
        checks: LandingChecks = {(command, ""): {} for command in commands}
        pane = replace(pane, env=await trial.open(pane, tree, linked.head, running, checks))
        for running in commands:
            await trial.check(pane, commit, {(running, ""): {}})
    except ProgramFailed as failure:
        return f"`{one_line(masked(running), 100)}` failed\n{failure.output}"
    finally:
        await asyncio.shield(clear_up())
    return ""


def _home(paths: Paths, session_id: str) -> Path:
    return private_folder(paths.data / "landing").resolve() / f"check-{session_id}"
