"""Every session that the server knows, and the small changes that anyone may make to one."""

import asyncio
import time
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.lookup import find_record
from termdeck.core.machine import split_machine
from termdeck.core.paths import Paths
from termdeck.core.session import SessionRecord, State
from termdeck.core.text import numbered_names, one_line
from termdeck.deck.events import Changed, Events
from termdeck.deck.session import Session
from termdeck.deck.session_events import (
    InputReleased,
    Printed,
    ScreenChanged,
    Seen,
    StateChanged,
    Typed,
    Wanted,
)
from termdeck.deck.store_thread import StoreThread
from termdeck.keeper.link import KeeperLink
from termdeck.store.sessions import save_session
from termdeck.terminal.events import UserInput
from termdeck.terminal.keyboard import encode_input

NAME_LIMIT = 80
_PRINTED_SECONDS = 0.25


class Sessions:
    """Iterates over this machine's open ones, oldest first. A closed session is only its record."""

    def __init__(
        self, store: StoreThread, events: Events, keeper: KeeperLink, paths: Paths
    ) -> None:
        self._store, self._events, self._keeper, self._paths = store, events, keeper, paths
        self.records: dict[str, SessionRecord] = {}
        self.open: dict[str, Session] = {}
        self.remote: dict[str, Session] = {}
        """The open ones of other machines. Each id is `MACHINE/ID`."""
        self.everywhere: Mapping[str, Session] = ChainMap(self.remote, self.open)
        """All that have a pane, this machine's first. It is for what shows or arranges panes."""
        self.input_guards: list[Callable[[Session, bytes], bool]] = []
        """Each says whether to keep this input from the session's program."""
        self._printing: dict[Session, bool] = {}
        """Those that have just had a `Printed`, and whether their screens have changed since."""

    def __iter__(self) -> Iterator[Session]:
        return iter(list(self.open.values()))

    def touched_by(self, changed: Changed) -> list[Session]:
        """This machine's open ones that a listener has to look at again."""
        if changed.sessions is None:
            return list(self.open.values())
        return [self.open[id] for id in changed.sessions if id in self.open]

    def record(self, word: str) -> SessionRecord:
        return self.records.get(word) or find_record(self.records.values(), word)

    def find(self, word: str) -> Session:
        record = self.record(word)
        if record.id not in self.open:
            raise TermdeckError(
                f"{record.name} is closed; `termdeck resume {record.id}` reopens it"
            )
        return self.open[record.id]

    def with_pane(self, word: str) -> Session:
        """Like `find`, but it may be another machine's, named as `MACHINE/SESSION`."""
        machine, _, rest = word.partition("/")
        there = {one.id_there: one for one in self.remote.values() if one.machine == machine}
        if not (rest and there):
            return self.find(word)
        records = [replace(one.record, id=id) for id, one in there.items()]
        return there[find_record(records, rest).id]

    def running(self, word: str) -> Session:
        session = self.find(word)
        if not session.is_alive:
            raise TermdeckError(f"{session.name} has ended; `termdeck resume {session.id}` runs it")
        return session

    def save(self, record: SessionRecord) -> None:
        """Store a record that has been changed, and redraw."""
        self._store_record(record)
        self._events.emit(Changed((record.id,)))

    def update(self, record: SessionRecord, **facts: object) -> None:
        """Set fields that no screen shows, and store the record if that has changed it."""
        if any(getattr(record, name) != value for name, value in facts.items()):
            vars(record).update(facts)
            self._store_record(record)

    def set_facts(self, session: Session, **facts: Any) -> None:
        if any(getattr(session.facts, name) != value for name, value in facts.items()):
            session.facts = replace(session.facts, **facts)
            self._events.emit(Changed((session.id,)))

    def label(self, session_id: str) -> str:
        """Of an open or a closed session. A forgotten one has only its id."""
        found = self.everywhere.get(session_id) or self.records.get(session_id)
        return found.label if found else session_id

    def free_name(self, stem: str) -> str:
        taken = {session.name for session in self}
        stem = one_line(stem, NAME_LIMIT) or "session"
        if split_machine(self._paths, stem)[0]:
            stem = stem.replace("/", "-", 1)
        return next(name for name in numbered_names(stem) if name not in taken)

    def checked_name(self, wanted: str, owner: SessionRecord | None = None) -> str:
        name = one_line(wanted, NAME_LIMIT + 1)
        if not 0 < len(name) <= NAME_LIMIT:
            raise UsageError(f"a name takes 1 to {NAME_LIMIT} printable characters")
        if machine := split_machine(self._paths, name)[0]:
            raise UsageError(
                f"`{name}` would be taken for a session on the machine {machine}; "
                f"choose another name, or start it there with `--on {machine}`"
            )
        if any(session.name == name and session.record is not owner for session in self):
            raise TermdeckError(f"a session named `{name}` is open; choose another name")
        return name

    def set_state(self, session: Session, state: State) -> None:
        if state is session.state:
            return
        before, session.state, session.state_since = session.state, state, time.time()
        if state is not State.STARTING:
            record = session.record
            if state is session.state_before_restart and record.last_state_since:
                session.state_since = record.last_state_since
            session.state_before_restart = None
            record.last_state, record.last_state_since = state, session.state_since
            self._store_record(record)
        self._events.emit(StateChanged(session, before))
        self._events.emit(Changed((session.id,)))

    def saw_agent(self, session: Session, log_home: Mapping[str, str], started_at: float) -> None:
        """Note what an agent's process says: where it logs, and when it began."""
        session.agent_started_at = started_at
        others = (one for one in session.record.log_homes if one != log_home)
        self.update(session.record, log_homes=[*others, dict(log_home)])

    def screen_changed(self, session: Session) -> None:
        self._events.emit(ScreenChanged(session))
        if session in self._printing:
            self._printing[session] = True
        elif session.listed:
            if not self._printing:
                asyncio.get_running_loop().call_later(_PRINTED_SECONDS, self._tell_printed)
            self._printing[session] = False
            self._events.emit(Printed(session))

    def _tell_printed(self) -> None:
        again = [one for one, more in self._printing.items() if more and one.id in self.open]
        self._printing = dict.fromkeys(again, False)
        if again:
            asyncio.get_running_loop().call_later(_PRINTED_SECONDS, self._tell_printed)
        for session in again:
            self._events.emit(Printed(session))

    def enter(self, session: Session, *inputs: UserInput) -> None:
        """Send what the user has typed. It wakes a sleeping agent, and waits for its input box."""
        if session.relay:
            session.relay.enter(inputs)
        elif session.held_input is None:
            self.deliver(session, inputs)
        else:
            for one in inputs:
                self._events.emit(Wanted(session, one))

    def see(self, session: Session) -> None:
        if session.relay:
            session.relay.see()
        else:
            self._events.emit(Seen(session))

    def deliver(self, session: Session, inputs: Iterable[UserInput]) -> None:
        screen = session.terminal.screen
        pieces = (one if isinstance(one, bytes) else encode_input(one, screen) for one in inputs)
        self.type(session, b"".join(pieces))

    def release_input(self, session: Session) -> None:
        held, session.held_input = session.held_input, None
        for one in held or ():
            self.deliver(session, [one])
        self._events.emit(InputReleased(session))

    def type(self, session: Session, data: bytes) -> None:
        if session.program and data and not any(keep(session, data) for keep in self.input_guards):
            session.last_input = time.monotonic()
            self._keeper.type(session.program.handle, data)
            if session.listed:
                self._events.emit(Typed(session, data))

    def tell(self, session: Session, data: bytes) -> None:
        """Send what the user did not type: the reply to a query, or news of the focus."""
        if session.relay and data:
            session.relay.tell(data)
        elif session.program and data:
            self._keeper.type(session.program.handle, data)

    def resize(self, session: Session, columns: int, lines: int) -> None:
        """A running program's screen follows when the resize comes back through the log."""
        if session.relay:
            session.relay.resize(columns, lines)
            return
        record = session.record
        columns = max(columns, session.profile.least_columns)  # Its pane shows what fits.
        if (columns, lines) == (record.columns, record.lines) or not session.restored.is_set():
            return
        record.columns, record.lines = columns, lines
        self._store_record(record)
        if session.program is None:
            session.fit_screen()
        elif not session.size_held:
            self._keeper.resize(session.program.handle, columns, lines)

    def _store_record(self, record: SessionRecord) -> None:
        if record.id in self.records:  # Otherwise it has been forgotten, and must stay so.
            self._store.later(save_session, replace(record))
