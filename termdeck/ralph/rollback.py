"""Take a conversation back to where a checkpoint found it. Nothing is erased from its log."""

from termdeck.core.checkpoint import Position
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.text import one_line
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.journal import ConversationJournal


def current_position(paths: Paths, position: Position) -> Position | None:
    """Where that conversation stands now; None when its log is gone or damaged."""
    conversation = _readable(paths, position)
    return conversation.position if conversation else None


def roll_back(paths: Paths, position: Position) -> str:
    """Returns a sentence for the user. A running ralph follows at its next turn."""
    conversation, name = _readable(paths, position), one_line(position.conversation[:8])
    place = int(position.place) if position.place.isdecimal() else -1
    if conversation is None or not 0 <= place <= len(conversation.journal.records):
        return f"The log of ralph's conversation {name} is gone or damaged, so it stays as it is."
    conversation.journal.append("rollback", to=place, text="Rolled back to a checkpoint")
    where = f"after turn {conversation.turns}" if conversation.turns else "at its start"
    return f"ralph's conversation {name} is back {where}."


def _readable(paths: Paths, position: Position) -> RalphConversation | None:
    if "/" in position.conversation:
        return None
    journal = ConversationJournal(paths, position.conversation)
    try:
        journal.refresh()
    except (TermdeckError, OSError):
        return None
    return RalphConversation(journal) if journal.records else None
