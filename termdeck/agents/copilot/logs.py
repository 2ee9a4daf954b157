"""Find Copilot's logs: `session-state/<id>/events.jsonl`. Its subagents write there too."""

import glob
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import CLOCK_SLACK, Batch, Env, Log, Summary, agent_folder
from termdeck.agents.logs.fields import Json, mapping, parse_object, string, text_in
from termdeck.agents.logs.moving import CONVERSATION, MovableLogs, rewrite_log
from termdeck.agents.request import Request
from termdeck.core.errors import TermdeckError

_EVENTS = "events.jsonl"
_PLAN = "plan.md"
_FOREGROUND = re.compile(rb"\] Registering foreground session: ([\w-]+)$", re.MULTILINE)
_NAME = re.compile(r"""^name: (?:'(?P<single>.*)'|(?P<plain>[^"'|>\n].*))$""", re.MULTILINE)
_FOLDER_EVENTS = ("session.start", "session.resume", "session.context_changed")


class CopilotLogs(MovableLogs):
    folder_variables = ("COPILOT_HOME",)
    log_name = re.compile(rf"(?P<id>{CONVERSATION})/events\.jsonl")

    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        folders = () if "/" in prefix else _sessions(env).glob(f"{glob.escape(prefix)}*")
        return list(filter(None, map(_log_in, folders)))

    def locate(self, conversation: str, env: Env) -> Log | None:
        is_plain = re.fullmatch(r"[\w-]+", conversation)
        return _log_in(_sessions(env) / conversation) if is_plain else None

    def read(self, log: Log, cursor: str = "") -> Iterator[Batch]:
        from termdeck.agents.copilot.log_records import CopilotParser

        start = jsonl.resumed(log.path, cursor)
        former = jsonl.LogCursor.loads(cursor).prompts if cursor and not start.offset else ()
        parser = CopilotParser(start, log, former)
        for batch in jsonl.batches(log.path, parser):
            yield replace(batch, state=replace(batch.state, running=parser.running))

    def tail(self, log: Log) -> str:
        return jsonl.tail_cursor(log.path)

    def account(self, env: Env) -> Path:
        return _home(env)

    def waiting_requests(self, conversation: str, env: Env, summary: Summary) -> list[Request]:
        from termdeck.agents.copilot.requests import waiting_requests

        log = self.locate(conversation, env)
        return waiting_requests(log.path, summary) if log else []

    def open_conversation(self, pid: int, started_at: float, env: Env) -> str | None:
        """One process may hold several, and only its own log says which of them it shows.

        Where the user has moved or silenced that log, the conversation last locked is taken.
        """
        for path in _written_since(started_at, _home(env).glob(f"logs/process-*-{pid}.log")):
            with suppress(OSError):
                if shown := _FOREGROUND.findall(path.read_bytes()):
                    return str(shown[-1].decode())
        locks = _written_since(started_at, _sessions(env).glob(f"*/inuse.{pid}.lock"))
        return locks[0].parent.name if locks else None

    def copy(self, conversation: str, new: str, cwd: str, env: Env) -> None:
        """Copy the log as Copilot's `/fork` does. No flag does that."""
        if (log := self.locate(conversation, env)) is None:
            raise TermdeckError(f"Copilot has no log of the conversation {conversation}")

        def forked(line: bytes) -> bytes:
            if line.startswith(b'{"type":"session.start"'):
                return line.replace(conversation.encode(), new.encode())
            return line if line.endswith(b"\n") else b""  # The last may be half written.

        folder = _sessions(env) / new
        rewrite_log(log.path, folder / _EVENTS, forked)
        with suppress(FileNotFoundError):
            shutil.copy(log.path.with_name(_PLAN), folder)

    def folder(self, cwd: str, env: Env) -> Path:
        return _sessions(env)

    def name_of(self, log: Log) -> str:
        return f"{log.conversation}/{_EVENTS}"

    def own_files(self, log: Log) -> dict[str, Path]:
        plan = log.path.with_name(_PLAN)
        files = [log.path, plan] if plan.is_file() else [log.path]
        return {f"{log.conversation}/{file.name}": file for file in files}

    def is_part_of(self, conversation: str, name: str) -> bool:
        return name in (f"{conversation}/{_EVENTS}", f"{conversation}/{_PLAN}")

    def moved_line(self, line: bytes, old: str, new: str) -> bytes:
        record = parse_object(line) if b'"cwd"' in line else {}
        if old == new or record.get("type") not in _FOLDER_EVENTS:
            return line
        data = mapping(record.get("data"))
        context: Json = mapping(data.get("context")) or data
        for name in ("cwd", "gitRoot"):
            if (folder := Path(string(context.get(name)))).is_relative_to(old):
                context[name] = str(new / folder.relative_to(old))
        return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def _home(env: Env) -> Path:
    return agent_folder(env, "COPILOT_HOME", ".copilot")


def _sessions(env: Env) -> Path:
    return _home(env) / "session-state"


def _log_in(folder: Path) -> Log | None:
    return jsonl.file_log(folder.name, folder / _EVENTS, _title_in(folder))


def _title_in(folder: Path) -> str:
    """A name that YAML needs escapes or several lines for is only the first prompt."""
    if name := _NAME.search(text_in(folder / "workspace.yaml")):
        return name["plain"] or name["single"].replace("''", "'")
    return ""


def _written_since(started_at: float, paths: Iterator[Path]) -> list[Path]:
    """The newest first. An older file is from an earlier process with the same pid."""
    times = {}
    for path in paths:
        with suppress(OSError):
            times[path] = path.stat().st_mtime
    fresh = (path for path, time in times.items() if time > started_at - CLOCK_SLACK)
    return sorted(fresh, key=lambda path: -times[path])


LOGS = CopilotLogs()
