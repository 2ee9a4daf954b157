"""What an agent tells of itself through its channel, beyond its log."""

import asyncio

from termdeck.agents.channel import channel_of
from termdeck.core.gauges import LiveReading
from termdeck.deck.deck import Deck


async def live_reading(
    deck: Deck, agent: str, session_id: str, conversation: str
) -> LiveReading | None:
    profile = deck.profiles.get(agent)
    if channel := channel_of(profile) if profile else None:
        folder = deck.paths.session_folder(session_id)
        return await asyncio.to_thread(channel.reading, folder, conversation)
    return None
