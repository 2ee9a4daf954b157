"""Put an agent to sleep, unless something would be lost."""

import asyncio
import os
import signal
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from termdeck.agents.choices import current_choices
from termdeck.agents.launch import Launch
from termdeck.agents.view import view_of
from termdeck.core.errors import TermdeckError
from termdeck.core.timers import holds_within
from termdeck.deck import sleeping
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.hangup import end_sleeper
from termdeck.deck.output import Output
from termdeck.deck.restore.lineage import continuation
from termdeck.deck.session import Session
from termdeck.deck.session_events import Ended, InputReleased
from termdeck.deck.snapshots import Snapshots
from termdeck.keeper.link import Kept
from termdeck.sleep.jobs import as_running
from termdeck.sleep.obstacles import hidden_obstacle, plain_obstacle

_AFTER_KEY_SECONDS = 1.0
"""An agent may take this long to show what a key has done."""
_IN_FLIGHT_SECONDS = 0.1
"""What an agent printed last has reached the keeper by then, which reads 20 times a second."""
_IN_USE = "it is being typed in"


class CannotSleep(TermdeckError):
    def __init__(self, session: Session, reason: str) -> None:
        super().__init__(f"{session.name} cannot sleep: {reason}")


async def put_to_sleep(deck: Deck, session: Session) -> None:
    """Returns once its process has gone. Raises `CannotSleep`, and then nothing has changed."""
    await session.restored.wait()
    # A second request joins the first.
    await deck.events.until(lambda: not session.dozing, InputReleased, Ended)
    if session.asleep:
        await sleeping.await_leaving(deck, session)
        return
    if session.held_input is not None:
        raise CannotSleep(session, "it is waking")
    if reason := plain_obstacle(deck, session):
        raise CannotSleep(session, reason)
    # From here on no key and no prompt reaches it, so only the agent itself can change things.
    session.held_input, session.dozing = [], True
    launched = Launch(session.record.command, session.record.model, session.record.permission)
    try:
        await _check_and_end(deck, session)
    finally:
        if session.dozing:
            sleeping.stay_awake(deck, session, launched)


async def _check_and_end(deck: Deck, session: Session) -> None:
    program = session.program
    assert program is not None
    await holds_within(2 * _AFTER_KEY_SECONDS, lambda: _has_shown_last_key(session))
    launch = await continuation(session.record, session.profile)
    # Asked twice, so that an agent which plainly has to stay awake is never stopped.
    await sleeping.prepare_sleep(deck, session, await _check(deck, session, program, launch))
    async with _stopped(deck, session, program):
        await _check(deck, session, program, launch)
        sleeping.fall_asleep(deck, session)
        await deck.part(Snapshots).save(session)
        await end_sleeper(session)
    await sleeping.await_leaving(deck, session)


def _has_shown_last_key(session: Session) -> bool:
    return time.monotonic() - session.last_input >= _AFTER_KEY_SECONDS


async def _check(deck: Deck, session: Session, program: Kept, launch: Launch) -> Launch:
    """Raise `CannotSleep`, or return how to wake it. Nothing is awaited after the last check."""
    record, profile = session.record, session.profile
    reason = await hidden_obstacle(deck, session)
    running = await asyncio.to_thread(
        as_running, program.pid, deck.part(Environments).of(record, {})
    )
    view, since = view_of(session.terminal), session.agent_started_at
    chosen = await asyncio.to_thread(
        current_choices, profile, launch, view, record.log_home, since, running
    )
    if session.program is not program or session.killed_for:
        reason = "it has ended"
    reason = plain_obstacle(deck, session) or reason or chosen.obstacle
    if reason or session.held_input:
        raise CannotSleep(session, reason or _IN_USE)
    return chosen.applied_to(launch)


@asynccontextmanager
async def _stopped(deck: Deck, session: Session, program: Kept) -> AsyncIterator[None]:
    """The agent can begin nothing in here, and all that it has printed is on the screen."""
    try:
        _signal_group(program.pid, signal.SIGSTOP)
        await asyncio.sleep(_IN_FLIGHT_SECONDS)
        await deck.keeper.ping()
        shown = asyncio.Event()
        deck.part(Output).arrive(session, shown.set)
        await holds_within(_AFTER_KEY_SECONDS, shown.is_set)
        if not shown.is_set():
            raise CannotSleep(session, "it is printing")
        yield
    finally:
        if program in (session.program, session.leaving):
            _signal_group(program.pid, signal.SIGCONT)


def _signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader, number)
