"""Run a session's program again."""

from collections.abc import Mapping

from termdeck.agents.launch import Launch
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.ending import kill
from termdeck.deck.launcher import start_program
from termdeck.deck.placement import Placement, place, size_for_pane
from termdeck.deck.replay import open_session, replay
from termdeck.deck.session import Session
from termdeck.deck.tabs import Viewpoint


async def resume(
    deck: Deck, record: SessionRecord, env: Mapping[str, str], viewpoint: Viewpoint
) -> Session:
    """Reopen a closed session, or restart an open one in place."""
    session = deck.sessions.open.get(record.id)
    if session is None:
        record.name, record.closed = deck.sessions.free_name(record.name), False
        session = open_session(deck, record)
        place(deck, session, viewpoint, Placement())
        await replay(deck, session)
        size_for_pane(deck, session, viewpoint)
    await kill(deck, [session])
    launch = Launch(record.command, record.model, record.permission, resume=record.conversation)
    await start_program(deck, session, launch, {**env, **record.env}, note="restarted")
    return session
