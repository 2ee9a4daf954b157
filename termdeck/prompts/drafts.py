"""What is half typed in each session's composer."""

import asyncio

from termdeck.core.erasure import Erasure
from termdeck.deck.deck import Deck
from termdeck.deck.session_events import StartFailed
from termdeck.prompts.notes import Notes

_SAVE_SECONDS = 0.2


class ComposerDrafts:
    def __init__(self, deck: Deck) -> None:
        self._saved: Notes[str] = Notes(deck, "composer")
        self._unsaved: dict[str, str] = {}
        deck.events.listen(StartFailed, lambda event: self.rescue(event.session.id, event.prompt))
        deck.events.listen(Erasure, self._erase)
        deck.cleanup.callback(self._save)

    def composer(self, session_id: str) -> str:
        return self._unsaved.get(session_id, self._saved.get(session_id) or "")

    def set_composer(self, session_id: str, text: str) -> None:
        if not self._unsaved:
            asyncio.get_running_loop().call_later(_SAVE_SECONDS, self._save)
        self._unsaved[session_id] = text
        if not text:
            self._save()  # It may just have been sent, and must not come back to be sent again.

    def rescue(self, session_id: str, text: str) -> None:
        """Keep text that has nowhere else to go, after whatever the composer holds."""
        held = self.composer(session_id)
        if text not in held:
            self.set_composer(session_id, f"{held}\n\n{text}" if held else text)

    def _erase(self, erasure: Erasure) -> None:
        if erasure.takes_drafts:
            self._unsaved.pop(erasure.session, None)

    def _save(self) -> None:
        while self._unsaved:
            self._saved.set(*self._unsaved.popitem())
