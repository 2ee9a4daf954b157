"""Know the runs, and take up those that the last server left under way."""

import asyncio

from termdeck.deck.deck import Deck
from termdeck.plans.runs import Runs


def start(deck: Deck) -> None:
    deck.events.spawn(_take_up(deck, deck.part(Runs)))


async def _take_up(deck: Deck, runs: Runs) -> None:
    await runs.loaded
    for run in runs.unfinished:
        from termdeck.plans.driver.drivers import Drivers

        while deck.keeper.pid is None:
            await asyncio.sleep(0.01)
        for session in filter(None, map(deck.sessions.open.get, run.lanes)):
            session.guarded = session.id not in run.taken_over
        deck.part(Drivers).of(run).wake()
