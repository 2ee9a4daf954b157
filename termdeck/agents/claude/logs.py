"""Find Claude Code's logs: `projects/<folder>/<id>.jsonl`, and its subagents' in `<id>/`."""

import glob
import os
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import CLOCK_SLACK, Batch, Env, Log, agent_folder, newest
from termdeck.agents.logs.fields import count, object_in, string
from termdeck.agents.logs.moving import CONVERSATION, MovableLogs
from termdeck.agents.logs.threads import SubagentOrigin, ThreadedLogs, key_in, with_subagents
from termdeck.agents.request import subagent_name

_SUBAGENT = "agent-"
_MODEL_CALLS = "model-calls/calls.jsonl.record"
_LONGEST_PROJECT_NAME = 200


class ClaudeLogs(ThreadedLogs, MovableLogs):
    folder_for_each_project = True
    folder_variables = ("CLAUDE_CONFIG_DIR",)
    subagent_file = re.compile(
        rf"(?P<id>{CONVERSATION})/subagents/(?:[\w-]{{1,100}}/){{0,4}}"
        r"[\w@-]{1,150}\.(?:jsonl|meta\.json|jsonl\.record)",
        re.ASCII,
    )
    folder_field = "cwd"
    separators = (",", ":")

    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        paths = () if "/" in prefix else _projects(env).glob(f"*/{glob.escape(prefix)}*.jsonl")
        return [log for path in paths if (log := _conversation_log(path))]

    def locate(self, conversation: str, env: Env) -> Log | None:
        if "/" in conversation:
            return None
        projects, names = _projects(env), []
        with suppress(OSError):
            names = os.listdir(projects)
        # A working agent's log is looked for again and again, among hundreds of projects.
        places = (f"{projects}/{name}/{conversation}.jsonl" for name in names)
        paths = map(Path, filter(os.path.exists, places))
        return newest(map(_conversation_log, paths), conversation)

    def read_thread(self, log: Log, cursor: str, is_subagent: bool) -> Iterator[Batch]:
        from termdeck.agents.claude.log_records import ClaudeParser, ModelCallParser

        start = jsonl.resumed(log.path, cursor)
        if log.conversation == _MODEL_CALLS:
            return jsonl.batches(log.path, ModelCallParser(start))
        return jsonl.batches(log.path, ClaudeParser(start, is_subagent))

    def origin(self, subagent: Log) -> SubagentOrigin:
        if subagent.conversation == _MODEL_CALLS:
            return SubagentOrigin("", call=_MODEL_CALLS)
        meta = object_in(subagent.path.with_suffix(".meta.json"))
        kind = string(meta.get("name")) or string(meta.get("agentType")) or "subagent"
        task, call = string(meta.get("description")), string(meta.get("toolUseId"))
        return SubagentOrigin(
            name=subagent_name(kind, task),
            call=key_in(string(meta.get("parentAgentId")), call) if call else "",
            depth=count(meta.get("spawnDepth")),
        )

    def account(self, env: Env) -> Path:
        return _home(env)

    def open_conversation(self, pid: int, started_at: float, env: Env) -> str | None:
        path = _home(env) / "sessions" / f"{pid}.json"
        with suppress(OSError):
            # An older file is from an earlier process with the same pid.
            fresh = path.stat().st_mtime > started_at - CLOCK_SLACK
            return string(object_in(path).get("sessionId")) if fresh else ""
        return None

    def folder(self, cwd: str, env: Env) -> Path:
        return _projects(env) / _project_name(os.path.realpath(cwd))

    def own_files(self, log: Log) -> dict[str, Path]:
        subagents = [subagent.path for subagent in log.subagents]
        descriptions = (path.with_suffix(".meta.json") for path in subagents)
        paths = [log.path, *subagents, *filter(Path.is_file, descriptions)]
        return {str(path.relative_to(log.path.parent)): path for path in paths}


def _home(env: Env) -> Path:
    return agent_folder(env, "CLAUDE_CONFIG_DIR", ".claude")


def _projects(env: Env) -> Path:
    return _home(env) / "projects"


def _project_name(folder: str) -> str:
    """Claude Code's name for a folder. JavaScript counts an emoji as two characters."""
    units = array("H", os.fsencode(folder).decode(errors="replace").encode("utf-16"))[1:]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_PROJECT_NAME:
        return name
    # It cuts a long one, and adds the path's hash as Java would work it out, in base 36.
    code = 0
    for unit in units:
        code = (code * 31 + unit) % 2**32
    code, digits = min(code, 2**32 - code), ""
    while code or not digits:
        code, digit = divmod(code, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_LONGEST_PROJECT_NAME]}-{digits}"


def _conversation_log(path: Path) -> Log | None:
    log = None if path.name.startswith(_SUBAGENT) else jsonl.file_log(path.stem, path)
    folder = path.with_suffix("") / "subagents"
    if log is None or not folder.is_dir():
        return log
    subagents = [
        jsonl.file_log(file.stem.removeprefix(_SUBAGENT), file)
        for file in sorted(folder.rglob(f"{_SUBAGENT}*.jsonl"))
    ]
    return with_subagents(log, [*subagents, jsonl.file_log(_MODEL_CALLS, folder / _MODEL_CALLS)])


LOGS = ClaudeLogs()
