"""Keep a conversation from being started twice: two agents on one log miss each other's turns."""

import asyncio
import time
from collections.abc import Mapping

from termdeck.agents.profile import Profile
from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck

_LAST_WRITE_SECONDS = 1.0
"""An agent may still write to its log as it ends."""


async def refuse_if_open(
    deck: Deck, profile: Profile, conversation: str, log_home: Mapping[str, str], session: str = ""
) -> None:
    """Raises if anything but the `session` itself has the conversation open."""
    from termdeck.agents.open_elsewhere import OwnUse, process_with

    copy = f", or `termdeck transcript fork {conversation}` opens a copy" if profile.fork else ""
    running = [one for one in deck.sessions if one.program]
    alive = (one for one in deck.sessions if one.is_alive and one.id != session)
    agents = {one.record.conversation or "": one for one in alive if one.is_agent}
    if other := agents.get(conversation):
        raise TermdeckError(
            f"this conversation is open in the session {other.name}; go there{copy}"
        )
    records = deck.sessions.records.values()
    ends = (one.ended_at or time.time() for one in records if one.conversation == conversation)
    pids = {one.program.pid for one in running if one.program}
    contained = {one.id for one in records if one.image}
    own = OwnUse(pids, agents, max(ends, default=0) + _LAST_WRITE_SECONDS, contained)
    found = await asyncio.to_thread(process_with, profile, conversation, log_home, own)
    if found is None:
        return
    if not found.is_daemon:
        where = "in another terminal" if found.terminal else "in another program"
        process = ", ".join(filter(None, (profile.name, f"pid {found.pid}", found.terminal)))
        raise TermdeckError(
            f"this conversation {'is' if found.exact else 'seems to be'} open {where} ({process}); "
            f"quit that and try again{copy}"
        )
    # An agent that is typed into a shell goes through that same daemon.
    record = deck.sessions.records.get(session)
    if not (record and record.typed_agent):
        raise TermdeckError(
            f"{profile.name}'s daemon (pid {found.pid}) has this conversation open, until a minute "
            f"after the last window on it is closed; try again then{copy}"
        )
