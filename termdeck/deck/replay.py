"""Bring a session's screen back: its snapshot, then the log from there on."""

import asyncio
from collections.abc import Iterator

from termdeck.agents.profile import Profile
from termdeck.config.sections.terminal import TerminalSettings
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.output import Output
from termdeck.deck.session import Session
from termdeck.deck.snapshots import Snapshots, load_snapshot
from termdeck.keeper import protocol
from termdeck.keeper.log_reader import GAP, Record, read_log

_BATCH = 64 << 10


def blank_session(deck: Deck, record: SessionRecord) -> Session:
    """A session with an empty screen, which `replay` fills."""
    # An agent that has left the config is still run by its name.
    profile = deck.profiles.get(record.agent) or Profile(record.agent, program=record.agent)
    return Session(record, profile, deck.settings[TerminalSettings].scrollback)


async def replay(deck: Deck, session: Session) -> None:
    """Output that the keeper streams meanwhile waits, and follows."""
    output = deck.part(Output)
    folder = deck.paths.session_folder(session.id)
    scrollback = deck.settings[TerminalSettings].scrollback
    gap = False
    try:
        if saved := await asyncio.to_thread(load_snapshot, folder, scrollback):
            session.terminal, session.offset = saved.terminal, saved.offset
            session.title, session.reports = saved.title, saved.reports
            deck.part(Snapshots).note_loaded(session)
        program = session.program or session.leaving
        records = read_log(folder, session.offset, program.offset if program else None)
        while batch := await asyncio.to_thread(_next_batch, records):
            for record in batch:
                gap = gap or record.kind == GAP
                # Its screen was saved as it fell asleep, and the rest is its agent's goodbye.
                if saved and session.record.asleep:
                    session.offset = record.end
                else:
                    output.apply(session, record, replayed=True)
    finally:
        session.terminal.end_synchronized()
        session.restored.set()
        output.resume(session)
    deck.part(Snapshots).consider(session)
    if session.record.asleep:
        await deck.part(Snapshots).save(session)
    await _settle_size(deck, session, redraw=gap)
    deck.sessions.screen_changed(session)
    deck.events.emit(Changed((session.id,)))


def _next_batch(records: Iterator[Record]) -> list[Record]:
    """About one slice of the log, with neighbouring output joined."""
    batch: list[Record] = []
    size = 0
    for record in records:
        size += len(record.payload) + 64
        if batch and batch[-1].kind == record.kind == protocol.OUTPUT:
            record = record._replace(payload=batch.pop().payload + record.payload)
        batch.append(record)
        if size >= _BATCH:
            break
    return batch


async def _settle_size(deck: Deck, session: Session, redraw: bool) -> None:
    record = session.record
    if session.program is None:
        session.fit_screen()
        return
    handle = session.program.handle
    if redraw:
        # Many programs repaint only when the size has really changed.
        deck.keeper.resize(handle, record.columns + 1, record.lines)
        await asyncio.sleep(0.1)
    deck.keeper.resize(handle, record.columns, record.lines)
