"""The sessions that are being compared, and what each has come to."""

import asyncio
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.deck import lifecycle
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.recovery import Recovered
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, Forgotten
from termdeck.deck.tabs import Viewpoint
from termdeck.deck.turn_events import TurnEnded, TurnOutcome, TurnStarted
from termdeck.deck.worktrees import WorktreeOpened
from termdeck.plans.landing.finished import WorktreeFinished
from termdeck.store.documents import load_document, save_document

CHECK_PANE = "compare-check"
_DOCUMENT = "candidates"

CheckState = Literal["", "running", "passed", "failed", "none"]
"""Empty while its present files have not been checked; `none` if the project has no check."""


@dataclass(frozen=True)
class Candidate:
    comparison: str
    """The name that it shares with the others."""
    worktree: str
    at_rest: bool = False
    """It has ended a turn, and begun no other."""
    tree: str = ""
    """The git tree of its files when they were last measured. The fields below describe it."""
    files: int = 0
    added: int = 0
    removed: int = 0
    check: CheckState = ""
    failure: str = ""
    """What failed, and then the end of its output."""


@dataclass(frozen=True)
class ComparisonStarted:
    name: str
    viewpoint: Viewpoint | None
    """The viewpoint of the user who started it, if they did so in the deck."""


@dataclass(frozen=True)
class Picked:
    """One candidate's work has landed, by whichever command, and the others are still there."""

    comparison: str
    viewpoint: Viewpoint | None


def is_checked_unasked(permission: str | None) -> bool:
    return permission == "full"


class Comparisons:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._candidates: dict[str, Candidate] = {}
        """By session, oldest first."""
        self._checks: dict[str, asyncio.Task[None]] = {}
        # The copies of one project would fight over its ports and its test database.
        self._one_check = asyncio.Lock()
        deck.events.listen(TurnStarted, self._turn_started)
        deck.events.listen(TurnEnded, self._turn_ended)
        deck.events.listen(Closed, lambda closed: self.stop_check(closed.session.id))
        deck.events.listen(Recovered, self._recovered)
        deck.events.listen(WorktreeFinished, self._finished)
        deck.events.listen(WorktreeOpened, self._folder_reused)
        deck.events.listen(Forgotten, lambda gone: self.set(gone.session_id, None))
        deck.events.spawn(self._load(deck.store.run(load_document, _DOCUMENT)))

    async def _load(self, loading: asyncio.Future[Any]) -> None:
        self._candidates = {id: Candidate(**one) for id, one in (await loading or {}).items()}

    def of(self, session_id: str) -> Candidate | None:
        return self._candidates.get(session_id)

    def members(self, name: str | None = None) -> dict[str, Candidate]:
        """The candidates of one comparison, or of all, by session id.

        Closed sessions are included.
        """
        return {id: one for id, one in self._candidates.items() if name in (None, one.comparison)}

    def sessions(self, name: str) -> list[Session]:
        return [one for id in self.members(name) if (one := self._deck.sessions.open.get(id))]

    def set(self, session_id: str, candidate: Candidate | None) -> None:
        if candidate == self.of(session_id):
            return
        if candidate:
            self._candidates[session_id] = candidate
        else:
            del self._candidates[session_id]
        stored = {id: asdict(one) for id, one in self._candidates.items()}
        self._deck.store.later(save_document, _DOCUMENT, stored)
        self._deck.events.emit(Changed())

    def _update(self, session_id: str, **changes: Any) -> None:
        if candidate := self.of(session_id):
            self.set(session_id, replace(candidate, **changes))

    def _finished(self, event: WorktreeFinished) -> None:
        for id, candidate in self.members().items():
            if candidate.worktree == event.path:
                self.set(id, None)
                if event.landed:
                    self._deck.events.emit(Picked(candidate.comparison, event.viewpoint))

    def _folder_reused(self, event: WorktreeOpened) -> None:
        """Forget a candidate whose worktree was removed, once a new session works in that folder.

        Otherwise the end of its comparison would remove the new session's worktree.
        """
        for id, candidate in self.members().items():
            if Path(event.session.record.cwd).is_relative_to(candidate.worktree):
                self.set(id, None)

    # --- Measuring ---

    def _turn_started(self, event: TurnStarted) -> None:
        self.stop_check(event.session.id)
        self._update(event.session.id, at_rest=False, check="", failure="")

    def _turn_ended(self, event: TurnEnded) -> None:
        session = event.session
        # What the user had checked or counted in the middle of the turn no longer holds.
        self.stop_check(session.id)
        self._update(session.id, at_rest=True, check="", failure="", files=0)
        if event.outcome is TurnOutcome.FINISHED and is_checked_unasked(session.record.permission):
            self.check(session.id)

    def _recovered(self, _: Recovered) -> None:
        """Start again the checks that ended with the last server, and close their old panes."""
        for session in self._deck.sessions:
            if session.record.worker and session.name.startswith(CHECK_PANE):
                self._deck.events.spawn(lifecycle.close(self._deck, session))
            elif (candidate := self.of(session.id)) and candidate.check == "running":
                self.check(session.id)

    async def measure(self, session_id: str) -> None:
        """Count its changes, and drop a check's result if the files have changed since."""
        from termdeck.plans.comparison.checking import changes_in

        if (candidate := self.of(session_id)) is None:
            return
        sizes = await asyncio.to_thread(changes_in, self._deck.paths, candidate.worktree)
        now = self.of(session_id)
        if now and now.tree != sizes.tree and now.check in ("passed", "failed"):
            self._update(session_id, check="", failure="")
        self._update(session_id, **sizes._asdict())

    def check(self, session_id: str) -> None:
        if self.of(session_id):
            self.stop_check(session_id)
            self._update(session_id, check="running", failure="")
            self._checks[session_id] = self._deck.events.spawn(self._check(session_id))

    def stop_check(self, session_id: str) -> None:
        if (task := self._checks.pop(session_id, None)) and task.cancel():
            self._update(session_id, check="")

    async def _check(self, session_id: str) -> None:
        from termdeck.plans.comparison.checking import run_checks

        try:
            await self.measure(session_id)
            async with self._one_check:
                candidate, session = self.of(session_id), self._deck.sessions.open.get(session_id)
                if not (candidate and session and candidate.files):
                    self._update(session_id, check="")
                    return
                failure = await run_checks(self._deck, session, candidate.worktree, CHECK_PANE)
        except TermdeckError as error:
            failure = f"it could not be checked: {one_line(str(error), 600)}"
        except Exception:
            self._update(session_id, check="")
            raise
        result = "none" if failure is None else "failed" if failure else "passed"
        self._update(session_id, check=result, failure=failure or "")
