from termdeck.commands.context import Context
from termdeck.commands.handlers.sessions import SIZE_LIMIT
from termdeck.core.errors import UsageError


async def set_size(context: Context, session: str, cols: int, rows: int) -> None:
    if not (1 <= cols <= SIZE_LIMIT and 1 <= rows <= SIZE_LIMIT):
        raise UsageError(f"`cols` and `rows` each take a number from 1 to {SIZE_LIMIT}")
    found = context.deck.sessions.running(session)
    await found.restored.wait()
    context.deck.sessions.resize(found, cols, rows)
