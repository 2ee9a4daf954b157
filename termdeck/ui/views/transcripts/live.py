"""Keep one transcript's index up to date while it is on screen."""

from termdeck.transcripts.sources import Source
from termdeck.turns.transcripts.library import Library


class LiveIndexing:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._source: Source | None = None

    def follow(self, source: Source | None) -> bool:
        """Follow this one instead, or none. Tells whether that is a change."""
        before, self._source = self._source, source
        if source != before:
            if source:
                self._library.follower.follow(source)
            if before:
                self._library.follower.unfollow(before)
        return source != before
