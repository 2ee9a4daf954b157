"""Read ralph's logs, `ralph/<id>.jsonl` in termdeck's data folder. `ralph/journal` writes them."""

import fcntl
import glob
import json
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Batch, Env, Log, agent_folder
from termdeck.agents.logs.fields import (
    Json,
    count,
    mapping,
    mappings,
    parse_object,
    seconds,
    string,
)
from termdeck.agents.logs.moving import MovableLogs
from termdeck.agents.logs.tools import tool_call
from termdeck.core.conversation import Entry, EntryKind, ToolStatus, Usage

FOLDER = "ralph"

_COUNTS = ("input", "output", "cache_read", "cache_write")
_NOTICES = {"compaction": "Earlier turns were summarised:\n\n{}", "rollback": "{}"}
_ENDINGS = {"done": EntryKind.ASSISTANT, "interrupted": EntryKind.NOTICE}


class RalphLogs(MovableLogs):
    folder_variables = ("XDG_DATA_HOME",)
    folder_field = "workspace"

    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        return logs_in(_folder(env), prefix)

    def locate(self, conversation: str, env: Env) -> Log | None:
        path = _folder(env) / f"{conversation}.jsonl"
        return None if "/" in conversation else jsonl.file_log(conversation, path)

    def read(self, log: Log, cursor: str = "") -> Iterator[Batch]:
        yield from jsonl.batches(log.path, RalphParser(jsonl.resumed(log.path, cursor)))

    def tail(self, log: Log) -> str:
        return jsonl.tail_cursor(log.path)

    def folder(self, cwd: str, env: Env) -> Path:
        return _folder(env)

    def held_file(self, conversation: str, env: Env) -> Path:
        return _folder(env) / f"{conversation}.lock"

    def relocate(self, conversation: str, cwd: str, program: Sequence[str], env: Env) -> None:
        """ralph resumes in the workspace of the latest `start` record, if that still exists."""
        if (log := self.locate(conversation, env)) is None:
            return
        with log.path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            lines = [line for line in file if line.endswith(b"\n")]
            records = (parse_object(line) for line in reversed(lines))
            if start := next((one for one in records if one.get("type") == "start"), None):
                moved = start | {"workspace": os.path.realpath(cwd), "time": time.time()}
                file.seek(sum(map(len, lines)))  # Over a last line that a kill cut short.
                file.write(json.dumps(moved).encode() + b"\n")
                file.truncate()


def _folder(env: Env) -> Path:
    return agent_folder(env, "XDG_DATA_HOME", ".local/share") / "termdeck" / FOLDER


def logs_in(folder: Path, prefix: str = "") -> list[Log]:
    paths = () if "/" in prefix else folder.glob(f"{glob.escape(prefix)}*.jsonl")
    return [log for path in paths if (log := jsonl.file_log(path.stem, path))]


def with_usage(total: Usage, record: Json) -> Usage:
    """`total`, and the tokens that `record` cost."""
    spent = mapping(record.get("usage"))
    return Usage(*(getattr(total, name) + count(spent.get(name)) for name in _COUNTS))


class RalphParser(jsonl.RecordParser):
    opening = '{"type": '

    def entries(self, record: Json) -> Iterator[Entry]:
        kind, text = string(record.get("type")), string(record.get("text"))
        entry = Entry(jsonl.digest(record), EntryKind.NOTICE, text, seconds(record.get("time")))
        self.cursor.active_at = entry.time
        self.note_details(
            folder=record.get("workspace"), model=record.get("model"), parent=record.get("parent")
        )
        usage = with_usage(Usage(), record)
        self.add_usage(usage)
        if kind == "reply":
            self.note_context(usage.tokens, count(record.get("context_window")))
        elif kind == "compaction":
            self.cursor.context = replace(self.cursor.context, tokens=0)
        if kind == "result":
            yield from self._result(record)
            return
        if kind in ("prompt", "reply", "end", *_NOTICES):
            yield from self.abandon_calls()
        if kind == "prompt":
            yield replace(entry, kind=EntryKind.USER)
        elif kind == "reply":
            yield from self._reply(record, entry)
        elif kind in _NOTICES:
            yield replace(entry, text=_NOTICES[kind].format(text))
        elif kind == "end" and (outcome := string(record.get("outcome"))) != "answered":
            yield replace(entry, kind=_ENDINGS.get(outcome, EntryKind.ERROR), text=text or outcome)

    def _reply(self, record: Json, entry: Entry) -> Iterator[Entry]:
        if reasoning := string(record.get("reasoning")):
            yield Entry(f"{entry.key}:thinking", EntryKind.THINKING, reasoning, entry.time)
        if entry.text:
            yield replace(entry, kind=EntryKind.ASSISTANT)
        for call in mappings(record.get("calls")):
            name, arguments = string(call.get("name")), parse_object(string(call.get("arguments")))
            # Skip `declare_*` calls: the record that ends the turn repeats what they say.
            if not name.startswith("declare_"):
                tool = tool_call(name, arguments)
                tool = replace(tool, subject=tool.subject or string(arguments.get("question")))
                key = string(call.get("id"))
                self.cursor.calls[key] = Entry(key, EntryKind.TOOL, time=entry.time, tool=tool)
                yield self.cursor.calls[key]

    def _result(self, record: Json) -> Iterator[Entry]:
        entry = self.cursor.calls.pop(string(record.get("call")), None)
        if entry and entry.tool:
            status = next(
                (one for one in ToolStatus if one == record.get("status")), ToolStatus.FAILED
            )
            diff = string(record.get("diff")) or entry.tool.diff
            tool = replace(entry.tool, result=string(record.get("text")), status=status, diff=diff)
            yield replace(entry, tool=tool)


LOGS = RalphLogs()
