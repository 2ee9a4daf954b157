"""Tell apart the sessions that have one label, and store each agent's for when it is closed."""

from itertools import count

from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed


class Labels:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._topics: dict[str, str] = {}
        deck.events.listen(Changed, self._look)

    def _look(self, _changed: Changed) -> None:
        """A session keeps its number for as long as it keeps its topic."""
        sessions = self._deck.sessions
        before, self._topics = self._topics, {one.id: one.topic for one in sessions.open.values()}
        if self._topics == before:
            return
        topics = self._topics
        kept = {id for id in topics if topics[id] == before.get(id)}
        taken = {(topics[id], sessions.open[id].twin) for id in kept}
        for session in (one for one in sessions if one.id not in kept):
            topic = topics[session.id]
            session.twin = next(number for number in count(1) if (topic, number) not in taken)
            taken.add((topic, session.twin))
            if session.is_agent and not session.record.worker and topic != session.name:
                sessions.update(session.record, topic=topic)
