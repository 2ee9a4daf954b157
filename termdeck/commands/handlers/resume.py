from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError
from termdeck.deck import resume as resuming


async def resume(context: Context, session: str) -> str:
    record = context.deck.sessions.record(session)
    await resuming.resume(context.deck, record, context.env, context.viewpoint)
    if record.failure:
        raise TermdeckError(record.failure)
    return record.id
