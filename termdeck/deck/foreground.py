"""What a session is doing right now, as the system sees it."""

import asyncio
from contextlib import suppress

from termdeck.core.errors import TermdeckError
from termdeck.core.machine import qualified
from termdeck.core.session import State
from termdeck.core.text import one_line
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


async def why_busy(deck: Deck, session: Session) -> str:
    """What closing it would cut short, as in "NAME is busy with vim". Empty when nothing."""
    from termdeck.deck.processes import jobs_of

    if session.relay:
        busy = (await session.relay.foreground()).busy
        return busy and qualified(session.machine, busy)
    if (program := session.program) is None:
        return ""
    if session.is_agent:
        if session.state not in (State.IDLE, State.ERROR):
            return f"{session.label} is busy"
        if session.profile.name == session.record.agent:
            return ""
    elif not session.is_shell:
        return f"{session.label} is busy"
    # An idle agent that was typed into the shell is its foreground job, and loses nothing.
    ignored = await foreground_job(deck, session) if session.is_agent else None
    jobs = await asyncio.to_thread(jobs_of, program.pid, ignored)
    who = session.label if session.is_agent else session.name  # A shell's label is its job.
    return f"{who} is busy with {one_line(', '.join(jobs), 120)}" if jobs else ""


async def current_folder(deck: Deck, session: Session) -> str:
    """The folder that the session is in. For another machine's session, it is `MACHINE:PATH`."""
    from termdeck.deck.processes import folder_of

    if session.relay and not session.is_agent:
        with suppress(TermdeckError):
            if there := (await session.relay.foreground()).folder:
                return f"{session.machine}:{there}"
    if (program := session.program) and not session.is_agent:
        for pid in filter(None, [await foreground_job(deck, session), program.pid]):
            if folder := await asyncio.to_thread(folder_of, pid):
                return folder
    return session.record.cwd
