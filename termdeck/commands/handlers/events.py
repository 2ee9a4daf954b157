import asyncio
import json
import time
from typing import Any

from termdeck.commands.context import Context
from termdeck.commands.handlers.sessions import ls
from termdeck.turns.event_log import EventLog, Logged


async def events(context: Context, follow: bool) -> list[dict[str, Any]]:
    """With `follow` it never returns, and each item is a line of JSON."""
    deck = context.deck
    if follow:
        now = {"type": "sessions", "time": time.time(), "sessions": await ls(context, all=False)}
        context.progress(json.dumps(now))
        stop = deck.events.listen(Logged, lambda logged: context.progress(json.dumps(logged.event)))
        try:
            await asyncio.Event().wait()
        finally:
            stop()
    return list(deck.part(EventLog).recent)
