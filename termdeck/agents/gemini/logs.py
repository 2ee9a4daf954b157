"""Find Gemini CLI's logs: `chats/session-<time>-<8 of the id>.jsonl`, and `chats/<id>/*.jsonl`.

It resumes only what lies in the folder of the project that it runs in, so a conversation that goes
on elsewhere is moved. In a bundle a log is named by its whole id, as other agents' are.
"""

import glob
import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from termdeck.agents.gemini.log_calls import SUBAGENT_TOOL
from termdeck.agents.gemini.log_records import PARENT_FIELD, GeminiParser, prompt_text, with_header
from termdeck.agents.gemini.projects import (
    HOME_VARIABLE,
    claim_folder,
    gemini_folder,
    project_folder,
    project_of,
)
from termdeck.agents.gemini.running import conversation_of
from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Batch, Env, Log
from termdeck.agents.logs.fields import (
    Json,
    iso_time,
    mapping,
    mappings,
    parse_object,
    string,
    strings,
)
from termdeck.agents.logs.moving import CONVERSATION, MovableLogs, rewrite_log
from termdeck.agents.logs.threads import SubagentOrigin, ThreadedLogs, with_subagents
from termdeck.agents.request import subagent_name
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import private_folder
from termdeck.core.text import one_line

_ID_IN_NAME = 8
_ID = re.compile(r"[\w-]{1,100}", re.ASCII)


class GeminiLogs(ThreadedLogs, MovableLogs):
    folder_variables = (HOME_VARIABLE,)
    subagent_file = re.compile(rf"(?P<id>{CONVERSATION})/[\w-]{{1,100}}\.jsonl", re.ASCII)

    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        if prefix and not _ID.fullmatch(prefix):
            return []
        paths = gemini_folder(env).glob(f"tmp/*/chats/{_names(prefix)}")
        found = filter(None, map(_conversation_log, paths))
        return [log for log in found if log.conversation.startswith(prefix)]

    def read_thread(self, log: Log, cursor: str, is_subagent: bool) -> Iterator[Batch]:
        parser = GeminiParser(jsonl.resumed(log.path, cursor), log.path)
        parser.note_details(folder=project_of(log.path.parents[1]))
        return jsonl.batches(log.path, parser)

    def origin(self, subagent: Log) -> SubagentOrigin:
        call = _spawning_call(subagent)
        arguments = mapping(call.get("args"))
        kind, task = string(arguments.get("agent_name")), string(arguments.get("prompt"))
        name = subagent_name(kind or "subagent", one_line(task, 40))
        return SubagentOrigin(name, call=string(call.get("id")))

    def open_conversation(self, pid: int, started_at: float, env: Env) -> str | None:
        return conversation_of(pid, started_at, env)

    def folder(self, cwd: str, env: Env) -> Path:
        return project_folder(cwd, env) / "chats"

    def name_of(self, log: Log) -> str:
        return f"{log.conversation}.jsonl"

    def own_files(self, log: Log) -> dict[str, Path]:
        subagents = {f"{log.conversation}/{one.path.name}": one.path for one in log.subagents}
        return {self.name_of(log): log.path, **subagents}

    def place_for(self, name: str, cwd: str, env: Env) -> Path:
        chats = claim_folder(cwd, env) / "chats"
        if (conversation := self.conversation_in(name)) is None:
            return chats / name
        now, end = time.strftime("%Y-%m-%dT%H-%M", time.gmtime()), conversation[:_ID_IN_NAME]
        names = (f"session-{now}-{f'{number}-' if number else ''}{end}.jsonl" for number in count())
        return next(chats / one for one in names if not os.path.lexists(chats / one))

    def moved_line(self, line: bytes, old: str, new: str) -> bytes:
        return line if old == new else with_header(line, projectHash=_project_hash(new))

    def relocate(self, conversation: str, cwd: str, program: object, env: Env) -> None:
        log = self.locate(conversation, env)
        if log is None or log.path.parent == self.folder(cwd, env):
            return
        for name, path in reversed(self.own_files(log).items()):
            target = self.place_for(name, cwd, env)
            try:
                private_folder(target.parent)
                path.rename(target)
            except OSError as error:
                raise TermdeckError(f"{path} cannot be moved: {error.strerror}") from error

    def is_blank(self, conversation: str, env: Env) -> bool:
        if (log := self.locate(conversation, env)) is None:
            return True
        kept: list[str] = []
        for record in _records(log.path):
            if prompt_text(record):
                kept.append(string(record.get("id")))
            elif (first := string(record.get("$rewindTo"))) in kept:
                del kept[kept.index(first) :]
            elif removed := strings(mapping(record.get("$patch")).get("removeIds")):
                kept = [id for id in kept if id not in removed]
        return not kept

    def copy(self, conversation: str, new: str, cwd: str, env: Env) -> None:
        if (log := self.locate(conversation, env)) is None:
            raise TermdeckError(f"Gemini CLI has no log of conversation {conversation} to copy")
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        header = {"sessionId": new, "startTime": now, "projectHash": _project_hash(cwd)}
        header[PARENT_FIELD] = conversation

        def forked(line: bytes) -> bytes:
            return with_header(line, **header) if line.endswith(b"\n") else b""

        rewrite_log(log.path, self.place_for(f"{new}.jsonl", cwd, env), forked)


def _names(prefix: str) -> str:
    start = glob.escape(prefix[:_ID_IN_NAME])
    return f"session-*-{start}{'?' * max(0, _ID_IN_NAME - len(prefix))}.jsonl"


def _project_hash(cwd: str) -> str:
    return hashlib.sha256(os.fsencode(os.path.realpath(cwd))).hexdigest()


def _records(path: Path, holding: bytes = b"") -> Iterator[Json]:
    with suppress(OSError), path.open("rb") as file:
        while line := file.readline(jsonl.LONGEST_LINE):
            if holding in line:
                yield parse_object(line)


def _conversation_log(path: Path) -> Log | None:
    """None until it has a prompt: each process logs as it starts, and cannot resume just that."""
    if (log := jsonl.file_log("", path)) is None:
        return None
    records = _records(path)
    id = string(next(records, {}).get("sessionId"))
    if not (_ID.fullmatch(id) and any(map(prompt_text, records))):
        return None
    files = sorted((path.parent / id).glob("*.jsonl"))
    subagents = [jsonl.file_log(file.stem, file) for file in files]
    return with_subagents(replace(log, conversation=id), subagents)


def _spawning_call(subagent: Log) -> Json:
    """A call names its subagent only when that has ended. Until then, the prompt has to tell."""
    records, folder = _records(subagent.path), subagent.path.parent
    began = iso_time(next(records, {}).get("startTime"))
    prompt = next(filter(None, map(prompt_text, records)), "")
    calls = {
        string(call.get("id")): call
        for parent in folder.parent.glob(_names(folder.name))
        for record in _records(parent, f'"{SUBAGENT_TOOL}"'.encode())
        if iso_time(record.get("timestamp")) <= began
        for call in mappings(record.get("toolCalls"))
        if call.get("name") == SUBAGENT_TOOL
    }
    fitting = [
        call
        for call in calls.values()
        if not call.get("agentId") and string(mapping(call.get("args")).get("prompt")) in prompt
    ]
    named = (call for call in calls.values() if call.get("agentId") == subagent.conversation)
    return next(named, fitting[-1] if fitting else {})


LOGS = GeminiLogs()
