"""What the APIs have in common."""

import json
import re
import time
from collections.abc import Callable, Mapping, Sequence

from termdeck.agents.logs.fields import Json, count, mapping, parse_object, string
from termdeck.core.dataclass import dataclass
from termdeck.ralph.messages import Message, ModelCall, ModelReply
from termdeck.ralph.tools.specs import ToolSpec

SILENCE_SECONDS = 600.0
NO_KEY = "none"
"""Keeps an SDK from looking for credentials elsewhere."""
_OVERFLOW = re.compile(r"(?i)context[ _](length|window|size|limit)|prompt is too long")
_TELLING_CODES = ("insufficient_quota", "context_length_exceeded", "invalid_encrypted_content")


@dataclass(frozen=True)
class ModelQuery:
    system: str
    history: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    on_text: Callable[[str], None] = lambda _: None
    on_reasoning: Callable[[str], None] = lambda _: None
    on_call: Callable[[], None] = lambda: None
    """Called when a tool call begins to arrive. One that writes a file can take a minute."""


Api = Callable[[ModelQuery], ModelReply]


class ApiFailure(Exception):
    """`status` is 0 when the connection failed, or broke off."""

    def __init__(self, status: int, message: str, retry_after: str = "") -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after

    @property
    def may_pass(self) -> bool:
        """An account with no credit is also a 429, which no retry mends."""
        limited = self.status == 429 and "insufficient_quota" not in str(self)
        return limited or self.status in (0, 408) or self.status >= 500

    @property
    def is_overflow(self) -> bool:
        return self.status in (400, 413, 422) and bool(_OVERFLOW.search(str(self)))


def refusal(status: int, body: object, headers: Mapping[str, str]) -> ApiFailure:
    error = mapping(body).get("error", body)
    message = string(mapping(error).get("message")) or str(error or "no reason given")
    fields = mapping(error)
    codes = [one for one in _TELLING_CODES if one in (fields.get("code"), fields.get("type"))]
    message = f"{codes[0]}: {message}" if codes else message
    until_reset = max(0, round(count(fields.get("resets_at")) - time.time()))
    wait = headers.get("retry-after") or count(fields.get("resets_in_seconds")) or until_reset
    # An error inside a stream comes under the stream's own status.
    return ApiFailure(status if status >= 400 else 0, message, str(wait or ""))


def sendable_arguments(call: ModelCall) -> Json:
    """A call's arguments for the history; empty if malformed, or the API would refuse it all."""
    arguments = parse_object(call.arguments)
    text = json.dumps(arguments, ensure_ascii=False).encode(errors="replace").decode()
    return mapping(json.loads(text, parse_constant=lambda _: None))
