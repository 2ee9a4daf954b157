"""Number the sessions that have the same topic, and store each agent's topic in its record."""

from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING

from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed

if TYPE_CHECKING:
    from termdeck.core.conversation import Conversation


def conversation_labels(deck: Deck, conversations: Iterable["Conversation"]) -> dict[str, str]:
    """By id. One that an open session holds has that session's label, and any other its title."""
    labels = {one.id: one.details.title or one_line(one.id) for one in conversations}
    for session in deck.sessions.open.values():
        held = session.record.conversation if session.is_agent else session.id
        # A name that was made up says less than a title does.
        if held and held in labels and (session.record.named or session.topic != session.name):
            labels[held] = session.label
    return labels


def conversation_label(deck: Deck, conversation: "Conversation") -> str:
    return conversation_labels(deck, [conversation])[conversation.id]


class Labels:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._held: dict[str, tuple[str, int]] = {}
        """By session: its topic and its number."""
        self._taken: set[tuple[str, int]] = set()
        deck.events.listen(Changed, self._look)

    def _look(self, changed: Changed) -> None:
        """A session keeps its number for as long as it keeps its topic."""
        sessions = self._deck.sessions
        shown, renamed = sessions.everywhere, []
        ids = changed.sessions
        for id in dict.fromkeys([*shown, *self._held]) if ids is None else ids:
            session, held = shown.get(id), self._held.get(id)
            if session and held and held[0] == session.placed_topic:
                continue
            if held:
                self._taken.remove(self._held.pop(id))
            if session:
                renamed.append(session)
        for session in renamed:
            topic = session.placed_topic
            session.twin = next(number for number in count(1) if (topic, number) not in self._taken)
            self._held[session.id] = topic, session.twin
            self._taken.add((topic, session.twin))
            if (
                session.is_agent
                and not (session.record.worker or session.machine)
                and topic not in (session.name, session.profile.name)
            ):
                sessions.update(session.record, topic=topic)
