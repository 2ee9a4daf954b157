"""The runs that the server knows: every one that is under way, and the latest of the rest."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run, StepRun
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.plans.model import Plan
from termdeck.store.database import Database
from termdeck.store.runs import load_plan, load_run, run_ids
from termdeck.turns.event_log import EventLog

PAST_LIMIT = 30

_PAST_STEPS = 500
"""Past runs are loaded at each start, up to this many steps in all, to keep the start quick."""


@dataclass(frozen=True)
class RunChanged:
    """A run was saved."""

    run: Run
    news: str = ""
    """One line about what happened, if it is worth telling."""


class Runs:
    """The runs in memory, for reading. To change one, call a `plan` command."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._runs: dict[str, Run] = {}
        self._plans: dict[str, Plan] = {}
        self._reserved: set[str] = set()
        self.unfinished: list[Run] = []
        """The runs that the last server left under way."""
        deck.events.listen(RunChanged, self._log)
        self.loaded = deck.events.spawn(self._load(deck.store.run(_load_recent)))

    def _log(self, event: RunChanged) -> None:
        run, log = event.run, self._deck.part(EventLog)
        progress = {"done": run.done, "total": len(run.steps)}
        log.add("run", run=run.id, status=run.status, message=event.news, **progress)

    def all(self) -> list[Run]:
        """Newest first."""
        return sorted(self._runs.values(), key=lambda run: -run.created_at)

    def get(self, id: str) -> Run | None:
        return self._runs.get(id)

    def plan(self, run: Run) -> Plan:
        """The plan as it was last taken up. Its steps are in the order of `run.steps`."""
        return self._plans[run.id]

    def of_session(self, session: str) -> tuple[Run, StepRun | None] | None:
        """The run that a session works for, and the step that it is on."""
        for run in self._runs.values():
            if session in run.lanes:
                return run, next((step for step in run.steps if step.session == session), None)
        return None

    def add(self, run: Run, plan: Plan) -> None:
        self._runs[run.id], self._plans[run.id] = run, plan
        self._deck.events.emit(Changed())

    def forget(self, run: Run) -> None:
        del self._runs[run.id], self._plans[run.id]
        self._deck.events.emit(Changed())

    def require_free(self, run: Run) -> None:
        if run.id not in self._runs:
            raise TermdeckError(f"run {run.id} has been removed")
        if run.id in self._reserved:
            raise TermdeckError(f"run {run.id} is being merged or removed; wait for that")

    @contextmanager
    def reserved(self, run: Run) -> Iterator[None]:
        """Keep the run from being resumed, merged or removed by anyone else meanwhile."""
        self.require_free(run)
        self._reserved.add(run.id)
        try:
            yield
        finally:
            self._reserved.remove(run.id)

    async def fetch(self, id: str) -> Run:
        """Like `get`, but it also loads a run that was too old to be loaded at the start."""
        await self.loaded
        if id not in self._runs:
            stored = await self._deck.store.run(_load_one, id)
            if id not in self._runs:
                self.add(*stored)
        return self._runs[id]

    async def _load(
        self, loading: asyncio.Future[tuple[list[tuple[Run, Plan]], list[str]]]
    ) -> None:
        stored, unfinished = await loading
        for run, plan in stored:
            self.add(run, plan)
        self.unfinished = [self._runs[id] for id in unfinished]


def _load_one(database: Database, id: str) -> tuple[Run, Plan]:
    return load_run(database, id), Plan.from_json(load_plan(database, id))


def _load_recent(database: Database) -> tuple[list[tuple[Run, Plan]], list[str]]:
    unfinished = run_ids(database, only_open=True)
    stored, room = [_load_one(database, id) for id in unfinished], _PAST_STEPS
    for id in run_ids(database, limit=PAST_LIMIT):
        if id not in unfinished and room > 0:
            stored.append(_load_one(database, id))
            room -= len(stored[-1][0].steps)
    return stored, unfinished
