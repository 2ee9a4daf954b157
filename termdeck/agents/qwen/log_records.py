"""The records of a Qwen Code log, as version 0.24 writes them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from termdeck.agents.error_text import readable_error
from termdeck.agents.logs import jsonl
from termdeck.agents.logs.fields import (
    Json,
    count,
    iso_time,
    mapping,
    mappings,
    parse_object,
    string,
)
from termdeck.agents.logs.tools import patch_diff, tool_call
from termdeck.core.conversation import Entry, EntryKind, ToolCall, ToolStatus, Usage
from termdeck.core.text import one_line

_ROOT = "root"
_ID_LENGTH = 13
_USERS_OWN = (None, "mid_turn_user_message")
_REFERENCED_FILES = "\n--- Content from referenced files ---"
_ADDED_CONTEXT = re.compile(
    r"<(system-reminder|qwen:user-prompt-submit-context)>.*?</\1>", re.DOTALL
)
_ENDED_TASK = re.compile(r"<task-id>([\w-]+)</task-id>")
_TASK_ID = re.compile(r"^task_id: ([\w-]+)", re.MULTILINE)
_USER_DENIED = "User did not allow tool call"
_COMPRESSED = 1
"""Its other values of `compressionStatus` are failures."""


def unwrapped(name: str, arguments: Json) -> tuple[str, Json]:
    """A tool that it lists only on demand, such as an MCP server's, is called through another."""
    if name == "tool_call" and (inner := string(arguments.get("name"))):
        return inner, mapping(arguments.get("arguments"))
    return name, arguments


class QwenParser(jsonl.RecordParser):
    opening = '{"uuid"'

    def __init__(self, cursor: jsonl.LogCursor, is_subagent: bool) -> None:
        super().__init__(cursor)
        self._is_subagent = is_subagent

    def entries(self, record: Json) -> Iterator[Entry]:
        cursor = self.cursor
        cursor.active_at = iso_time(record.get("timestamp")) or cursor.active_at
        self.note_details(
            folder=cursor.details.folder or record.get("cwd"),
            parent=mapping(record.get("forkedFrom")).get("sessionId"),
        )
        parts = mappings(mapping(record.get("message")).get("parts"))
        match record.get("type"):
            case "user":
                yield from self._user(record, parts)
            case "assistant":
                yield from self._assistant(record, parts)
            case "tool_result":
                responses = (mapping(part.get("functionResponse")) for part in parts)
                yield from (self._result(record, one) for one in responses if one)
            case "system":
                yield from self._system(record, mapping(record.get("systemPayload")))

    def _entry(self, record: Json, kind: EntryKind, text: str = "") -> Entry:
        return Entry(_key(record), kind, text, self.cursor.active_at)

    def _user(self, record: Json, parts: list[Json]) -> Iterator[Entry]:
        cursor, text = self.cursor, _typed(parts)
        shown = string(mapping(record.get("systemPayload")).get("displayText"))
        cursor.busy = True
        if record.get("subtype") not in _USERS_OWN or record.get("provenance") == "system":
            for task in cursor.spawned.keys() & _ENDED_TASK.findall(text):
                cursor.reported[task] = False, cursor.active_at
            yield self._entry(record, EntryKind.NOTICE, shown or one_line(text, 2000))
        else:
            if not record.get("subtype"):
                yield from self.abandon_calls()
            yield self.prompt(self._entry(record, EntryKind.USER, shown or text), [_parent(record)])

    def _assistant(self, record: Json, parts: list[Json]) -> Iterator[Entry]:
        cursor, counts = self.cursor, mapping(record.get("usageMetadata"))
        self.note_details(model=record.get("model"))
        self.note_context(
            count(counts.get("totalTokenCount")), count(record.get("contextWindowSize"))
        )
        # A subagent logs a response's text and its calls as separate records.
        cursor.busy = not parts or any("functionCall" in part for part in parts)
        for index, part in enumerate(parts):
            key, time = f"{_key(record)}:{index}", cursor.active_at
            if asked := mapping(part.get("functionCall")):
                key = string(asked.get("id")) or key
                call = tool_call(*unwrapped(string(asked.get("name")), mapping(asked.get("args"))))
                cursor.calls[key] = Entry(key, EntryKind.TOOL, time=time, tool=call)
                yield cursor.calls[key]
            else:
                kind = EntryKind.THINKING if part.get("thought") else EntryKind.ASSISTANT
                yield Entry(key, kind, string(part.get("text")), time)

    def _result(self, record: Json, response: Json) -> Entry:
        cursor, outcome = self.cursor, mapping(record.get("toolCallResult"))
        key = string(response.get("id")) or string(outcome.get("callId"))
        entry = cursor.calls.pop(key, None) or Entry(
            f"result:{key}", EntryKind.TOOL, time=cursor.active_at
        )
        call = entry.tool or ToolCall(string(response.get("name")) or "Tool")
        given, display = mapping(response.get("response")), mapping(outcome.get("resultDisplay"))
        error = string(given.get("error"))
        result = error or string(display.get("output", given.get("output")))
        status = _status(outcome, error, display)
        if _USER_DENIED in error:
            cursor.denied_at = cursor.active_at
        # It goes on only if some call of the response was not cancelled.
        goes_on = outcome.get("status") != "cancelled" or cursor.memory.get("went_on")
        cursor.memory["went_on"] = bool(goes_on and cursor.calls)
        cursor.interrupted = not (goes_on or cursor.calls)
        if call.name == "agent":
            result = self._note_subagent(entry.key, call, result)
        diff = patch_diff(call.subject, string(display.get("fileDiff"))) or call.diff
        return replace(entry, tool=replace(call, result=result, status=status, diff=diff))

    def _note_subagent(self, key: str, call: ToolCall, result: str) -> str:
        """Returns the result to show. That of one in the background is a page of instructions."""
        cursor = self.cursor
        started = _TASK_ID.search(result) if result.startswith("Background agent") else None
        if started:
            cursor.spawned.setdefault(started[1], key)
            cursor.reported[started[1]] = True, cursor.active_at
            return "Started in the background"
        # One that was interrupted, or failed, logs no end of its own.
        kind = string(parse_object(call.input).get("subagent_type")) or "general-purpose"
        cursor.spawned.setdefault(f"{kind}-{key}", key)
        for subagent in (id for id, by in cursor.spawned.items() if by == key):
            cursor.reported[subagent] = False, cursor.active_at
        return result

    def _system(self, record: Json, payload: Json) -> Iterator[Entry]:
        cursor = self.cursor
        match record.get("subtype"):
            case "ui_telemetry":
                yield from self._event(record, mapping(payload.get("uiEvent")))
            case "chat_compression":
                info = mapping(payload.get("info"))
                if info.get("compressionStatus") == _COMPRESSED:
                    yield self.compaction(_key(record), cursor.active_at)
                    self.note_context(count(info.get("newTokenCount")))
            case "rewind":
                undone = (key for key, at in cursor.prompts.items() if _parent(record) in at)
                if first := next(undone, None):
                    yield from self.rewind(first, cursor.active_at)
            case "custom_title":
                self.note_details(title=payload.get("customTitle"))
            case "slash_command" if payload.get("phase") == "invocation":
                if not payload.get("sentToModel"):
                    yield self._entry(record, EntryKind.NOTICE, string(payload.get("rawCommand")))

    def _event(self, record: Json, event: Json) -> Iterator[Entry]:
        """The main log has an event for every request: also a subagent's, and a compaction's."""
        subagent = string(event.get("subagent_id"))
        for call in (key for key in self.cursor.calls if subagent.endswith(f"-{key}")):
            self.cursor.spawned.setdefault(subagent, call)
        match event.get("event.name"):
            # A fork copies its parent's records, and the parent has paid for those.
            case "qwen-code.api_response" if not (self._is_subagent or record.get("forkedFrom")):
                self.add_usage(_usage(event), string(event.get("model")))
            case "qwen-code.api_error" if "#" in string(event.get("prompt_id")):
                message = readable_error(string(event.get("error_message")))
                if "abort" in string(event.get("error_type")).lower():
                    yield from self.interruption(_key(record), self.cursor.active_at)
                else:
                    yield self._entry(record, EntryKind.ERROR, f"API Error: {message}")


def _key(record: Json) -> str:
    return string(record.get("uuid")) or jsonl.digest(record)


def _parent(record: Json) -> str:
    return string(record.get("parentUuid"))[:_ID_LENGTH] or _ROOT


def _typed(parts: list[Json]) -> str:
    """The user's words, without the files that they name and the context that hooks add."""
    texts = []
    for part in parts:
        text = "[image]" if "inlineData" in part else string(part.get("text"))
        if text == _REFERENCED_FILES:
            break
        texts.append(_ADDED_CONTEXT.sub("", text).strip("\n"))
    return "\n".join(filter(None, texts))


def _status(outcome: Json, error: str, display: Json) -> ToolStatus:
    if _USER_DENIED in error or outcome.get("errorType") == "execution_denied":
        return ToolStatus.DENIED
    if outcome.get("status") == "cancelled":
        return ToolStatus.INTERRUPTED
    return ToolStatus.FAILED if error or display.get("exitCode") else ToolStatus.OK


def _usage(event: Json) -> Usage:
    """Providers differ in whether the output's count holds the thoughts, but the total does."""
    prompt, output, cached, total = (
        count(event.get(f"{name}_token_count"))
        for name in ("input", "output", "cached_content", "total")
    )
    return Usage(max(0, prompt - cached), max(output, total - prompt), cached)
