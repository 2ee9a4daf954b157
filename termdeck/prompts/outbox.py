"""Keep a composer's text while it is on its way, so that it is never lost or sent twice."""

import re
import secrets
from typing import Any

from termdeck.deck.deck import Deck
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.notes import Notes

Drops = dict[str, list[str]]
"""The files that were pasted into a text, by the words that the paste left in it.

It is kept apart from the text, so that no text can ask for a file of this machine by itself.
"""


def drop_pattern(*pasted: str) -> re.Pattern[str]:
    """It finds those words, but not as a part of a longer path."""
    words = "|".join(map(re.escape, sorted(pasted, key=len, reverse=True)))
    return re.compile(rf"(?<![/~])(?:{words})(?![\w/-]|\.\w)")


def drops_in(text: str, drops: Drops) -> Drops:
    return {words: files for words, files in drops.items() if drop_pattern(words).search(text)}


class Outbox:
    def __init__(self, deck: Deck) -> None:
        self._drafts = deck.part(ComposerDrafts)
        self.drops: Notes[Drops] = Notes(deck, "dropped")
        """Of each session's draft."""
        self._sent: Notes[dict[str, dict[str, Any]]] = Notes(deck, "outbox")
        """By its `once` key, each text that is not known to have arrived."""
        self._under_way: set[str] = set()

    def recover(self, session_id: str) -> None:
        """Give the draft back what the last server was sending, and forget what it has lost."""
        for key, one in (self._sent.get(session_id) or {}).items():
            if not (one["returned"] or key in self._under_way):
                self.give_back(session_id, key, may_have_arrived=True)
            elif one["returned"] and one["text"] not in self._drafts.composer(session_id):
                self.settle(session_id, key)
        self.keep_drops(session_id, self._drafts.composer(session_id), {})

    def keep_drops(self, session_id: str, text: str, new: Drops) -> Drops:
        drops = drops_in(text, (self.drops.get(session_id) or {}) | new)
        self.drops.set(session_id, drops)
        return drops

    def begin(self, session_id: str, text: str, drops: Drops) -> str:
        """Returns its key. A text that may have arrived already has the same one again."""
        sent = self._sent.get(session_id) or {}
        again = (key for key, one in sent.items() if one["returned"] and one["text"] == text)
        key = next(again, secrets.token_hex(8))
        self._under_way.add(key)
        self._sent.set(session_id, sent | {key: {"text": text, "drops": drops, "returned": False}})
        return key

    def settle(self, session_id: str, key: str) -> None:
        self._under_way.discard(key)
        sent = self._sent.get(session_id) or {}
        self._sent.set(session_id, {other: one for other, one in sent.items() if other != key})

    def give_back(self, session_id: str, key: str, may_have_arrived: bool) -> None:
        sent = self._sent.get(session_id) or {}
        if one := sent.get(key):
            self._drafts.rescue(session_id, one["text"])
            self.keep_drops(session_id, self._drafts.composer(session_id), one["drops"])
        self.settle(session_id, key)
        if one and may_have_arrived:
            self._sent.set(session_id, sent | {key: one | {"returned": True}})
