"""Find Claude Code's logs: `projects/<folder>/<id>.jsonl`, and its subagents' in `<id>/`."""

import glob
from collections.abc import Iterator
from pathlib import Path

from termdeck.agents.claude.log_records import ClaudeParser, ModelCallParser
from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Batch, Env, Log, agent_folder, newest
from termdeck.agents.logs.fields import count, parse_object, string
from termdeck.agents.logs.threads import Origin, ThreadedLogs, key_in, with_subagents

_SUBAGENT = "agent-"
_MODEL_CALLS = "model-calls/calls.jsonl.record"


class ClaudeLogs(ThreadedLogs):
    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        paths = () if "/" in prefix else _projects(env).glob(f"*/{glob.escape(prefix)}*.jsonl")
        return [log for path in paths if (log := _conversation_log(path))]

    def locate(self, conversation: str, env: Env) -> Log | None:
        if "/" in conversation:
            return None
        paths = (folder / f"{conversation}.jsonl" for folder in _projects(env).glob("*"))
        return newest(map(_conversation_log, paths), conversation)

    def read_thread(self, log: Log, cursor: str, is_subagent: bool) -> Iterator[Batch]:
        start = jsonl.resumed(log.path, cursor)
        if log.conversation == _MODEL_CALLS:
            return jsonl.batches(log.path, ModelCallParser(start))
        return jsonl.batches(log.path, ClaudeParser(start, is_subagent))

    def origin(self, subagent: Log) -> Origin:
        if subagent.conversation == _MODEL_CALLS:
            return Origin("", call=_MODEL_CALLS)
        try:
            meta = parse_object(subagent.path.with_suffix(".meta.json").read_text(errors="replace"))
        except OSError:
            meta = {}
        kind = string(meta.get("name")) or string(meta.get("agentType")) or "subagent"
        task, call = string(meta.get("description")), string(meta.get("toolUseId"))
        return Origin(
            name=f"{kind} ({task})" if task else kind,
            call=key_in(string(meta.get("parentAgentId")), call) if call else "",
            depth=count(meta.get("spawnDepth")),
        )


def _projects(env: Env) -> Path:
    return agent_folder(env, "CLAUDE_CONFIG_DIR", ".claude") / "projects"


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
