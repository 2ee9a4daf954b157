import asyncio

from termdeck.commands.context import Context
from termdeck.sleep.falling import put_to_sleep


async def sleep(context: Context, session: str) -> None:
    found = context.deck.sessions.find(session)
    # Shielded: a caller that hangs up must not leave it half asleep.
    await asyncio.shield(put_to_sleep(context.deck, found))
