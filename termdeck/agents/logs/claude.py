"""Claude Code's logs, as version 2.1 writes them: `projects/<folder>/<id>.jsonl`."""

import glob
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Batch, Env, Log, LogFormat, agent_folder, newest
from termdeck.agents.logs.fields import (
    Json,
    content_text,
    count,
    mapping,
    mappings,
    moment,
    number,
    string,
    strings,
)
from termdeck.agents.logs.tools import file_diff, tool_call
from termdeck.core.conversation import Entry, Kind, Status, ToolCall, Usage
from termdeck.core.text import one_line

_TOKEN_FIELDS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)
_RESPONSES_REMEMBERED = 32
_INJECTED = ("<system-reminder>", "<ide_opened_file>", "<ide_selection>", "<local-command-caveat>")
_PASTE_TAG = re.compile(r"<pasted_content\b[^<>\n]*>\n?|\n?</pasted_content\b[^<>\n]*>")
_SHELL_KEY = "typed-command"
_SUBAGENT = "agent-"


class ClaudeLogs(LogFormat):
    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        paths = () if "/" in prefix else _projects(env).glob(f"*/{glob.escape(prefix)}*.jsonl")
        found = (jsonl.file_log(path.stem, path) for path in paths)
        return [log for log in found if log and not log.conversation.startswith(_SUBAGENT)]

    def locate(self, conversation: str, env: Env) -> Log | None:
        if "/" in conversation or conversation.startswith(_SUBAGENT):
            return None
        paths = (folder / f"{conversation}.jsonl" for folder in _projects(env).glob("*"))
        return newest((jsonl.file_log(conversation, path) for path in paths), conversation)

    def read(self, log: Log, cursor: str = "") -> Iterator[Batch]:
        return jsonl.batches(log.path, _Parser(jsonl.resumed(log.path, cursor)))

    def tail(self, log: Log) -> str:
        return jsonl.tail_cursor(log)


def _projects(env: Env) -> Path:
    return agent_folder(env, "CLAUDE_CONFIG_DIR", ".claude") / "projects"


class _Parser(jsonl.Parser):
    opening = '{"parentUuid"'

    def entries(self, record: Json) -> Iterator[Entry]:
        if record.get("isSidechain"):
            return
        details = self.cursor.details
        self.note(
            folder=details.folder or record.get("cwd"),
            parent=mapping(record.get("forkedFrom")).get("sessionId"),
        )
        match record.get("type"):
            case "user" if not (record.get("isMeta") or record.get("isCompactSummary")):
                yield from self._user(record)
            case "assistant":
                yield from self._assistant(record)
            case "attachment":
                yield from _queued_prompt(record)
            case "system" if record.get("subtype") == "compact_boundary":
                yield _entry(record, Kind.NOTICE, "Conversation compacted")
            case "custom-title":
                self.note(title=record.get("customTitle"))
                self.cursor.named_by_user = True
            case "ai-title" if not self.cursor.named_by_user:
                self.note(title=record.get("aiTitle"))
            case "cost-state" if "totalCostUSD" in record:
                usage = replace(details.usage, cost_usd=number(record["totalCostUSD"]))
                self.cursor.details = replace(self.cursor.details, usage=usage)

    def _user(self, record: Json) -> Iterator[Entry]:
        content = mapping(record.get("message")).get("content")
        blocks = [{"text": content}] if isinstance(content, str) else mappings(content)
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            yield self._result(record, block)
        texts = (_without_context(content_text([block])) for block in blocks)
        text = "\n".join(filter(None, texts))
        if not text:
            return
        if text.startswith("[Request interrupted by user"):
            yield from self.abandon_calls()
            yield _entry(record, Kind.NOTICE, "Interrupted")
        elif text.startswith(("<bash-input>", "<bash-stdout>")):
            yield from self._typed_command(record, text)
        elif text.startswith("<local-command-std"):
            printed = _tagged(text, "local-command-stdout") + _tagged(text, "local-command-stderr")
            if printed.strip():
                yield _entry(record, Kind.NOTICE, one_line(printed, 2000))
        elif text.startswith("<task-notification>"):
            yield _entry(record, Kind.NOTICE, _tagged(text, "summary") or "A task has ended")
        elif text.startswith(("<command-name>", "<command-message>")):
            # A built-in command leads with its name; one that prompts the model, with a message.
            kind = Kind.NOTICE if text.startswith("<command-name>") else Kind.USER
            command = f"{_tagged(text, 'command-name')} {_tagged(text, 'command-args')}"
            yield _entry(record, kind, command.strip())
        else:
            if not results:
                yield from self.abandon_calls()
            yield _entry(record, Kind.USER, _PASTE_TAG.sub("", text).strip("\n"))

    def _typed_command(self, record: Json, text: str) -> Iterator[Entry]:
        if text.startswith("<bash-input>"):
            call = ToolCall("Bash", _tagged(text, "bash-input"), status=Status.OK)
            self.cursor.calls[_SHELL_KEY] = replace(_entry(record, Kind.TOOL), tool=call)
            yield self.cursor.calls[_SHELL_KEY]
        elif (entry := self.cursor.calls.pop(_SHELL_KEY, None)) and entry.tool:
            printed = _tagged(text, "bash-stdout") + _tagged(text, "bash-stderr")
            yield replace(entry, tool=replace(entry.tool, result=printed))

    def _result(self, record: Json, block: Json) -> Entry:
        key = string(block.get("tool_use_id"))
        entry = self.cursor.calls.pop(key, None) or replace(
            _entry(record, Kind.TOOL), key=f"result:{key}"
        )
        call = entry.tool or ToolCall("Tool")
        result = _without_context(content_text(block.get("content")))
        outcome = mapping(record.get("toolUseResult"))
        if record.get("toolDenialKind") or record.get("toolUseResult") == "User rejected tool use":
            status = Status.DENIED
        elif outcome.get("interrupted"):
            status = Status.INTERRUPTED
        else:
            status = Status.FAILED if block.get("is_error") else Status.OK
        diff = _applied_diff(outcome) or call.diff
        return replace(entry, tool=replace(call, result=result, status=status, diff=diff))

    def _assistant(self, record: Json) -> Iterator[Entry]:
        message = mapping(record.get("message"))
        if record.get("isApiErrorMessage"):
            yield _entry(record, Kind.ERROR, content_text(message.get("content")))
        if message.get("model") == "<synthetic>" or record.get("isApiErrorMessage"):
            return
        self.note(model=message.get("model"))
        self._count(string(message.get("id")) or _key(record), mapping(message.get("usage")))
        content = message.get("content")
        blocks = [{"text": content}] if isinstance(content, str) else mappings(content)
        for index, block in enumerate(blocks):
            key, time = f"{_key(record)}:{index}", moment(record.get("timestamp"))
            if block.get("type") == "tool_use":
                key = string(block.get("id")) or key
                call = tool_call(string(block.get("name")), mapping(block.get("input")))
                self.cursor.calls[key] = Entry(key, Kind.TOOL, time=time, tool=call)
                yield self.cursor.calls[key]
            elif (text := string(block.get("text"))).strip():
                yield Entry(key, Kind.ASSISTANT, text, time)
            elif (text := string(block.get("thinking"))).strip():
                yield Entry(key, Kind.THINKING, text, time)

    def _count(self, response: str, reported: Json) -> None:
        """Each block of a response is a record that repeats the response's usage so far."""
        counted, usage = self.cursor.counted, self.cursor.details.usage
        before = counted.pop(response, [0] * len(_TOKEN_FIELDS))
        now = list(map(max, before, (count(reported.get(name)) for name in _TOKEN_FIELDS)))
        counted[response] = now
        if len(counted) > _RESPONSES_REMEMBERED:
            del counted[next(iter(counted))]
        usage = Usage(
            usage.input + now[0] - before[0],
            usage.output + now[1] - before[1],
            usage.cache_read + now[2] - before[2],
            usage.cache_write + now[3] - before[3],
            usage.cost_usd,
        )
        self.cursor.details = replace(self.cursor.details, usage=usage)


def _key(record: Json) -> str:
    return string(record.get("uuid")) or jsonl.digest(record)


def _entry(record: Json, kind: Kind, text: str = "") -> Entry:
    return Entry(_key(record), kind, text, moment(record.get("timestamp")))


def _queued_prompt(record: Json) -> Iterator[Entry]:
    """A prompt typed while the agent was working."""
    attachment = mapping(record.get("attachment"))
    typed = attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt"
    if typed and (text := content_text(attachment.get("prompt"))):
        yield _entry(record, Kind.USER, text)


def _tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _without_context(text: str) -> str:
    """Drop what Claude Code puts before and after a text. The same tags inside it are kept."""
    while (start := text.lstrip()).startswith(_INJECTED):
        _, closed, rest = start.partition(f"</{start[1 : start.index('>')]}>")
        if not closed:
            break
        text = rest.lstrip("\n")
    while text.rstrip().endswith("</system-reminder>") and "\n<system-reminder>" in text:
        text = text.rpartition("\n<system-reminder>")[0].rstrip("\n")
    return text


def _applied_diff(outcome: Json) -> str:
    lines = []
    for hunk in mappings(outcome.get("structuredPatch")):
        old, new = (
            f"{count(hunk.get(f'{side}Start'))},{count(hunk.get(f'{side}Lines'))}"
            for side in ("old", "new")
        )
        lines += [f"@@ -{old} +{new} @@", *strings(hunk.get("lines"))]
    return file_diff(string(outcome.get("filePath")), lines) if lines else ""
