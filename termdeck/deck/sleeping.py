"""The moves of a session's life that put it to sleep. `termdeck/sleep/` decides when."""

import asyncio
from dataclasses import replace

from termdeck.agents.launch import Launch
from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.events import Changed
from termdeck.deck.lifecycle import KILL_SECONDS
from termdeck.deck.moves import Move, advance
from termdeck.deck.session import Session
from termdeck.deck.session_events import Ended
from termdeck.deck.snapshots import Snapshots
from termdeck.store.sessions import save_session


async def prepare_sleep(deck: Deck, session: Session, launch: Launch) -> None:
    """Store how it is to wake, so that a server which dies halfway leaves the next to finish."""
    await deck.part(Environments).hold(session)
    await deck.part(Snapshots).save(session)
    record = session.record
    record.command, record.model = list(launch.command), launch.model
    record.permission, record.asleep = launch.permission, True
    await deck.store.run(save_session, replace(record))


def stay_awake(deck: Deck, session: Session, launch: Launch) -> None:
    """Undo `prepare_sleep`. `launch` is how its running program was started."""
    session.dozing = False
    deck.sessions.update(
        session.record,
        command=list(launch.command),
        model=launch.model,
        permission=launch.permission,
        asleep=False,
    )
    deck.part(Environments).let_go(session)
    deck.sessions.release_input(session)


def fall_asleep(deck: Deck, session: Session) -> None:
    """From now on it has no program. `end_sleeper` must follow."""
    advance(session, Move.SLEEP)
    session.leaving, session.program = session.program, None
    session.dozing, session.notice = False, ""
    session.reports.clear()
    session.terminal.end_synchronized()
    deck.events.emit(Changed())
    deck.events.emit(Ended(session))


def has_left(deck: Deck, session: Session) -> None:
    """The program of a sleeping session has ended."""
    session.leaving = None
    deck.events.spawn(deck.part(Snapshots).save(session))
    deck.events.emit(Changed())


async def await_leaving(deck: Deck, session: Session) -> None:
    try:
        async with asyncio.timeout(KILL_SECONDS):
            await deck.events.until(lambda: not session.leaving, Changed)
    except TimeoutError:
        raise TermdeckError(f"the last process of {session.name} will not end") from None
