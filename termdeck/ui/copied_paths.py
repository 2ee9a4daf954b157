"""Remember the paths that termdeck has put on the clipboard.

A paste of a file's path looks just like a drop of the file. But a program, on any machine, can put
a path on the clipboard, and pasting that must not send the file anywhere.
"""

import hashlib
import re
import string

from termdeck.deck.deck import Deck
from termdeck.store.documents import load_document, save_document

_DOCUMENT = "copied paths"
_KEPT = 200
_PATH = re.compile(r"[^A-Za-z0-9/]*(/|file:)")
_IGNORED = bytes(set(range(256)) - set((string.ascii_letters + string.digits).encode()))


class CopiedPaths:
    def __init__(self, deck: Deck) -> None:
        self._store = deck.store
        self._marks: list[str] = []
        self._loaded = deck.events.spawn(self._load())

    def note(self, text: str) -> None:
        if _PATH.match(text):
            mark = _mark(text)
            self._marks = [*(one for one in self._marks if one != mark), mark][-_KEPT:]
            self._store.later(save_document, _DOCUMENT, self._marks)

    async def holds(self, text: str) -> bool:
        await self._loaded
        return _mark(text) in self._marks

    async def _load(self) -> None:
        stored = await self._store.run(load_document, _DOCUMENT)
        self._marks = [*(stored or ()), *self._marks]


def _mark(text: str) -> str:
    """Only letters and digits count, since a terminal may trim, quote or filter what it pastes."""
    return hashlib.sha256(text.encode(errors="ignore").translate(None, _IGNORED)).hexdigest()[:8]
