"""Decide which processes go when a session's program is ended, and name those that stay."""

import asyncio
from collections.abc import Iterable, Sequence

from termdeck.core.session import SessionRecord
from termdeck.core.text import listed
from termdeck.deck.deck import Deck
from termdeck.deck.foreground import foreground_job
from termdeck.deck.session import Session

_MOST_NAMED = 8


async def end_programs(deck: Deck, sessions: Sequence[Session], all_processes: bool) -> None:
    """Hang up each terminal. A plan's worker leaves nothing behind, even once it has ended."""
    from termdeck.deck.processes import HangUp, hang_up

    thorough = [one for one in sessions if all_processes or one.record.worker]
    terminals = []
    for session in sessions:
        if (program := session.program) and session not in thorough:
            # For an agent that was typed into a shell, the session's profile is the agent's.
            in_shell = session.profile.name != session.record.agent or not session.is_agent
            job = await foreground_job(deck, session) if in_shell else None
            shared = session.profile.daemon_arguments
            terminals.append(HangUp(program.pid, job, session.is_agent, shared))
    if terminals:
        await asyncio.to_thread(hang_up, terminals)
    await end_all_processes(deck, [one.record for one in thorough])


async def end_typed_agent(deck: Deck, session: Session) -> None:
    """End the agent that was typed into a shell, and leave the shell."""
    from termdeck.deck.processes import HangUp, hang_up

    if session.is_agent and (job := await foreground_job(deck, session)):
        agent = HangUp(job, job, True, session.profile.daemon_arguments)
        await asyncio.to_thread(hang_up, [agent])


async def end_sleeper(session: Session) -> None:
    """End the agent of a session that has fallen asleep."""
    from termdeck.deck.processes import HangUp, hang_up

    if program := session.leaving:
        terminal = HangUp(program.pid, None, True, session.profile.daemon_arguments)
        await asyncio.to_thread(hang_up, [terminal])


async def end_all_processes(deck: Deck, records: Sequence[SessionRecord]) -> None:
    from termdeck.deck.processes import end_processes

    if records:
        await asyncio.to_thread(end_processes, *_pids(deck, records))


async def what_lives_on(deck: Deck, records: Sequence[SessionRecord]) -> str:
    """A sentence about what these sessions started that still runs; empty if nothing does."""
    from termdeck.deck.processes import left_running

    if not (names := await asyncio.to_thread(left_running, *_pids(deck, records))):
        return ""
    which = records[0].id if len(records) == 1 else "SESSION"
    return (
        f"left running: {listed(names, _MOST_NAMED)}; "
        f"`termdeck close {which} --all-processes` ends them"
    )


def _pids(deck: Deck, records: Iterable[SessionRecord]) -> tuple[dict[str, int | None], set[int]]:
    """The programs of these sessions, and those of all the others."""
    running = {session.id: session.program.pid for session in deck.sessions if session.program}
    own = {record.id: running.pop(record.id, None) for record in records}
    return own, set(running.values())
