"""Which of a diff's files are marked as seen, as they are now."""

import asyncio
import hashlib
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.prompts.reviews import Reviews
from termdeck.ui.client import Client
from termdeck.ui.views.diff_file import DiffFile
from termdeck.ui.views.review.actions import writable_reviews
from termdeck.workspace.pacing import paced

_PLACES = re.compile(r"^@@ .*\n", re.MULTILINE)


def change_hash(patch: str, stamp: object) -> str:
    """The same for the same change, wherever its hunks have moved and whichever diff shows it."""
    _, mark, hunks = patch.partition("\n@@ ")
    text = _PLACES.sub("", f"@@ {hunks}") if mark else patch
    if not (mark or "\nindex " in patch):  # Nothing in it tells one content from another.
        text += str(stamp)
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


class SeenFiles:
    """A mark belongs to a change. Only the patches of files that have a mark are read to tell."""

    def __init__(self, client: Client, root: Path) -> None:
        self._client, self._root = client, root
        self._marks = client.deck.part(Reviews).seen_changes
        self._hashes: dict[tuple[str, object], str] = {}
        self.keys: set[str] = set()
        """Of the files that are seen."""
        self._lock = asyncio.Lock()
        """Without it, a slow check would end last and bring back an earlier state."""

    async def check(self, files: Sequence[DiffFile]) -> None:
        def read() -> list[DiffFile]:
            marked = [file for file in paced(files) if self._marks(self._root, file.path)]
            for file in marked:
                if (file.key, file.stamp) not in self._hashes:
                    with suppress(TermdeckError):  # It has gone since it was listed.
                        self._hashes[file.key, file.stamp] = change_hash(file.patch(), file.stamp)
            return marked

        async with self._lock:
            self.keys = {
                file.key
                for file in await asyncio.to_thread(read)
                if self._hashes.get((file.key, file.stamp)) in self._marks(self._root, file.path)
            }

    async def toggle(self, file: DiffFile, shown: str) -> bool:
        """The mark is for the patch that was `shown`. Returns whether the file is seen now."""
        reviews, seen = writable_reviews(self._client), file.key not in self.keys
        async with self._lock:
            change = await asyncio.to_thread(change_hash, shown, file.stamp)
            self._hashes[file.key, file.stamp] = change
            reviews.mark_seen(self._root, file.path, change, seen)
            self.keys = self.keys | {file.key} if seen else self.keys - {file.key}
        return seen
