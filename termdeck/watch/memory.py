"""What a watch leaves in the store for the next server."""

from dataclasses import dataclass

from termdeck.deck.session import Session

REQUEST_ORIGIN = "request"
MARKER_ORIGIN = "marker"
"""A pending signal's origin is one of these, then its program's key, joined by colons."""


@dataclass
class Memory:
    """What the next server needs, to go on without repeating anything."""

    in_turn: bool = False
    turn_began_at: float = 0
    turn_ended_at: float = 0
    """That of the turn before, while one is open."""
    last_word: str = ""
    """What the agent has reported of the open turn: `working`, and then how it ended."""
    interrupt_key_at: float = 0
    """When a key that can interrupt was last pressed in the open turn."""
    interrupted: bool = False
    unseen: bool = False
    failed: bool = False
    stalled: bool = False
    retrying: bool = False
    """Its retries have been signalled, and have not ended."""
    scanned: int = 0
    """How much of the output log has been searched for markers."""
    identified: int = 0
    """The last process whose conversation was found."""
    replied: str = ""
    """The last turn in whose reply a marker was found."""


def memory_document(session: Session) -> str:
    return f"watch/{session.id}"
