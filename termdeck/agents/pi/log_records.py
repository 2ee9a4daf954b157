"""Turn the records of a pi log into entries.

The log is a tree: each record names its parent, and `/tree` goes on from any earlier one.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from termdeck.agents.error_text import readable_error
from termdeck.agents.guard.wording import REFUSED
from termdeck.agents.logs import jsonl
from termdeck.agents.logs.fields import (
    Json,
    content_text,
    count,
    iso_time,
    mapping,
    mappings,
    number,
    parse_object,
    string,
)
from termdeck.agents.logs.tools import tool_call
from termdeck.core.conversation import Entry, EntryKind, ToolStatus, Usage

_COUNTS = ("input", "output", "cacheRead", "cacheWrite")
_DENIED = "The user denied this."
_ABORTED = re.compile(r"(?:Command|Operation) aborted\Z")
_SKILL = re.compile(r'<skill name="(?P<name>[^"]+)" location="[^"]*">\n.*?\n</skill>\s*', re.DOTALL)
_NESTED_STATUS = {"ok": ToolStatus.OK, "error": ToolStatus.FAILED}


def usage_in(holder: Json) -> Usage:
    """pi gives a model whose prices it does not know a cost of 0."""
    usage = mapping(holder.get("usage"))
    cost = number(mapping(usage.get("cost")).get("total")) or None
    return replace(Usage(*(count(usage.get(name)) for name in _COUNTS)), cost_usd=cost)


class PiParser(jsonl.RecordParser):
    opening = '{"type":"message","id":'

    def __init__(self, cursor: jsonl.LogCursor, path: Path) -> None:
        super().__init__(cursor)
        self._path = path
        self._parents: dict[str, str] = {}
        """Read only once the log branches."""
        header = jsonl.first_record(path)
        parent = Path(string(header.get("parentSession"))).stem.partition("_")[2]
        self.note_details(folder=header.get("cwd"), parent=parent)
        # A fork begins with a copy of its parent's records, for which the parent has paid.
        self._forked_at = iso_time(header.get("timestamp")) if parent else 0

    def entries(self, record: Json) -> Iterator[Entry]:
        kind, message = record.get("type"), mapping(record.get("message"))
        if kind == "session":
            return
        key, time = (
            string(record.get("id")) or jsonl.digest(record),
            iso_time(record.get("timestamp")),
        )
        self.cursor.active_at = time
        yield from self._follow_branch(record, key, time)
        self.note_details(model=record.get("modelId") or message.get("model"))
        if time >= self._forked_at:
            self.add_usage(usage_in(message or record), string(record.get("model")))
        if kind == "message":
            yield from self._message(message, key, time)
        elif kind == "compaction":
            yield self.compaction(key, time)
        elif kind == "branch_summary":
            text = f"The branch that was left, in short:\n\n{string(record.get('summary'))}"
            yield Entry(key, EntryKind.NOTICE, text, time)
        elif kind == "custom_message" and record.get("display"):
            yield Entry(key, EntryKind.NOTICE, content_text(record.get("content")), time)
        elif kind == "session_info":
            self.note_details(title=record.get("name"))

    def _follow_branch(self, record: Json, key: str, time: float) -> Iterator[Entry]:
        leaf, parent = self.cursor.memory.get("leaf"), string(record.get("parentId"))
        self.cursor.memory["leaf"] = key
        if leaf in (None, parent) or "parentId" not in record:
            return
        kept = self._ancestry(parent)
        if kept is None:
            return
        if undone := next((prompt for prompt in self.cursor.prompts if prompt not in kept), None):
            yield from self.rewind(undone, time)
        if not undone or not kept <= (self._ancestry(leaf) or set()):
            text = "It goes on from another point of the conversation's tree"
            yield Entry(f"branch:{key}", EntryKind.NOTICE, text, time)

    def _ancestry(self, id: str) -> set[str] | None:
        """A record and all that lead to it. None if one of them is damaged."""
        if id and id not in self._parents:
            with self._path.open("rb") as file:
                records = (parse_object(line) for line in file)
                self._parents = {
                    string(one.get("id")): string(one.get("parentId")) for one in records
                }
        found: set[str] = set()
        while id and id not in found:
            if id not in self._parents:
                return None
            found.add(id)
            id = self._parents[id]
        return found

    def _message(self, message: Json, key: str, time: float) -> Iterator[Entry]:
        match message.get("role"):
            case "user":
                yield from self.abandon_calls()
                yield self.prompt(Entry(key, EntryKind.USER, _as_typed(message), time), [])
            case "assistant":
                yield from self._response(message, key, time)
            case "toolResult":
                yield from self._result(message, time)
            case "bashExecution":
                text = f"$ {string(message.get('command'))}\n{string(message.get('output'))}"
                yield Entry(key, EntryKind.NOTICE, text.rstrip(), time)

    def _response(self, message: Json, key: str, time: float) -> Iterator[Entry]:
        yield from self.abandon_calls()
        self.note_context(usage_in(message).tokens, count(message.get("contextWindow")))
        for place, block in enumerate(mappings(message.get("content"))):
            own = f"{key}:{place}"
            if block.get("type") == "text":
                yield Entry(own, EntryKind.ASSISTANT, string(block.get("text")), time)
            elif block.get("type") == "thinking":
                yield Entry(own, EntryKind.THINKING, string(block.get("thinking")), time)
            elif block.get("type") == "toolCall":
                call = tool_call(string(block.get("name")), mapping(block.get("arguments")))
                # Some providers number their calls afresh in each response, so the id is no key.
                entry = Entry(own, EntryKind.TOOL, time=time, tool=call)
                self.cursor.calls[string(block.get("id")) or own] = entry
                yield entry
        if message.get("stopReason") == "aborted":
            yield from self.interruption(key, time)
        elif message.get("stopReason") == "error":
            yield from self.abandon_calls()
            error = readable_error(string(message.get("errorMessage")))
            yield Entry(key, EntryKind.ERROR, error or "Error", time)

    def _result(self, message: Json, time: float) -> Iterator[Entry]:
        entry = self.cursor.calls.pop(string(message.get("toolCallId")), None)
        if not (entry and entry.tool):
            return
        text = content_text(message.get("content"))
        status = self._failure(text, time) if message.get("isError") else ToolStatus.OK
        yield replace(entry, tool=replace(entry.tool, result=text, status=status))
        # The calls that a script made are logged only here.
        for place, nested in enumerate(mappings(mapping(message.get("nestedCalls")).get("calls"))):
            call = tool_call(string(nested.get("name")), mapping(nested.get("arguments")))
            status = _NESTED_STATUS.get(string(nested.get("status")), ToolStatus.INTERRUPTED)
            error = string(nested.get("error"))
            status = self._failure(error, time) if error else status
            call = replace(call, result=error, status=status)
            yield replace(entry, key=f"{entry.key}:{place}", tool=call)

    def _failure(self, text: str, time: float) -> ToolStatus:
        if text.startswith(_DENIED):
            self.cursor.denied_at = time
        if text.startswith((_DENIED, REFUSED)):
            return ToolStatus.DENIED
        return ToolStatus.INTERRUPTED if _ABORTED.search(text) else ToolStatus.FAILED


def _as_typed(message: Json) -> str:
    """The prompt without the profile's `escape`, and with a skill's name in place of its text."""
    text = content_text(message.get("content")).removeprefix("\u200b")
    skill = _SKILL.match(text)
    return f"/skill:{skill['name']} {text[skill.end() :]}".rstrip() if skill else text
