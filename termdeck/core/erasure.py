"""Which words have to go when a conversation is forgotten."""

import math

from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class Erasure:
    """What was said in one session between two times. What waits to be answered or sent stays.

    Emitted as an event, it erases the server's memory. `store/erasing.py` erases a database.
    """

    session: str
    since: float = 0
    until: float = math.inf

    def covers(self, session: str, moment: float) -> bool:
        """A `moment` of 0 is unknown, and counts as covered."""
        return session == self.session and (not moment or self.since <= moment <= self.until)

    @property
    def takes_drafts(self) -> bool:
        """A draft has no time, and belongs to the session's last conversation."""
        return self.until == math.inf
