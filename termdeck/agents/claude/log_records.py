"""The records of a Claude Code log, as version 2.1 writes them."""

import operator
import re
from collections.abc import Iterator
from dataclasses import replace

from termdeck.agents.claude.log_messages import from_others, tagged, without_context
from termdeck.agents.error_text import readable_error
from termdeck.agents.logs import jsonl
from termdeck.agents.logs.fields import (
    Json,
    content_blocks,
    content_text,
    count,
    iso_time,
    mapping,
    mappings,
    number,
    string,
    strings,
)
from termdeck.agents.logs.tools import file_diff, tool_call
from termdeck.core.conversation import Entry, EntryKind, ToolCall, ToolStatus, Usage
from termdeck.core.text import one_line

_TOKEN_FIELDS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)
_TOTAL_FIELDS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_RESPONSES_REMEMBERED = 32
_ANCESTORS_REMEMBERED = 6
_ID_LENGTH = 13
_ROOT = "root"
_PASTE_TAG = re.compile(r"<pasted_content\b[^<>\n]*>\n?|\n?</pasted_content\b[^<>\n]*>")
_SHELL_KEY = "typed-command"
_SPAWNING_TOOLS = ("Agent", "Task")
_AGENT_ID = re.compile(r"\bagentId: ([\w-]+)")
_ENDED_TASK = re.compile(r"<task-id>([\w-]+)</task-id>")


def total_usage(models: Json) -> Usage:
    """Claude Code's own count, `modelUsage`. It has every request: subagents', and titles'."""
    return sum(
        (_usage(mapping(one), _TOTAL_FIELDS) for one in models.values()),
        Usage(),
    )


class ModelCallParser(jsonl.RecordParser):
    """The log of Claude Code's own requests, such as a compaction. Only their tokens count."""

    opening = '{"parentUuid"'

    def entries(self, record: Json) -> list[Entry]:
        response = mapping(mapping(record.get("attachment")).get("came"))
        self.cursor.active_at = _time(record) or self.cursor.active_at
        usage = _usage(mapping(response.get("usage")), _TOKEN_FIELDS)
        self.add_usage(usage, string(response.get("model")))
        return []


class ClaudeParser(jsonl.RecordParser):
    opening = '{"parentUuid"'

    def __init__(self, cursor: jsonl.LogCursor, is_subagent: bool) -> None:
        super().__init__(cursor)
        self._is_subagent = is_subagent
        self._ancestors: list[str] = []

    def entries(self, record: Json) -> Iterator[Entry]:
        if record.get("isSidechain") and not self._is_subagent:
            return
        cursor = self.cursor
        self.note_details(
            folder=cursor.details.folder or record.get("cwd"),
            parent=mapping(record.get("forkedFrom")).get("sessionId"),
        )
        self._follow_chain(record)
        if record.get("type") in ("user", "assistant"):
            cursor.busy, cursor.active_at = True, _time(record)
        match record.get("type"):
            case "user" if not record.get("isCompactSummary"):
                yield from self._user(record)
            case "assistant":
                yield from self._assistant(record)
            case "attachment":
                yield from self._attachment(record, mapping(record.get("attachment")))
            case "progress" if call := string(record.get("parentToolUseID")):
                if agent := string(mapping(record.get("data")).get("agentId")):
                    cursor.spawned.setdefault(agent, call)
            case "queue-operation" if record.get("operation") == "enqueue":
                self._note_ended_tasks(record, string(record.get("content")))
            case "system" if record.get("subtype") == "compact_boundary":
                yield self.compaction(_key(record), _time(record))
            case "custom-title":
                self.note_details(title=record.get("customTitle"))
                cursor.memory["named_by_user"] = True
            case "ai-title" if not cursor.memory.get("named_by_user"):
                self.note_details(title=record.get("aiTitle"))
            case "cost-state" if "totalCostUSD" in record and not self._counts_parent(record):
                total = total_usage(mapping(record.get("modelUsage")))
                cursor.total = replace(total, cost_usd=number(record["totalCostUSD"]))

    def _counts_parent(self, cost_state: Json) -> bool:
        """A fork goes on from the total that its parent last logged, and does not say how much."""
        inherited_until = number(self.cursor.memory.get("inherited_until"))
        return (
            bool(inherited_until) and number(cost_state.get("startTime")) / 1000 <= inherited_until
        )

    def _follow_chain(self, record: Json) -> None:
        """Each record names its parent. Keep the latest few of that chain."""
        if own := string(record.get("uuid"))[:_ID_LENGTH]:
            parent = string(record.get("parentUuid"))[:_ID_LENGTH]
            chain = self.cursor.memory.get("chain", [])
            self._ancestors = chain if chain[-1:] == [parent] else [parent] if parent else []
            self.cursor.memory["chain"] = [*self._ancestors, own][-_ANCESTORS_REMEMBERED:]

    def _prompt(self, record: Json, text: str) -> Iterator[Entry]:
        """Claude Code logs no rewind. One shows as a prompt with the same parent as an earlier."""
        entry, marks = _entry(record, EntryKind.USER, text), self._ancestors
        if not marks and mapping(record.get("turnPosition")).get("promptIndex") == 1:
            marks = [_ROOT]
        if entry.key not in self.cursor.prompts:
            places = set(marks)
            undone = (key for key, at in self.cursor.prompts.items() if not places.isdisjoint(at))
            if first := next(undone, None):
                yield from self.rewind(first, entry.time)
        # Start a new chain, or the next prompt would share ancestors with this and seem a rewind.
        self.cursor.memory["chain"] = [entry.key[:_ID_LENGTH]]
        yield self.prompt(entry, marks)

    def _attachment(self, record: Json, attachment: Json) -> Iterator[Entry]:
        if attachment.get("type") == "queued_command":
            # It arrived while the agent was working.
            text = content_text(attachment.get("prompt"))
            if (said := from_others(attachment, text)) is not None:
                self._note_ended_tasks(record, text)
                yield _entry(record, EntryKind.NOTICE, said)
            elif text and attachment.get("commandMode") == "prompt":
                yield from self._prompt(record, text)

    def _note_ended_tasks(self, record: Json, text: str) -> None:
        if "<task-notification>" in text:
            for task in self.cursor.spawned.keys() & _ENDED_TASK.findall(text):
                self.cursor.reported[task] = False, _time(record)

    def _user(self, record: Json) -> Iterator[Entry]:
        blocks = content_blocks(mapping(record.get("message")).get("content"))
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            yield self._result(record, block)
        texts = (without_context(content_text([block])) for block in blocks)
        text = "\n".join(filter(None, texts))
        if not text:
            return
        if (said := from_others(record, text)) is not None:
            self._note_ended_tasks(record, text)
            yield _entry(record, EntryKind.NOTICE, said)
        elif text.startswith("[Request interrupted by user"):
            yield from self.interruption(_key(record), _time(record))
        elif text.startswith(("<bash-input>", "<bash-stdout>")):
            yield from self._typed_command(record, text)
        elif text.startswith("<local-command-std"):
            printed = tagged(text, "local-command-stdout") + tagged(text, "local-command-stderr")
            if printed.strip():
                yield _entry(record, EntryKind.NOTICE, one_line(printed, 2000))
        elif text.startswith(("<command-name>", "<command-message>")):
            # A built-in command leads with its name; one that prompts the model, with a message.
            command = f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}"
            if text.startswith("<command-name>"):
                yield _entry(record, EntryKind.NOTICE, command.strip())
            else:
                yield from self._prompt(record, command.strip())
        else:
            if not results:
                yield from self.abandon_calls()
            yield from self._prompt(record, _PASTE_TAG.sub("", text).strip("\n"))

    def _typed_command(self, record: Json, text: str) -> Iterator[Entry]:
        if text.startswith("<bash-input>"):
            call = ToolCall("Bash", tagged(text, "bash-input"), status=ToolStatus.OK)
            self.cursor.calls[_SHELL_KEY] = replace(_entry(record, EntryKind.TOOL), tool=call)
            yield self.cursor.calls[_SHELL_KEY]
        elif (entry := self.cursor.calls.pop(_SHELL_KEY, None)) and entry.tool:
            printed = tagged(text, "bash-stdout") + tagged(text, "bash-stderr")
            yield replace(entry, tool=replace(entry.tool, result=printed))

    def _result(self, record: Json, block: Json) -> Entry:
        key = string(block.get("tool_use_id"))
        entry = self.cursor.calls.pop(key, None) or replace(
            _entry(record, EntryKind.TOOL), key=f"result:{key}"
        )
        call = entry.tool or ToolCall("Tool")
        result = without_context(content_text(block.get("content")))
        outcome = mapping(record.get("toolUseResult"))
        denial = record.get("toolDenialKind")
        if denial == "user-rejected" or record.get("toolUseResult") == "User rejected tool use":
            status, self.cursor.denied_at = ToolStatus.DENIED, _time(record)
        elif denial:
            status = ToolStatus.DENIED
        elif outcome.get("interrupted"):
            status = ToolStatus.INTERRUPTED
        else:
            status = ToolStatus.FAILED if block.get("is_error") else ToolStatus.OK
        if agent := string(outcome.get("agentId")) or _agent_named_in(call, result):
            self.cursor.spawned.setdefault(agent, entry.key)
        if agent and call.name != "SendMessage":
            is_left_running = bool(outcome.get("isAsync")) or result.startswith("Async agent")
            self.cursor.reported[agent] = is_left_running, _time(record)
            # The rest of that result is a page of instructions to the model.
            result = "Started in the background" if is_left_running else result
        diff = _applied_diff(outcome) or call.diff
        return replace(entry, tool=replace(call, result=result, status=status, diff=diff))

    def _assistant(self, record: Json) -> Iterator[Entry]:
        message = mapping(record.get("message"))
        if message.get("stop_reason") in ("end_turn", "stop_sequence"):
            self.cursor.busy = False
        if record.get("isApiErrorMessage"):
            error = readable_error(content_text(message.get("content")))
            yield _entry(record, EntryKind.ERROR, error)
        if message.get("model") == "<synthetic>" or record.get("isApiErrorMessage"):
            return
        self.note_details(model=message.get("model"))
        self.cursor.memory["chain"] = [_key(record)[:_ID_LENGTH]]
        self.note_context(_usage(mapping(message.get("usage")), _TOKEN_FIELDS).tokens)
        if _is_inherited(record):
            self.cursor.memory["inherited_until"] = _time(record)
        else:
            self._count(string(message.get("id")) or _key(record), mapping(message.get("usage")))
        for index, block in enumerate(content_blocks(message.get("content"))):
            key, time = f"{_key(record)}:{index}", _time(record)
            if block.get("type") == "tool_use":
                key = string(block.get("id")) or key
                call = tool_call(string(block.get("name")), mapping(block.get("input")))
                self.cursor.calls[key] = Entry(key, EntryKind.TOOL, time=time, tool=call)
                yield self.cursor.calls[key]
            elif (text := string(block.get("text"))).strip():
                yield Entry(key, EntryKind.ASSISTANT, text, time)
            elif (text := string(block.get("thinking"))).strip():
                yield Entry(key, EntryKind.THINKING, text, time)

    def _count(self, response: str, reported: Json) -> None:
        """Each block of a response is a record that repeats the response's usage so far."""
        counted = self.cursor.memory.setdefault("counted", {})
        before = counted.pop(response, [0] * len(_TOKEN_FIELDS))
        now = list(map(max, before, (count(reported.get(name)) for name in _TOKEN_FIELDS)))
        counted[response] = now
        if len(counted) > _RESPONSES_REMEMBERED:
            del counted[next(iter(counted))]
        if now == before:
            return
        usage, total = Usage(*map(operator.sub, now, before)), self.cursor.total
        self.add_usage(usage)
        if usage.tokens and total != Usage():
            # It has gone on since it last wrote its own count, whose cost is now too low.
            self.cursor.total = replace(total + usage, cost_usd=None)


def _key(record: Json) -> str:
    return string(record.get("uuid")) or jsonl.digest(record)


def _is_inherited(record: Json) -> bool:
    """Whether a fork copied this response from its parent, which has paid for it."""
    paid_by = record.get("requestSessionId")
    return bool(record.get("forkedFrom")) or paid_by not in (None, record.get("sessionId"))


def _entry(record: Json, kind: EntryKind, text: str = "") -> Entry:
    return Entry(_key(record), kind, text, _time(record))


def _time(record: Json) -> float:
    return iso_time(record.get("timestamp"))


def _agent_named_in(call: ToolCall, result: str) -> str:
    named = _AGENT_ID.findall(result) if call.name in _SPAWNING_TOOLS else []
    return named[-1] if named else ""


def _usage(counts: Json, names: tuple[str, ...]) -> Usage:
    return Usage(*(count(counts.get(name)) for name in names))


def _applied_diff(outcome: Json) -> str:
    lines = []
    for hunk in mappings(outcome.get("structuredPatch")):
        old, new = (
            f"{count(hunk.get(f'{side}Start'))},{count(hunk.get(f'{side}Lines'))}"
            for side in ("old", "new")
        )
        lines += [f"@@ -{old} +{new} @@", *strings(hunk.get("lines"))]
    return file_diff(string(outcome.get("filePath")), lines) if lines else ""
