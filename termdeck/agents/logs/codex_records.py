"""The records of a Codex log, as version 0.177 writes them.

A tool call is written twice: as the model asked for it (often as JavaScript), and once it has
ended, as an item that says plainly what ran. The item replaces the request. A request that gets
no item, such as a denied edit, stays as it is.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.fields import (
    Json,
    content_text,
    count,
    mapping,
    moment,
    parse_object,
    string,
    strings,
)
from termdeck.agents.logs.tools import file_diff, replacement_diff, tool_call
from termdeck.core.conversation import Entry, Kind, Status, ToolCall, Usage

_SHELL, _EDIT = "shell", "edit"
_STATUS = {"completed": Status.OK, "declined": Status.DENIED}
_QUOTED = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_SCRIPT_COMMAND = re.compile(rf'exec_command\(\s*\{{\s*"?cmd"?\s*:\s*({_QUOTED})')
_SCRIPT_PATCH = re.compile(rf"apply_patch\(\s*({_QUOTED})")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.*)\n?", re.MULTILINE)
_PATCH_MARK = re.compile(r"^\*\*\* .*\n?", re.MULTILINE)
_ANSWERED_CALLS_KEPT = 4


class CodexParser(jsonl.Parser):
    opening = '{"timestamp"'

    def __init__(self, cursor: jsonl.Cursor, end: int | None = None) -> None:
        """Records from the ordinal `end` on are passed over."""
        super().__init__(cursor)
        self._end = end
        self.ended = False

    def entries(self, record: Json) -> Iterator[Entry]:
        self.ended |= self._end is not None and count(record.get("ordinal")) >= self._end
        if self.ended:
            return
        payload, time = mapping(record.get("payload")), moment(record.get("timestamp"))
        match record.get("type"), payload.get("type"):
            case "session_meta", _:
                self.note(folder=payload.get("cwd"), parent=payload.get("forked_from_id"))
            case "turn_context", _:
                self.note(model=payload.get("model"))
            case "compacted", _:
                yield Entry(f"compacted:{time}", Kind.NOTICE, "Conversation compacted", time)
            case "response_item", "custom_tool_call" | "function_call":
                key = string(payload.get("call_id")) or jsonl.digest(record)
                self.cursor.calls[key] = Entry(key, Kind.TOOL, time=time, tool=_request(payload))
                yield self.cursor.calls[key]
            case "response_item", "custom_tool_call_output" | "function_call_output":
                yield from self._output(payload)
            case "event_msg", "item_completed":
                item = mapping(payload.get("item"))
                yield from self._item(item, string(item.get("id")) or jsonl.digest(record), time)
            case "event_msg", "user_message" | "agent_message" as event:
                # Earlier versions wrote these instead of items.
                kind = Kind.USER if event == "user_message" else Kind.ASSISTANT
                yield Entry(jsonl.digest(record), kind, string(payload.get("message")), time)
            case "event_msg", "token_count":
                self._count(mapping(mapping(payload.get("info")).get("total_token_usage")))
            case "event_msg", "turn_aborted":
                yield from self.abandon_calls()
                yield Entry(jsonl.digest(record), Kind.NOTICE, "Interrupted", time)
            case "event_msg", "task_complete" | "task_started":
                yield from self.abandon_calls()
                if error := string(mapping(payload.get("error")).get("message")):
                    inner = string(mapping(parse_object(error).get("error")).get("message"))
                    yield Entry(jsonl.digest(record), Kind.ERROR, inner or error, time)

    def _count(self, total: Json) -> None:
        if total:
            read = count(total.get("cached_input_tokens"))
            written = count(total.get("cache_write_input_tokens"))
            fresh = max(0, count(total.get("input_tokens")) - read - written)
            usage = Usage(fresh, count(total.get("output_tokens")), read, written)
            self.cursor.details = replace(self.cursor.details, usage=usage)

    def _output(self, payload: Json) -> Iterator[Entry]:
        calls = self.cursor.calls
        entry = calls.get(string(payload.get("call_id")))
        if entry is None or entry.tool is None:
            return
        result = content_text(payload.get("output"))
        status = Status.OK
        if result.startswith("aborted by user"):
            status = Status.INTERRUPTED
        elif result.startswith("Script failed"):
            status = Status.FAILED
        # It is kept a while, because the item of a denied or slow command follows the output.
        calls[entry.key] = replace(entry, tool=replace(entry.tool, result=result, status=status))
        yield calls[entry.key]
        answered = [key for key, c in calls.items() if c.tool and c.tool.status != Status.PENDING]
        for key in answered[:-_ANSWERED_CALLS_KEPT]:
            del calls[key]

    def _item(self, item: Json, key: str, time: float) -> Iterator[Entry]:
        status = _STATUS.get(string(item.get("status")), Status.FAILED)
        match item.get("type"):
            case "UserMessage":
                yield Entry(key, Kind.USER, content_text(item.get("content")), time)
            case "AgentMessage" | "Plan":
                text = content_text(item.get("content")) or string(item.get("text"))
                yield Entry(key, Kind.ASSISTANT, text, time)
            case "Reasoning" if text := "\n\n".join(strings(item.get("summary_text"))):
                yield Entry(key, Kind.THINKING, text, time)
            case "WebSearch":
                call = ToolCall("search", string(item.get("query")), status=Status.OK)
                yield Entry(key, Kind.TOOL, time=time, tool=call)
            case "CommandExecution":
                result = string(item.get("aggregated_output"))
                call = ToolCall(_SHELL, _command(item.get("command")), "", result, "", status)
                yield self._instead_of_request(call, key, time)
            case "FileChange":
                changes = mapping(item.get("changes"))
                diff = "".join(_change_diff(path, mapping(c)) for path, c in changes.items())
                result = string(item.get("stderr"))
                call = ToolCall(_EDIT, ", ".join(changes), "", result, diff, status)
                yield self._instead_of_request(call, key, time)

    def _instead_of_request(self, call: ToolCall, key: str, time: float) -> Entry:
        for request in reversed(self.cursor.calls.values()):
            asked = request.tool
            if asked and asked.name == call.name and call.name == _EDIT:
                break
            if asked and (asked.name, asked.subject) == (call.name, call.subject):
                break
        else:
            return Entry(key, Kind.TOOL, time=time, tool=call)
        return replace(self.cursor.calls.pop(request.key), tool=call)


def _request(payload: Json) -> ToolCall:
    name, script = string(payload.get("name")), string(payload.get("input"))
    arguments = parse_object(string(payload.get("arguments")))
    command = _command(arguments.get("cmd") or arguments.get("command"))
    command = command or _script_argument(_SCRIPT_COMMAND, script)
    patch = _script_argument(_SCRIPT_PATCH, script) or command or script
    if "*** Begin Patch" in patch and len(parts := _PATCHED_FILE.split(patch)) > 1:
        paths, bodies = parts[1::2], (part.partition("*** End Patch")[0] for part in parts[2::2])
        diffs = (
            file_diff(path, [_PATCH_MARK.sub("", body).removesuffix("\n")])
            for path, body in zip(paths, bodies, strict=True)
        )
        return ToolCall(_EDIT, ", ".join(paths), diff="".join(diffs))
    if command:
        return ToolCall(_SHELL, command, script)
    return ToolCall(name, script) if script else tool_call(name, arguments)


def _script_argument(pattern: re.Pattern[str], script: str) -> str:
    match = pattern.search(script)
    return string(parse_object(f'{{"text": {match[1]}}}').get("text")) if match else ""


def _command(command: object) -> str:
    words = strings(command)
    if len(words) == 3 and words[1] in ("-c", "-lc"):
        return words[2]
    return string(command) or shlex.join(words)


def _change_diff(path: str, change: Json) -> str:
    content = string(change.get("content"))
    match change.get("type"):
        case "add":
            return replacement_diff(path, "", content)
        case "delete":
            return replacement_diff(path, content, "")
    hunks = string(change.get("unified_diff")).removesuffix("\n")
    return file_diff(string(change.get("move_path")) or path, [hunks])
