"""The records of a Codex log, in three generations.

Version 0.177 writes a tool call twice: as the model asked for it (often as JavaScript), and once it
has ended, as an item that says plainly what ran. The item replaces the request. A request that gets
no item, such as a denied edit, stays as it is.

Earlier versions wrote no items, but events for what was said. Until September 2025 there were no
events either: only the model's own records, bare, with no times.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from termdeck.agents.codex import log_calls
from termdeck.agents.error_text import readable_error
from termdeck.agents.logs import jsonl
from termdeck.agents.logs.fields import (
    Json,
    content_text,
    count,
    iso_time,
    mapping,
    number,
    parse_object,
    seconds,
    string,
    strings,
)
from termdeck.core.conversation import Entry, EntryKind, ToolCall, ToolStatus, Usage
from termdeck.core.gauges import UsageWindow, window_name

_ANSWERED_CALLS_KEPT = 4
_INJECTED = (
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions for ",
    "<subagent_notification>",
    "<turn_aborted>",
)
_FOLDER = re.compile(r"<cwd>(.+?)</cwd>|^Current working directory: (.+)$", re.MULTILINE)
_TOKEN_FIELDS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")


class CodexParser(jsonl.RecordParser):
    opening = '{"timestamp"'

    def __init__(self, cursor: jsonl.LogCursor) -> None:
        super().__init__(cursor)
        self.first = 0
        """Records before this ordinal are passed over."""
        self.end: int | None = None
        """Records from this ordinal on are passed over too."""
        self.ended = False
        self._ordinal = 0

    def entries(self, record: Json) -> Iterator[Entry]:
        self._ordinal = count(record.get("ordinal"))
        self.ended |= self.end is not None and self._ordinal >= self.end
        if self.ended or self._ordinal < self.first:
            return
        time = self.cursor.active_at = iso_time(record.get("timestamp")) or self.cursor.active_at
        payload = mapping(record.get("payload"))
        match record.get("type"):
            case _ if "payload" not in record:
                yield from self._bare(record, time)
            case "session_meta":
                self.note_details(folder=payload.get("cwd"), parent=payload.get("forked_from_id"))
                yield from self._rewind_to(self._ordinal, time)
            case "turn_context":
                self.note_details(model=payload.get("model"))
            case "compacted":
                yield self.compaction(f"compacted:{time}", time)
            case "token_usage_record":
                self.cursor.memory["itemised"] = True
                self.add_usage(usage_in(payload.get("usage")))
            case "response_item":
                yield from self._model_record(payload, record, time)
            case "event_msg":
                yield from self._event(payload, record, time)

    def _rewind_to(self, ordinal: int, time: float) -> Iterator[Entry]:
        """A file that follows a rewind numbers its records on from the last one that is kept."""
        later = (key for key, [at] in self.cursor.prompts.items() if 0 < ordinal <= int(at))
        if first := next(later, None):
            yield from self.rewind(first, time)

    def _said_by_user(self, key: str, text: str, time: float) -> Iterator[Entry]:
        if not text.startswith(_INJECTED):
            yield self.prompt(Entry(key, EntryKind.USER, text, time), [str(self._ordinal)])

    def _bare(self, record: Json, time: float) -> Iterator[Entry]:
        # These records have no id and may be identical, so the key is the offset.
        key, text = f"at:{self.cursor.offset}", content_text(record.get("content"))
        match record.get("type"), record.get("role"):
            case "message", "user":
                if text.startswith("<environment_context>") and (folder := _FOLDER.search(text)):
                    self.note_details(folder=folder[1] or folder[2])
                yield from self.abandon_calls()
                yield from self._said_by_user(key, text, time)
            case "message", "assistant":
                yield Entry(key, EntryKind.ASSISTANT, text, time)
            case _:
                yield from self._model_record(record, record, time)

    def _model_record(self, payload: Json, record: Json, time: float) -> Iterator[Entry]:
        # An item that repeats a search or a thought has the same id, and so replaces it.
        key = string(payload.get("id"))
        match payload.get("type"):
            case "custom_tool_call" | "function_call" | "local_shell_call":
                key = string(payload.get("call_id")) or jsonl.digest(record)
                self.cursor.busy = True
                for index, call in enumerate(log_calls.requested(payload)):
                    entry = Entry(
                        f"{key}#{index}" if index else key, EntryKind.TOOL, "", time, call
                    )
                    self.cursor.calls[entry.key] = entry
                    yield entry
            case "custom_tool_call_output" | "function_call_output":
                yield from self._output(string(payload.get("call_id")), payload.get("output"))
            case "web_search_call":
                search = log_calls.web_search(payload)
                yield Entry(key or jsonl.digest(record), EntryKind.TOOL, time=time, tool=search)
            case "reasoning":
                summary = content_text(payload.get("summary"), separator="\n\n")
                yield Entry(key or jsonl.digest(record), EntryKind.THINKING, summary, time)
            case "agent_message":
                # What one agent tells another. Its payload may be encrypted, and is then left out.
                if said := content_text(payload.get("content")).partition("Payload:\n")[2].strip():
                    text = f"Message from {string(payload.get('author'))}:\n{said}"
                    yield Entry(key or jsonl.digest(record), EntryKind.NOTICE, text, time)

    def _event(self, event: Json, record: Json, time: float) -> Iterator[Entry]:
        match event.get("type"):
            case "item_completed":
                item = mapping(event.get("item"))
                yield from self._item(item, string(item.get("id")) or jsonl.digest(record), time)
            case "user_message":
                text = string(event.get("message"))
                yield from self._said_by_user(jsonl.digest(record), text, time)
            case "agent_message":
                yield Entry(
                    jsonl.digest(record), EntryKind.ASSISTANT, string(event.get("message")), time
                )
            case "token_count":
                info = mapping(event.get("info"))
                self._count(info)
                in_context = count(mapping(info.get("last_token_usage")).get("total_tokens"))
                self.note_context(in_context, count(info.get("model_context_window")))
                self.note_windows(_windows(mapping(event.get("rate_limits")), time))
            case "thread_rolled_back" if turns := count(event.get("num_turns")):
                for first in list(self.cursor.prompts)[-turns:][:1]:
                    yield from self.rewind(first, time)
            case "turn_aborted":
                yield from self.interruption(jsonl.digest(record), time)
            case "task_complete" | "task_started":
                yield from self.abandon_calls()
                self.cursor.busy = event["type"] == "task_started"
                if self.cursor.busy:
                    self.cursor.interrupted = False
                if error := string(mapping(event.get("error")).get("message")):
                    yield Entry(jsonl.digest(record), EntryKind.ERROR, readable_error(error), time)

    def _count(self, info: Json) -> None:
        """Where no record counts each request, this running total does.

        It starts from the parent's in a fork, and falls after a rewind or a resume.
        """
        memory, total = self.cursor.memory, _counts(info.get("total_token_usage"))
        before = memory.get("total")
        if not any(total) or total == before:
            return
        memory["total"] = total
        if memory.get("itemised"):
            return
        if before and all(now >= then for now, then in zip(total, before, strict=True)):
            self.add_usage(_usage([now - then for now, then in zip(total, before, strict=True)]))
        else:
            self.add_usage(usage_in(info.get("last_token_usage") or info["total_token_usage"]))

    def _output(self, key: str, output: object) -> Iterator[Entry]:
        calls = self.cursor.calls
        for entry in [one for one in calls.values() if key in (one.key, one.key.split("#")[0])]:
            if entry.tool:
                # It is kept a while, because the item of a denied or slow command follows.
                call = log_calls.answered(entry.tool, output)
                calls[entry.key] = replace(entry, tool=call)
                yield calls[entry.key]
                self._note_denial(call)
                if call.name == "spawn_agent":
                    self._note_subagent(string(parse_object(call.result).get("agent_id")), key)
        answered = [
            key for key, c in calls.items() if c.tool and c.tool.status != ToolStatus.PENDING
        ]
        for old in answered[:-_ANSWERED_CALLS_KEPT]:
            del calls[old]

    def _note_denial(self, call: ToolCall) -> None:
        if call.status is ToolStatus.DENIED:
            self.cursor.denied_at = self.cursor.active_at

    def _note_subagent(self, thread: str, call: str) -> None:
        if thread:
            self.cursor.spawned.setdefault(thread, call)
            self.cursor.reported[thread] = True, self.cursor.active_at

    def _item(self, item: Json, key: str, time: float) -> Iterator[Entry]:
        match item.get("type"), item.get("kind"):
            case "UserMessage", _:
                yield from self._said_by_user(key, content_text(item.get("content")), time)
            case "AgentMessage" | "Plan", _:
                text = content_text(item.get("content")) or string(item.get("text"))
                yield Entry(key, EntryKind.ASSISTANT, text, time)
            case "Reasoning", _:
                yield Entry(
                    key, EntryKind.THINKING, "\n\n".join(strings(item.get("summary_text"))), time
                )
            case "WebSearch", _:
                yield Entry(key, EntryKind.TOOL, time=time, tool=log_calls.web_search(item))
            case "SubAgentActivity", "started":
                self._note_subagent(string(item.get("agent_thread_id")), key)
            case "SubAgentActivity", "completed" | "interrupted":
                self.cursor.reported[string(item.get("agent_thread_id"))] = False, time
            case _ if call := log_calls.completed(item):
                self._note_denial(call)
                yield self._instead_of_request(call, key, time)

    def _instead_of_request(self, call: ToolCall, key: str, time: float) -> Entry:
        calls = self.cursor.calls
        asked = [k for k, c in calls.items() if c.tool and log_calls.is_request_of(c.tool, call)]
        if key in calls:
            asked = [key]
        if not asked:
            return Entry(key, EntryKind.TOOL, time=time, tool=call)
        # A script's MCP calls end in order. Of two equal commands, the earlier has ended already.
        request = calls.pop(asked[0 if call.name.startswith(log_calls.MCP) else -1])
        return replace(request, tool=call)


def _windows(limits: Json, time: float) -> Iterator[UsageWindow]:
    """A model with an allowance of its own has another `limit_id`."""
    owner = string(limits.get("limit_name")) or string(limits.get("limit_id"))
    for rank in ("primary", "secondary"):
        if window := mapping(limits.get(rank)):
            minutes = count(window.get("window_minutes"))
            name = window_name(minutes) if minutes else rank
            wait = number(window.get("resets_in_seconds"))
            yield UsageWindow(
                name if owner in ("", "codex") else f"{owner} {name}",
                number(window.get("used_percent")),
                seconds(window.get("resets_at")) or (seconds(time + wait) if wait else 0),
                time,
            )


def usage_in(reported: object) -> Usage:
    return _usage(_counts(reported))


def _counts(reported: object) -> list[int]:
    return [count(mapping(reported).get(name)) for name in _TOKEN_FIELDS]


def _usage(counts: list[int]) -> Usage:
    """Codex counts the cached tokens among the input."""
    input, output, read, written = counts
    return Usage(max(0, input - read - written), output, read, written)
