"""The image that each session runs in."""

from termdeck.deck.deck import Deck
from termdeck.deck.notes import Notes

IMAGE_NOTE = "image"


class Images(Notes[str]):
    def __init__(self, deck: Deck) -> None:
        super().__init__(deck, IMAGE_NOTE)
        self._sessions = deck.sessions
        self.with_key: Notes[bool] = Notes(deck, "image-with-key")

    def inherit(self, session_id: str, conversation: str) -> None:
        """A copy of a conversation that was held in a container is held in one too."""
        for record in self._sessions.records.values():
            if record.conversation == conversation:
                self.copy(record.id, session_id)

    def copy(self, source_id: str, session_id: str) -> None:
        """A session that has an image keeps it."""
        if (image := self.get(source_id)) and not self.get(session_id):
            self.set(session_id, image)
            self.with_key.set(session_id, self.with_key.get(source_id))
