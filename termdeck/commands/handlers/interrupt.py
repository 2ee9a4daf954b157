import asyncio
import time

from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.core.text import listed
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.terminal.keyboard import key_named

_BETWEEN_KEYS_SECONDS = 0.3
"""Two escapes in one read would be taken for Alt and Esc."""
_DEAF_START_SECONDS = 3.0
"""An agent may look busy with a prompt before it has begun the turn, and then ignores the keys."""
_STOPPING_SECONDS = 2.0
"""Long enough to see it stop, and for the next key not to count as a double one."""


async def interrupt(context: Context, session: str, also: list[str]) -> str:
    deck = context.deck
    found = list(dict.fromkeys(map(deck.sessions.find, [session, *also])))
    left = {one: why for one in found if (why := _why_not(one))}
    working = [one for one in found if one not in left]
    await asyncio.gather(*(_stop_turn(deck, one) for one in working))
    called = {one: one.label if context.client else one.name for one in found}
    reasons = listed([f"{called[one]} {why}" for one, why in left.items()], joint="; ")
    if not working:
        raise TermdeckError(f"nothing was interrupted: {reasons}")
    done = f"interrupted {listed([called[one] for one in working])}"
    return f"{done}; {reasons}" if left else done


def _why_not(session: Session) -> str:
    """At any other time the same keys would deny a request, clear a draft or quit the agent."""
    if session.guarded:
        return "is driven by a plan"
    if not session.is_agent:
        return "runs no agent"
    if session.state is State.BLOCKED:
        return "waits for an answer"
    return "" if session.state is State.WORKING else "is not working"


async def _stop_turn(deck: Deck, session: Session) -> None:
    began = session.state_since
    await _press_keys(deck, session)
    if time.time() - began < _DEAF_START_SECONDS:
        deck.events.spawn(_press_again_unless_stopped(deck, session, began))


async def _press_again_unless_stopped(deck: Deck, session: Session, began: float) -> None:
    await asyncio.sleep(_STOPPING_SECONDS)
    if session.state_since == began:
        await _press_keys(deck, session)


async def _press_keys(deck: Deck, session: Session) -> None:
    while (wait := session.last_input + session.profile.quit_seconds - time.monotonic()) > 0:
        await asyncio.sleep(wait)
    for place, name in enumerate(session.profile.interrupt_keys):
        if place:
            await asyncio.sleep(_BETWEEN_KEYS_SECONDS)
        if not _why_not(session):
            deck.sessions.deliver(session, [key_named(name)])
