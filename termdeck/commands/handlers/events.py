import asyncio
import json
import time
from typing import Any

from termdeck.commands.context import Context
from termdeck.commands.handlers.sessions import ls
from termdeck.turns.event_log import EventLog, Logged


async def events(context: Context, follow: bool, since: float | None) -> list[dict[str, Any]]:
    """With `follow` it never returns, and each item is a line of JSON."""
    deck = context.deck
    sessions = await ls(context, all=False) if follow else []
    recent = [one for one in deck.part(EventLog).recent if one["time"] > (since or 0)]
    if follow:
        now = {"type": "sessions", "time": time.time(), "sessions": sessions}
        for event in [now] if since is None else [*recent, now]:
            context.progress(json.dumps(event))
        with deck.events.listening(
            Logged, lambda logged: context.progress(json.dumps(logged.event))
        ):
            await asyncio.Event().wait()
    return recent
