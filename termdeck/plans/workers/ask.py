"""Put one question to an agent that may read a folder and change nothing."""

import asyncio
import secrets
import shutil
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.profile import Profile
from termdeck.config.sections.plans import PlanSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.job import Ending, Job
from termdeck.core.spending import Spending
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.plans.workers.assignment import Assignment
from termdeck.plans.workers.caps import Cap, budget_under, first_reached, standing_caps
from termdeck.plans.workers.choice import installed_agent
from termdeck.plans.workers.handoff import Handoff
from termdeck.plans.workers.lane import Lane
from termdeck.plans.workers.overseer import Overseer
from termdeck.plans.workers.trust import require_trust
from termdeck.plans.workers.watchdog import WorkerLimits
from termdeck.plans.workers.worker import run_worker
from termdeck.store.ledger import Spender
from termdeck.workspace.root import workspace_root

_TRUST_CURE = "open it there once, and trust the folder"


class _UnderCaps(Overseer):
    def __init__(self, deck: Deck, project: str, env: Mapping[str, str]) -> None:
        self._read_caps = partial(standing_caps, deck, project, env, "try again")
        self.caps: list[Cap] = []
        self._is_stale = True

    async def spent(self, total: Spending) -> None:
        self._is_stale = True

    async def cap_reached(self) -> str:
        if self._is_stale:
            self.caps, self._is_stale = await self._read_caps(), False
        return first_reached(self.caps)


async def ask_agent(
    deck: Deck,
    agent: str | None,
    prompt: str,
    cwd: str,
    env: Mapping[str, str],
    *,
    model: str | None = None,
    command: str | None = None,
    name: str = "ask",
) -> str:
    """Run the agent in a temporary pane, `name`, and return its report. Cancelling ends it.

    With no `agent`, the workers' default is used. A shell `command` answers through the hand-off
    files instead. Raises TermdeckError when no report comes.
    """
    settings, nonce = deck.settings[PlanSettings], secrets.token_hex(16)
    worker: Profile | str = command or ""
    if not command:
        wanted = agent or settings.agent
        worker = await asyncio.to_thread(installed_agent, deck.profiles, wanted, cwd, env)
    if not (isinstance(worker, str) or worker.headless):
        raise TermdeckError(f"{worker.name} cannot run headless; choose another agent")
    handoff = Handoff(deck.paths.state / "asked" / nonce, nonce)
    access = WorkerRights("read-only", str(handoff.folder), workspace=cwd)
    project = await asyncio.to_thread(workspace_root, Path(cwd))
    overseer, spender = _UnderCaps(deck, str(project), env), None
    if not isinstance(worker, str):
        await asyncio.to_thread(require_trust, worker, True, project, env, _TRUST_CURE)
        if reached := await overseer.cap_reached():
            raise TermdeckError(reached)
        access = replace(access, budget_usd=budget_under(overseer.caps))
        spender = Spender("", str(project), worker.name, "", "draft")
    limits = WorkerLimits(settings.idle_timeout, settings.max_time, settings.max_memory)
    assignment = Assignment(name, name, worker, cwd, env, handoff, access, model or "", limits)
    assignment = replace(assignment, spender=spender)
    lane = Lane.open(deck, name, cwd)
    try:
        outcome = await run_worker(lane, assignment, prompt, Job(), deck.store.flush, overseer)
    finally:
        await asyncio.shield(deck.events.spawn(_clear_away(lane, handoff)))
    if outcome.ending is not Ending.REPORTED:
        who = worker if isinstance(worker, str) else worker.name
        raise TermdeckError(one_line(f"{who} gave no answer: {outcome.problem}", 600))
    return outcome.report


async def _clear_away(lane: Lane, handoff: Handoff) -> None:
    await lane.close()
    await asyncio.to_thread(shutil.rmtree, handoff.home, ignore_errors=True)
