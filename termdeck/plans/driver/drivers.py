"""The driver of each run that this server has touched."""

from typing import TYPE_CHECKING

from termdeck.core.run import Run
from termdeck.deck import lifecycle
from termdeck.deck.deck import Deck
from termdeck.deck.recovery import Recovered
from termdeck.deck.session_events import Closed, TakenOver
from termdeck.plans.runs import Runs

if TYPE_CHECKING:
    from termdeck.plans.driver.driver import Driver

LANDING_PANE = "landing-"
"""How the name of a landing's pane begins."""


class Drivers:
    def __init__(self, deck: Deck) -> None:
        self._deck, self._runs = deck, deck.part(Runs)
        self._drivers: dict[str, Driver] = {}
        deck.events.listen(Recovered, self._take_up_unfinished)
        deck.events.listen(Recovered, self._close_landings)
        deck.events.listen(TakenOver, self._taken_over)
        deck.events.listen(Closed, self._pane_closed)
        deck.cleanup.push_async_callback(self._let_go)

    def of(self, run: Run) -> "Driver":
        from termdeck.plans.driver.driver import Driver

        if run.id not in self._drivers:
            self._drivers[run.id] = Driver(self._deck, run)
        return self._drivers[run.id]

    def forget(self, run: Run) -> None:
        if driver := self._drivers.pop(run.id, None):
            self._deck.events.spawn(driver.environment.release())

    def _take_up_unfinished(self, _: Recovered) -> None:
        for run in self._runs.unfinished:
            for session in filter(None, map(self._deck.sessions.open.get, run.lanes)):
                session.guarded = session.id not in run.taken_over
            from termdeck.plans.driver.lanes import caption_lanes

            caption_lanes(self._deck, run.steps)
            self.of(run).wake()

    def _close_landings(self, _: Recovered) -> None:
        """A landing ends with its server, but its pane and the check in it would stay."""
        for session in self._deck.sessions.open.values():
            if session.record.worker and session.name.startswith(LANDING_PANE):
                self._deck.events.spawn(lifecycle.close(self._deck, session))

    def _taken_over(self, event: TakenOver) -> None:
        for driver in self._drivers.values():
            if event.session.id in driver.run.lanes and not driver.at_rest:
                driver.run.taken_over.append(event.session.id)
                self._deck.events.spawn(driver.journal.save())

    def _pane_closed(self, event: Closed) -> None:
        if event.tab and (found := self._runs.of_session(event.session.id)):
            from termdeck.plans.driver.lanes import release_tab

            release_tab(self._deck, found[0], event.tab)

    async def _let_go(self) -> None:
        for driver in list(self._drivers.values()):
            await driver.let_go()
