"""Know the runs, and take up those that the last server left under way."""

from termdeck.deck.deck import Deck
from termdeck.deck.recovery import Recovered
from termdeck.plans.runs import Runs


def start(deck: Deck) -> None:
    runs = deck.part(Runs)
    deck.events.listen(Recovered, lambda _: _take_up(deck, runs))


def _take_up(deck: Deck, runs: Runs) -> None:
    for run in runs.unfinished:
        from termdeck.plans.driver.drivers import Drivers

        for session in filter(None, map(deck.sessions.open.get, run.lanes)):
            session.guarded = session.id not in run.taken_over
        deck.part(Drivers).of(run).wake()
