"""Decide when a history is too long, and which part of it to summarise."""

from collections.abc import Iterator, Sequence

from termdeck.config.sections.ralph import Compaction
from termdeck.ralph.messages import Message, ModelReply, ToolResult, shortened

_SHORTEST_PIECE = 400
_CHARACTERS_PER_TOKEN = 3


def threshold(settings: Compaction, window: int) -> int:
    return int(min(window, settings.max_context_tokens or window) * settings.threshold_pct / 100)


def summarisable(history: Sequence[Message], keep_turns: int) -> int:
    """How many messages precede the turns to keep. Here a turn is one reply, with its results."""
    replies = [place for place, message in enumerate(history) if isinstance(message, ModelReply)]
    if len(replies) <= keep_turns:
        return 0
    end = replies[-keep_turns - 1] + 1
    while end < len(history) and isinstance(history[end], ToolResult):
        end += 1
    return end


def as_text(messages: Sequence[Message], tokens: int) -> str:
    """The messages as text for the summariser, within `tokens`. The longest are cut first."""
    pieces, room = list(_pieces(messages)), tokens * _CHARACTERS_PER_TOKEN
    limit = max(map(len, pieces))
    while limit > _SHORTEST_PIECE and sum(min(limit, len(piece)) for piece in pieces) > room:
        limit = limit * 3 // 4
    return "\n\n".join(shortened(piece, limit) for piece in pieces)


def _pieces(messages: Sequence[Message]) -> Iterator[str]:
    for message in messages:
        if isinstance(message, ModelReply):
            if message.text:
                yield f"Agent: {message.text}"
            yield from (f"Call: {call.name} {call.arguments}" for call in message.calls)
        elif isinstance(message, ToolResult):
            yield f"Result ({message.status}): {message.text}"
        elif message.kind in ("prompt", "note"):
            yield f"{'User' if message.kind == 'prompt' else 'Note'}: {message.text}"
