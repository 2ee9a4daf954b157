"""A conversation as the model sees it, whichever API carries it."""

from collections.abc import Iterable
from dataclasses import field
from typing import Literal

from termdeck.agents.logs.fields import Json
from termdeck.core.conversation import ToolStatus, Usage
from termdeck.core.dataclass import dataclass

_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class ModelCall:
    id: str
    name: str
    arguments: str
    """The text that the model wrote, which may not be valid JSON."""


@dataclass(frozen=True)
class InputMessage:
    """What the model is told: the user's `prompt`, their `context` files, or ralph's own words."""

    kind: Literal["prompt", "context", "observation", "note"]
    text: str


@dataclass(frozen=True)
class ModelReply:
    text: str = ""
    calls: tuple[ModelCall, ...] = ()
    reasoning: str = ""
    signed: tuple[Json, ...] = ()
    """Anthropic's thinking blocks, or the Responses API's items. They go back as they came."""
    usage: Usage = field(default_factory=Usage)
    cut_off: bool = False
    """The reply stopped at the limit on output tokens."""


@dataclass(frozen=True)
class ToolResult:
    call: str
    text: str
    status: ToolStatus = ToolStatus.OK
    diff: str = ""
    withheld: bool = False
    """The call holds a secret, so its arguments must not be shown."""


Message = InputMessage | ModelReply | ToolResult


def estimated_tokens(messages: Iterable[Message]) -> int:
    size = 0
    for message in messages:
        parts = [message.text]
        if isinstance(message, ModelReply):
            parts += [message.reasoning, *(call.arguments for call in message.calls)]
        # Bytes, since other scripts take more tokens for each character.
        size += sum(len(part.encode(errors="replace")) for part in parts)
    return size // _CHARACTERS_PER_TOKEN


def shortened(text: str, limit: int) -> str:
    """The start and the end of a long text."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[{len(text) - limit} characters left out]\n{text[-limit // 2 :]}"
