"""The driver of each run that this server has touched."""

from termdeck.core.run import Run
from termdeck.deck.deck import Deck
from termdeck.deck.session import TakenOver
from termdeck.plans.driver.driver import Driver
from termdeck.plans.runs import Runs


class Drivers:
    def __init__(self, deck: Deck) -> None:
        self._deck, self._runs = deck, deck.part(Runs)
        self._drivers: dict[str, Driver] = {}
        deck.events.listen(TakenOver, self._taken_over)
        deck.cleanup.push_async_callback(self._let_go)

    def of(self, run: Run) -> Driver:
        if run.id not in self._drivers:
            self._drivers[run.id] = Driver(self._deck, run, self._runs.plan(run))
        return self._drivers[run.id]

    def forget(self, run: Run) -> None:
        self._drivers.pop(run.id, None)

    def _taken_over(self, event: TakenOver) -> None:
        for driver in self._drivers.values():
            if event.session.id in driver.run.lanes and not driver.at_rest:
                driver.run.taken_over.append(event.session.id)
                self._deck.events.spawn(driver.journal.save())

    async def _let_go(self) -> None:
        for driver in list(self._drivers.values()):
            await driver.let_go()
