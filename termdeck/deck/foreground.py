"""What a session is doing right now, as the system sees it."""

import asyncio

from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session


async def foreground_job(deck: Deck, session: Session) -> int | None:
    """The process group that a shell has given its terminal to; None at its prompt."""
    if (program := session.program) is None:
        return None
    try:
        group = await deck.keeper.foreground(program.handle)
    except TermdeckError:
        return None
    return None if not group or group == program.pid else group


async def is_busy(deck: Deck, session: Session) -> bool:
    """Whether closing it would cut something short."""
    if session.program is None:
        return False
    if session.is_shell:
        return await foreground_job(deck, session) is not None
    return not session.is_agent or session.state not in (State.IDLE, State.ERROR)


async def current_folder(deck: Deck, session: Session) -> str:
    from termdeck.deck.processes import folder_of

    if (program := session.program) and not session.is_agent:
        for pid in filter(None, [await foreground_job(deck, session), program.pid]):
            if folder := await asyncio.to_thread(folder_of, pid):
                return folder
    return session.record.cwd
