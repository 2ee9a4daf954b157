"""Find Qwen Code's logs: `projects/<folder>/chats/<id>.jsonl`, and `subagents/<id>/` beside it."""

import glob
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import CLOCK_SLACK, Batch, Env, Log, agent_folder, newest
from termdeck.agents.logs.fields import count, number, object_in, parse_object, string
from termdeck.agents.logs.moving import CONVERSATION, MovableLogs, rewrite_log
from termdeck.agents.logs.threads import SubagentOrigin, ThreadedLogs, key_in, with_subagents
from termdeck.agents.request import subagent_name
from termdeck.core.errors import TermdeckError

_SUBAGENT = "agent-"


class QwenLogs(ThreadedLogs, MovableLogs):
    folder_for_each_project = True
    folder_variables = ("QWEN_HOME", "QWEN_RUNTIME_DIR")
    subagent_file = re.compile(
        rf"subagents/(?P<id>{CONVERSATION})/{_SUBAGENT}[\w-]{{1,200}}\.(?:jsonl|meta\.json)",
        re.ASCII,
    )
    folder_field = "cwd"
    separators = (",", ":")

    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        pattern = f"*/chats/{glob.escape(prefix)}*.jsonl"
        paths = () if "/" in prefix else _projects(env).glob(pattern)
        # It keeps other files there, such as `<id>.ledger.jsonl`.
        return [log for path in paths if "." not in path.stem and (log := _conversation_log(path))]

    def locate(self, conversation: str, env: Env) -> Log | None:
        if "/" in conversation:
            return None
        paths = (folder / "chats" / f"{conversation}.jsonl" for folder in _projects(env).glob("*"))
        return newest(map(_conversation_log, paths), conversation)

    def read_thread(self, log: Log, cursor: str, is_subagent: bool) -> Iterator[Batch]:
        from termdeck.agents.qwen.log_records import QwenParser

        return jsonl.batches(log.path, QwenParser(jsonl.resumed(log.path, cursor), is_subagent))

    def origin(self, subagent: Log) -> SubagentOrigin:
        meta = object_in(subagent.path.with_suffix(".meta.json"))
        kind, call = string(meta.get("agentType")) or "subagent", string(meta.get("toolUseId"))
        return SubagentOrigin(
            name=subagent_name(kind, string(meta.get("description"))),
            call=key_in(string(meta.get("parentAgentId")), call) if call else "",
            depth=count(meta.get("depth")),
        )

    def open_conversation(self, pid: int, started_at: float, env: Env) -> str | None:
        """Its `sessions/<pid>.json` would be quicker to find, but holds a token.

        These files outlive their processes, so only those written since this one began count.
        """
        since, own = started_at - CLOCK_SLACK, []
        for chats in _projects(env).glob("*/chats"):
            with suppress(OSError):
                paths = chats.glob("*.runtime.json") if chats.stat().st_mtime > since else ()
                files = (object_in(path) for path in paths if path.stat().st_mtime > since)
                own += [file for file in files if file.get("pid") == pid]
        latest = max(own, key=lambda file: number(file.get("started_at")), default=None)
        return string(latest.get("session_id")) if latest else None

    def folder(self, cwd: str, env: Env) -> Path:
        # JavaScript counts an emoji as two characters.
        name = re.sub("[\U00010000-\U0010ffff]", "--", os.path.realpath(cwd))
        return _projects(env) / re.sub(r"[^A-Za-z0-9]", "-", name)

    def copy(self, conversation: str, new: str, cwd: str, env: Env) -> None:
        if (log := self.locate(conversation, env)) is None:
            raise TermdeckError("this conversation has no prompt yet, so there is nothing to copy")

        def forked(line: bytes) -> bytes:
            if not (record := parse_object(line)):
                return b""
            origin = {"sessionId": conversation, "messageUuid": record.get("uuid")}
            record |= {"sessionId": new, "cwd": os.path.realpath(cwd), "forkedFrom": origin}
            return json.dumps(record, separators=self.separators).encode() + b"\n"

        rewrite_log(log.path, self.place_for(f"{new}.jsonl", cwd, env), forked)

    def relocate(self, conversation: str, cwd: str, program: Sequence[str], env: Env) -> None:
        """It resumes only a log that lies in its folder's project, and names that folder."""
        if (log := self.locate(conversation, env)) is None:
            return
        old, new = string(jsonl.first_record(log.path).get("cwd")), os.path.realpath(cwd)
        if old == new or not old:
            return
        # The main log goes last, so that a move which is cut short is taken up again.
        for name, path in reversed(self.own_files(log).items()):
            target = self.place_for(name, cwd, env)
            rewrite_log(path, target, lambda line: self.moved_line(line, old, new))
            if not target.samefile(path):
                path.unlink()

    def own_files(self, log: Log) -> dict[str, Path]:
        subagents = [subagent.path for subagent in log.subagents]
        descriptions = (path.with_suffix(".meta.json") for path in subagents)
        paths = [*subagents, *filter(Path.is_file, descriptions)]
        project = log.path.parents[1]
        return {log.path.name: log.path} | {str(one.relative_to(project)): one for one in paths}

    def place_for(self, name: str, cwd: str, env: Env) -> Path:
        return self.folder(cwd, env) / ("chats" if self.conversation_in(name) else "") / name


def _projects(env: Env) -> Path:
    variable = "QWEN_RUNTIME_DIR" if env.get("QWEN_RUNTIME_DIR") else "QWEN_HOME"
    return agent_folder(env, variable, ".qwen") / "projects"


def _conversation_log(path: Path) -> Log | None:
    if (log := jsonl.file_log(path.stem, path)) is None:
        return None
    files = sorted((path.parents[1] / "subagents" / path.stem).glob(f"{_SUBAGENT}*.jsonl"))
    return with_subagents(log, (jsonl.file_log(x.stem.removeprefix(_SUBAGENT), x) for x in files))


LOGS = QwenLogs()
