from termdeck.deck.deck import Deck
from termdeck.plans.runs import RunChanged
from termdeck.turns.event_log import EventLog


def start(deck: Deck) -> None:
    log = deck.part(EventLog)

    def changed(event: RunChanged) -> None:
        run = event.run
        progress = {"done": run.done, "total": len(run.steps)}
        log.add("run", run=run.id, status=run.status, message=event.news, **progress)

    deck.events.listen(RunChanged, changed)
