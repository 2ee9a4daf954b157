"""The API starts one session at a time, so that requests in a burst cannot pass its limit."""

import asyncio

from termdeck.deck.deck import Deck


class SessionStartLock(asyncio.Lock):
    def __init__(self, _deck: Deck) -> None:
        super().__init__()
