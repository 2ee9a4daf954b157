"""Decide which sessions get checkpoints, and route their events."""

from __future__ import annotations

import asyncio
import time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.checkpoint import CheckpointedTurn
from termdeck.core.session import State
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.deck.session_events import (
    Ended,
    Printed,
    Prompted,
    Seen,
    Started,
    StateChanged,
    Typed,
)
from termdeck.deck.turn_events import TurnEnded, TurnStarted
from termdeck.store.database import Database
from termdeck.turns.checkpoints.first_scan import FirstScan
from termdeck.turns.checkpoints.listings import CheckpointsChanged

if TYPE_CHECKING:
    from termdeck.turns.checkpoints.follower import TurnFollower
    from termdeck.turns.checkpoints.jobs import CheckpointJobs

_ANSWER_SECONDS = 1
_RELIST_SECONDS = 1
_PRUNE_SECONDS = 6 * 3600
_PRUNE_DELAY_SECONDS = 120
"""Long enough after a turn that nobody is waiting to see its diff."""


class TurnCheckpoints:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._running: set[str] = set()
        self._followers: dict[str, TurnFollower] = {}
        self._left: dict[str, CheckpointedTurn] = {}
        """What the last server had noted, until it is known what became of each session."""
        self._prune_due = 0.0
        self._relisting = False
        if deck.paths.checkpoints.exists():
            # Asked for at once, so that the store answers before any session comes back.
            deck.events.spawn(self._recover(deck.store.run(_stored_turns)))
        deck.before_prompt.append(self._prepare_prompt)
        deck.sessions.input_guards.append(self._holds_first_prompt)
        deck.before_answer.append(self._prepare_answer)
        self._prepared: set[str] = set()
        listen = deck.events.listen
        listen(Started, self._started)
        listen(Ended, self._ended)
        listen(Changed, self._survey)  # An agent may have been typed into a shell.
        listen(Reloaded, lambda _: self._survey(Changed()))
        listen(Typed, self._typed)
        listen(Prompted, self._prompted)
        listen(Seen, self._seen)
        listen(Printed, self._printed)
        listen(TurnStarted, self._turn_started)
        listen(TurnEnded, self._turn_ended)
        listen(StateChanged, self._state_changed)

    def folder(self, session: Session) -> str:
        """Where the session's checkpoints are taken."""
        follower = self._followers.get(session.id)
        return str(follower.root) if follower and follower.root else session.record.cwd

    async def settled(self, session: str) -> None:
        """Wait until what is due for this session has been stored."""
        await self._jobs.finished(session)

    @cached_property
    def _jobs(self) -> CheckpointJobs:
        from termdeck.turns.checkpoints.jobs import CheckpointJobs

        return CheckpointJobs(self._deck)

    async def _recover(self, loading: asyncio.Future[list[CheckpointedTurn]]) -> None:
        turns = await loading
        self._left = {turn.session: turn for turn in turns}
        await self._deck.store.flush()  # The sessions have been loaded by now.
        records = self._deck.sessions.records
        for turn in turns:
            if (record := records.get(turn.session)) and (record.closed or record.ended_at):
                self._close_left(turn.session)
        if await asyncio.to_thread(any, self._deck.paths.checkpoints.glob("*/journal.json")):
            self._jobs.recover()

    def _close_left(self, session: str) -> None:
        if turn := self._left.pop(session, None):
            self._jobs.close(turn.root, session)

    def _started(self, started: Started) -> None:
        if not started.kept:
            self._close_left(started.session.id)
        self._running.add(started.session.id)
        self._survey(Changed((started.session.id,)))

    def _ended(self, ended: Ended) -> None:
        self._close_left(ended.session.id)
        self._running.discard(ended.session.id)
        if follower := self._followers.pop(ended.session.id, None):
            follower.close()

    def _prompted(self, prompted: Prompted) -> None:
        if follower := self._followers.get(prompted.session.id):
            follower.label(prompted.text)

    def _is_wanted(self, session: Session) -> bool:
        automatic = self._deck.settings[CheckpointSettings].automatic
        left_alone = self._takes_its_own(session) or session.guarded
        return automatic and session.is_agent and not left_alone

    def _takes_its_own(self, session: Session) -> bool:
        """Checkpoints that an agent takes in a container stay there, so they do not count."""
        return session.profile.own_checkpoints and not session.record.image

    def _holds_first_prompt(self, session: Session, data: bytes) -> bool:
        follower = self._followers.get(session.id)
        return bool(follower and follower.first_scan and follower.first_scan.holds(data))

    async def _prepare_prompt(self, session: Session) -> None:
        if not (follower := self._followers.get(session.id)):
            await self._prepare_launch(session)
        elif follower.first_scan:
            await follower.first_scan.wait()

    async def _prepare_launch(self, session: Session) -> None:
        async def prepare() -> None:
            from termdeck.workspace.root import workspace_root

            root = await asyncio.to_thread(workspace_root, Path(session.record.cwd))
            await self._jobs.run(root, lambda turns: turns.prepare(session.id))

        if self._is_wanted(session):
            scan = self._jobs.add(session.id, prepare)
            await FirstScan(self._deck, session, scan).wait()
            if scan.done():
                self._prepared.add(session.id)

    async def _prepare_answer(self, session: Session) -> None:
        if follower := self._followers.get(session.id):
            if looking := follower.look():
                await asyncio.wait([looking], timeout=_ANSWER_SECONDS)
            follower.answered(time.time())

    def _seen(self, seen: Seen) -> None:
        """The user may be back from their editor, and about to answer with a key."""
        if follower := self._followers.get(seen.session.id):
            follower.look()

    def _survey(self, changed: Changed) -> None:
        for session in self._deck.sessions.touched_by(changed):
            if (id := session.id) not in self._running:
                continue
            takes_its_own = self._takes_its_own(session)
            wanted = self._is_wanted(session)
            if wanted and id not in self._followers:
                from termdeck.turns.checkpoints.follower import TurnFollower

                left = self._left.pop(id, None)
                prompted = id in self._prepared
                self._prepared.discard(id)
                self._followers[id] = TurnFollower(self._deck, self._jobs, session, left, prompted)
            elif not wanted and id in self._followers:
                self._followers.pop(id).close()
            elif id in self._left and session.state is not State.STARTING and not takes_its_own:
                self._close_left(id)

    def _typed(self, typed: Typed) -> None:
        if follower := self._followers.get(typed.session.id):
            follower.typed(typed.data)

    def _printed(self, printed: Printed) -> None:
        """An agent that takes its own checkpoints sends no event, so refresh the lists."""
        if printed.session.profile.own_checkpoints and not self._relisting:
            self._relisting = True
            asyncio.get_running_loop().call_later(_RELIST_SECONDS, self._relist)

    def _relist(self) -> None:
        self._relisting = False
        self._deck.events.emit(CheckpointsChanged())

    def _turn_started(self, started: TurnStarted) -> None:
        if follower := self._followers.get(started.session.id):
            follower.begin()

    def _turn_ended(self, ended: TurnEnded) -> None:
        if follower := self._followers.get(ended.session.id):
            follower.end()
        if time.time() >= self._prune_due and self._deck.paths.checkpoints.exists():
            self._prune_due = time.time() + _PRUNE_SECONDS
            asyncio.get_running_loop().call_later(_PRUNE_DELAY_SECONDS, self._jobs.prune)

    def _state_changed(self, changed: StateChanged) -> None:
        """The last server may have died between hearing of a turn's start or end and noting it."""
        if follower := self._followers.get(changed.session.id):
            if changed.session.state is State.WORKING:
                follower.working()
            elif changed.session.state is State.BLOCKED:
                follower.blocked()
            elif changed.session.state in (State.IDLE, State.ERROR):
                follower.end()


def _stored_turns(database: Database) -> list[CheckpointedTurn]:
    from termdeck.store.checkpoints import stored_turns

    return stored_turns(database)
