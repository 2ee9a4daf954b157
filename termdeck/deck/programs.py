"""Follow the keeper's programs: route their output, and tell the lifecycle how each one ends."""

import asyncio
import os
import time
from dataclasses import replace
from functools import partial

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import Unresponsive
from termdeck.deck import lifecycle, sleeping
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message
from termdeck.deck.hangup import end_sleeper
from termdeck.deck.output import Output
from termdeck.deck.popups import POPUP_PREFIX, Popup, Popups
from termdeck.deck.restore.quitting import Quitting
from termdeck.deck.session import Session, Stage
from termdeck.deck.session_events import EndRecalled, Started
from termdeck.deck.snapshots import NO_ROOM
from termdeck.keeper.link import Kept
from termdeck.keeper.log_reader import Record
from termdeck.store.database import DiskFull
from termdeck.store.sessions import save_session

_REMINDER_SECONDS = 3600


@dataclass(frozen=True)
class KeeperLost:
    """The keeper has died, and every program's terminal with it."""


class Programs:
    """The keeper link's listener."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._output = deck.part(Output)
        self._quitting = deck.part(Quitting)
        self._sessions: dict[int, Session] = {}
        self._quiet_until = 0.0

    def started(self, program: Kept) -> None:
        is_session = program.session in self._deck.sessions.records
        if program.session.startswith(POPUP_PREFIX) and not is_session:
            self._sessions[program.handle] = self._deck.part(Popups).attach(program)
            if program.exit_code is not None:
                self.exited(program.handle, program.exit_code)
            return
        session = self._deck.sessions.open.get(program.session)
        # A program that only holds an environment has a key that names no launch.
        if session is None and program.exit_code is None and "/" in program.key:
            session = lifecycle.adopt(self._deck, program)
        if session is None:
            self._deck.keeper.release(program.handle)
            return
        record = session.record
        if record.ended_at and program.key == session.launch_key and program.exit_code is not None:
            self._deck.events.spawn(self._recall_end(session, program))
            return
        self._sessions[program.handle] = session
        if session.asleep and program.key == session.launch_key:
            session.leaving = program  # The last server died as it put this one to sleep.
            if program.exit_code is None:
                self._deck.events.spawn(end_sleeper(session))
            else:
                self.exited(program.handle, program.exit_code)
            return
        given_up_on = session.stage is Stage.ENDED and session.restored.is_set()
        lifecycle.attach(self._deck, session, program)
        if given_up_on:  # The keeper was frozen when it was asked for this program.
            self._deck.events.emit(Started(session, kept=False))
        if program.exit_code is not None:
            self.exited(program.handle, program.exit_code)

    def is_running(self, program: Kept) -> bool:
        """This knows of an exit at once, and a session only after the output that came before."""
        return program.handle in self._sessions

    def reroute(self, program: Kept, session: Session) -> None:
        """From now on the program is this session's, with the output that has yet to be shown."""
        before, self._sessions[program.handle] = self._sessions[program.handle], session
        for item in self._output.forget(before):
            self._output.arrive(session, item)

    def recorded(self, handle: int, record: Record) -> None:
        if session := self._sessions.get(handle):
            self._output.arrive(session, record)

    def exited(self, handle: int, exit_code: int) -> None:
        if session := self._sessions.pop(handle, None):
            self._output.arrive(session, partial(self._end, session, handle, exit_code))

    def troubled(self, handle: int, problem: str) -> None:
        if problem.endswith(tuple(map(os.strerror, NO_ROOM))):
            self._tell_of_gaps()
        elif session := self._sessions.get(handle):
            self._deck.events.emit(Message(f"{session.label}: {problem}", error=True))

    def _tell_of_gaps(self) -> None:
        """Every session's log meets the same full disk, so one message speaks for all."""
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _REMINDER_SECONDS
            text = "the disk is full, so sessions' output is not saved; free some space"
            self._deck.events.emit(Message(text, error=True))

    def keeper_frozen(self, problem: Unresponsive) -> None:
        self._deck.events.report(problem)

    def keeper_lost(self) -> None:
        sessions, self._sessions = self._sessions, {}
        for session in sessions.values():
            if session.listed:
                end = sleeping.has_left if session.leaving else lifecycle.lose
                self._output.arrive(session, partial(end, self._deck, session))
        self._deck.part(Popups).lose_all()
        self._deck.events.emit(KeeperLost())

    def _end(self, session: Session, handle: int, status: int) -> None:
        if isinstance(session, Popup):
            self._deck.part(Popups).exited(session, status)
            return
        if session.leaving:
            sleeping.has_left(self._deck, session)
        else:
            told_to_quit = self._quitting.was_asked(session, session.profile.name)
            lifecycle.exited(self._deck, session, status, told_to_quit)
        self._deck.events.spawn(self._release(session, handle))

    async def _recall_end(self, session: Session, program: Kept) -> None:
        await session.restored.wait()
        if self._deck.sessions.open.get(session.id) is not session:
            self._deck.keeper.release(program.handle)
        elif program.key == session.launch_key:  # Else a new program has taken its place.
            self._deck.events.emit(EndRecalled(session))
            await self._release(session, program.handle)

    async def _release(self, session: Session, handle: int) -> None:
        """The keeper forgets the exit status only once it and its signals are safely stored."""
        keeper = self._deck.keeper.pid
        try:
            await self._deck.store.run(save_session, replace(session.record))
        except DiskFull:
            return  # The store holds the record, and has told the user.
        if session.exit_signals:
            await asyncio.wait([session.exit_signals])
            await self._deck.store.flush()
        if keeper == self._deck.keeper.pid:
            self._deck.keeper.release(handle)
