import asyncio

from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError
from termdeck.deck import resume as resuming
from termdeck.deck.session import Session


async def resume(context: Context, session: str, fresh: bool) -> str:
    deck = context.deck
    record = deck.sessions.record(session)
    return _started(await resuming.resume(deck, record, context.env, context.viewpoint, fresh))


async def fork(context: Context, session: str, name: str | None) -> str:
    deck = context.deck
    record, focus = deck.sessions.record(session), context.pane not in deck.sessions.open
    forking = resuming.fork(deck, record, context.env, context.viewpoint, name, focus)
    return _started(await asyncio.shield(forking))


def _started(session: Session) -> str:
    if session.record.failure:
        raise TermdeckError(session.record.failure)
    return session.id
