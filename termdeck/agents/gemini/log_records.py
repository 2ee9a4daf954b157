"""Turn the records of a Gemini CLI log into entries.

The log mirrors what the model is sent. So a message is written again as it grows, a turn that fails
is taken back, and a compaction writes the messages that it keeps once more, under new ids.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from termdeck.agents.error_text import readable_error
from termdeck.agents.gemini.log_calls import logged_call, with_result
from termdeck.agents.logs.fields import (
    Json,
    content_blocks,
    count,
    iso_time,
    mapping,
    mappings,
    parse_object,
    string,
    text_in,
)
from termdeck.agents.logs.jsonl import LONGEST_LINE, LogCursor, RecordParser
from termdeck.core.conversation import Entry, EntryKind, ToolStatus, Usage

PARENT_FIELD = "forkedFrom"
"""termdeck adds this field to a fork's header. Gemini CLI keeps fields that it does not know."""

_CONTEXT = re.compile(r"\s*<(session_context|hook_context)>")
_OWN_PROMPT = re.compile(r"System: Potential loop detected|\[System: You ")
_ATTACHMENTS = "\n--- Content from referenced files ---"
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_IDS_REMEMBERED = 50
_COPYING_SECONDS = 1.0
_NEXT_COPY_SECONDS = 0.05
"""No person sends a prompt this soon after a copied reply."""


def prompt_text(record: Json) -> str:
    """What the user wrote. Empty for a tool's result, and for what Gemini CLI adds by itself."""
    content = record.get("displayContent") or record.get("content")
    if record.get("type") != "user" or any("functionResponse" in one for one in mappings(content)):
        return ""
    text = _text(content).partition(_ATTACHMENTS)[0]
    return "" if _OWN_PROMPT.match(text) else text


def _text(content: object) -> str:
    texts = (
        string(part.get("text")) for part in content_blocks(content) if not part.get("thought")
    )
    return "".join(text for text in texts if not _CONTEXT.match(text))


class GeminiParser(RecordParser):
    opening = '{"id":'

    def __init__(self, cursor: LogCursor, path: Path) -> None:
        super().__init__(cursor)
        self._path, self._memory = path, cursor.memory

    def entries(self, record: Json) -> Iterator[Entry]:
        cursor, key = self.cursor, string(record.get("id"))
        if "$rewindTo" in record or "$patch" in record:
            yield from self._taken_back(string(record.get("$rewindTo")))
        elif "$set" in record:
            self.note_details(title=mapping(record["$set"]).get("summary"))
        elif "projectHash" in record:
            self._memory["id"] = string(record.get("sessionId"))
            self._memory["began"] = iso_time(record.get("startTime"))
            self.note_details(title=record.get("summary"), parent=record.get(PARENT_FIELD))
        elif key:
            time = iso_time(record.get("timestamp"))
            cursor.active_at = max(cursor.active_at, time)
            match record.get("type"):
                case "user":
                    yield from self._from_user(key, record, time)
                case "gemini":
                    yield from self._from_model(key, record, time)
                case "error" | "info" | "warning":
                    yield from self._notice(key, _text(record.get("content")), time)

    def _from_user(self, key: str, record: Json, time: float) -> Iterator[Entry]:
        for part in mappings(record.get("content")):
            # A call that was cut short, or refused over ACP, has its end only here.
            answer = mapping(part.get("functionResponse"))
            if (entry := self.cursor.calls.get(string(answer.get("id")))) and entry.tool:
                call = with_result(entry.tool, "success", mapping(answer.get("response")))
                yield self._noted(replace(entry, tool=call))
        text = prompt_text(record)
        if text and key not in self.cursor.prompts and not self._is_copy(time):
            yield from self.abandon_calls()
            self.cursor.busy = self._memory["unanswered"] = True
            yield self.prompt(Entry(key, EntryKind.USER, text, time), [])

    def _is_copy(self, time: float) -> bool:
        """A copied prompt looks like a new one. Only the copied reply after it tells."""
        if abs(time - self._memory.get("copied_at", -1)) < _NEXT_COPY_SECONDS:
            return True
        with self._path.open("rb") as file:
            file.seek(self.cursor.offset)
            while line := file.readline(LONGEST_LINE):
                record = parse_object(line)
                if iso_time(record.get("timestamp")) > time + _COPYING_SECONDS:
                    break
                if record.get("type") != "user" and "$set" not in record:
                    return _is_copied_reply(record)
        return False

    def _from_model(self, key: str, record: Json, time: float) -> Iterator[Entry]:
        text, calls = _text(record.get("content")), mappings(record.get("toolCalls"))
        if _is_copied_reply(record):
            self._memory["copied_at"] = time
            if text == _AFTER_SUMMARY:
                yield self.compaction(key, time)
            return
        self.note_details(model=record.get("model"))
        if record.get("tokens") and self._is_new("counted", key):
            usage = _usage(mapping(record["tokens"]))
            self.note_context(usage.tokens)
            # What is older than the log itself was spent by the conversation that it came from.
            if time >= self._memory.get("began", 0):
                self.add_usage(usage)
        if self._is_new("shown", key):
            thoughts = [
                f"**{string(one.get('subject'))}** {string(one.get('description'))}"
                for one in mappings(record.get("thoughts"))
            ]
            yield Entry(f"{key}:thoughts", EntryKind.THINKING, "\n\n".join(thoughts), time)
            yield Entry(key, EntryKind.ASSISTANT, text, time)
            self.cursor.busy = self._memory["unanswered"] = not text
        for call in calls:
            yield from self._call(call, time)

    def _call(self, record: Json, time: float) -> Iterator[Entry]:
        cursor, key = self.cursor, string(record.get("id"))
        if not key or key in self._memory.get("ended", ()):
            return
        at = iso_time(record.get("timestamp"))
        cursor.active_at = max(cursor.active_at, at)
        if record.get("name") == "exit_plan_mode":
            record = record | {"args": self._with_plan(mapping(record.get("args")))}
        call = logged_call(record)
        if subagent := string(record.get("agentId")):
            cursor.reported[subagent] = False, at
        self._memory["unanswered"] = True
        cursor.busy = call.name != "complete_task" and call.status is not ToolStatus.INTERRUPTED
        yield self._noted(Entry(key, EntryKind.TOOL, time=time, tool=call))

    def _noted(self, entry: Entry) -> Entry:
        cursor, call = self.cursor, entry.tool
        cursor.calls[entry.key] = entry
        if call and call.status is not ToolStatus.PENDING:
            del cursor.calls[entry.key]
            self._is_new("ended", entry.key)
            if call.status is ToolStatus.DENIED and "by policy" not in call.result:
                cursor.denied_at = cursor.active_at
        return entry

    def _with_plan(self, arguments: Json) -> Json:
        """The call names only the file that holds the plan."""
        name = Path(string(arguments.get("plan_filename"))).name
        folder = self._path.parents[1] / Path(self._memory.get("id", "")).name / "plans"
        plan = text_in(folder / name)
        return arguments | {"plan": plan} if plan else arguments

    def _notice(self, key: str, text: str, time: float) -> Iterator[Entry]:
        if text == "Request cancelled.":
            yield from self.interruption(key, time)
        elif text.startswith("[API Error"):
            self.cursor.busy = self._memory["unanswered"] = False
            yield Entry(key, EntryKind.ERROR, readable_error(text), time)
        elif not text.startswith("This request failed."):
            yield Entry(key, EntryKind.NOTICE, text, time)

    def _taken_back(self, first: str) -> Iterator[Entry]:
        """It takes back a turn that fails or is cancelled by itself. That is no rewind."""
        unanswered, self._memory["unanswered"] = self._memory.get("unanswered"), False
        if first in self.cursor.prompts and not unanswered:
            yield from self.rewind(first, self.cursor.active_at)

    def _is_new(self, what: str, key: str) -> bool:
        known = self._memory.get(what, [])
        if key in known:
            return False
        self._memory[what] = [*known[-_IDS_REMEMBERED:], key]
        return True


def _is_copied_reply(record: Json) -> bool:
    """A reply is first logged as plain text, with its model."""
    is_bare = record.get("type") == "gemini" and not record.get("model")
    return is_bare and bool(mappings(record.get("content")))


def _usage(tokens: Json) -> Usage:
    """Its count of input includes what was read from the cache."""
    kinds = ("input", "tool", "cached", "output", "thoughts")
    given, for_tools, cached, output, thoughts = (count(tokens.get(kind)) for kind in kinds)
    return Usage(max(0, given - cached) + for_tools, output + thoughts, cached)


def with_header(line: bytes, **fields: str) -> bytes:
    """`line` with these fields, if it is a header or an update of its id."""
    record = parse_object(line) if b'"sessionId"' in line else {}
    if "projectHash" in record:
        record |= fields
    elif "sessionId" in mapping(record.get("$set")) and "sessionId" in fields:
        record["$set"]["sessionId"] = fields["sessionId"]
    else:
        return line
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"
