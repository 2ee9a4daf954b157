"""End programs, and close their panes."""

import asyncio
from collections.abc import Sequence

from termdeck.config.sections.restore import RestoreSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.session import EndReason, State
from termdeck.deck.deck import Deck
from termdeck.deck.output import Output
from termdeck.deck.programs import Programs
from termdeck.deck.session import Closed, Ended, Session, Started

_PATIENCE_SECONDS = 15


async def kill(
    deck: Deck, sessions: Sequence[Session], reason: EndReason = EndReason.CANCELLED
) -> None:
    """End each session's program and all that it started. The panes stay."""
    from termdeck.deck.processes import end_processes

    def is_launched(session: Session) -> bool:
        return session.program is not None or session.state is State.EXITED

    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await deck.events.until(lambda: all(map(is_launched, sessions)), Started, Ended)
            for session in sessions:
                if session.record.interrupted:  # Now the user has asked, so it stays ended.
                    session.record.interrupted = False
                    deck.sessions.save(session.record)
            pids = {s.id: s.program.pid if s.program else None for s in sessions}
            deck.part(Programs).reasons |= {key: reason for key, pid in pids.items() if pid}
            others = {s.program.pid for s in deck.sessions if s.program and s.id not in pids}
            await asyncio.to_thread(end_processes, pids, others)
            await deck.events.until(lambda: not any(s.program for s in sessions), Ended)
    except TimeoutError:
        if starting := ", ".join(s.name for s in sessions if not is_launched(s)):
            raise TermdeckError(f"{starting} is still being started; try again") from None
        stuck = ", ".join(f"{s.name} (pid {s.program.pid})" for s in sessions if s.program)
        raise TermdeckError(f"{stuck} will not end; it may belong to another user") from None


async def close(deck: Deck, session: Session) -> None:
    """End it and remove its pane. It can be reopened, with its output."""
    await kill(deck, [session])
    remove_pane(deck, session)


def remove_pane(deck: Deck, session: Session) -> None:
    if deck.sessions.open.get(session.id) is not session:
        return
    _make_room_among_closed(deck)
    del deck.sessions.open[session.id]
    session.record.closed, session.record.interrupted = True, False
    deck.sessions.save(session.record)
    deck.tabs.remove(session.id)
    deck.part(Output).forget(session)
    deck.events.emit(Closed(session))


def _make_room_among_closed(deck: Deck) -> None:
    closed = [record for record in deck.sessions.records.values() if record.closed]
    if (excess := len(closed) + 1 - deck.settings[RestoreSettings].closed_sessions) > 0:
        from termdeck.deck.forgetting import forget_oldest

        forget_oldest(deck, closed, excess)


def close_finished_shell(deck: Deck, ended: Ended) -> None:
    if ended.session.is_shell and ended.session.record.end_reason is EndReason.EXITED:
        remove_pane(deck, ended.session)
