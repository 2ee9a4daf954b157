"""The rows of OpenCode's tables `message` and `part`, as version 1.19 writes them."""

from collections.abc import Iterator
from dataclasses import replace

from termdeck.agents.error_text import readable_error
from termdeck.agents.logs.fields import Json, count, mapping, number, string
from termdeck.agents.logs.tools import tool_call
from termdeck.core.conversation import Entry, EntryKind, ToolCall, ToolStatus, Usage

# A rejection that comes with feedback is worded otherwise, and the turn goes on after it.
_ENDS_THE_TURN = (
    "The user rejected permission to use this specific tool call.",
    "The user dismissed this question",
)


def cuts_turn_short(message: Json, parts: list[Json]) -> bool:
    errors = (mapping(part.get("state")).get("error") for part in parts)
    return _was_aborted(message) or any(error in _ENDS_THE_TURN for error in errors)


def ends_turn(message: Json, parts: list[Json]) -> bool:
    is_final = message.get("finish") not in (None, "tool-calls", "unknown")
    return is_final or bool(message.get("error")) or cuts_turn_short(message, parts)


def ended_at(part: Json) -> float:
    """0 unless it is a call that has ended."""
    return number(mapping(mapping(part.get("state")).get("time")).get("end")) / 1000


def denied_at(part: Json) -> float:
    """0 unless it is a call that the user rejected."""
    error = string(mapping(part.get("state")).get("error"))
    return ended_at(part) if error.startswith("The user rejected") else 0


def subagent_of(part: Json) -> str:
    """The session that a call of the tool `task` works in."""
    return string(mapping(mapping(part.get("state")).get("metadata")).get("sessionId"))


def _was_aborted(message: Json) -> bool:
    return mapping(message.get("error")).get("name") == "MessageAbortedError"


def part_entries(key: str, time: float, part: Json, message: Json) -> Iterator[Entry]:
    if part.get("synthetic") or part.get("ignored") or message.get("summary") is True:
        return
    text = string(part.get("text"))
    match part.get("type"):
        case "text" if text.strip():
            kind = EntryKind.USER if message.get("role") == "user" else EntryKind.ASSISTANT
            yield Entry(key, kind, text, time)
        case "reasoning" if text.strip():
            yield Entry(key, EntryKind.THINKING, text, time)
        case "tool":
            yield Entry(key, EntryKind.TOOL, time=time, tool=_call(part))
        case "file":
            yield Entry(key, EntryKind.NOTICE, f"Attached {string(part.get('filename'))}", time)
        case "compaction":
            yield Entry(key, EntryKind.NOTICE, "Conversation compacted", time)


def _call(part: Json) -> ToolCall:
    state = mapping(part.get("state"))
    metadata, error = mapping(state.get("metadata")), string(state.get("error"))
    if state.get("status") == "completed":
        status = ToolStatus.FAILED if metadata.get("exit") else ToolStatus.OK
    elif state.get("status") != "error":
        status = ToolStatus.PENDING
    elif error.startswith(("The user rejected", "The user has specified a rule")):
        status = ToolStatus.DENIED
    else:
        status = ToolStatus.INTERRUPTED if error == "Tool execution aborted" else ToolStatus.FAILED
    call = tool_call(string(part.get("tool")), mapping(state.get("input")))
    return replace(
        call,
        subject=call.subject or string(state.get("title")),
        result=string(state.get("output")) or error,
        diff=string(metadata.get("diff")) or call.diff,
        status=status,
    )


def failure_entries(key: str, time: float, message: Json) -> Iterator[Entry]:
    error = mapping(message.get("error"))
    if _was_aborted(message):
        yield Entry(key, EntryKind.NOTICE, "Interrupted", time)
    elif error:
        reason = string(mapping(error.get("data")).get("message")) or string(error.get("name"))
        yield Entry(key, EntryKind.ERROR, readable_error(reason), time)


def usage_in(part: Json) -> Usage:
    """A message counts its tokens in the same fields as the part that ends a step."""
    tokens = mapping(part.get("tokens"))
    cache = mapping(tokens.get("cache"))
    return Usage(
        count(tokens.get("input")),
        count(tokens.get("output")) + count(tokens.get("reasoning")),
        count(cache.get("read")),
        count(cache.get("write")),
        number(part.get("cost")) or None,
    )
