"""Find pi's logs: `sessions/--<folder>--/<time>_<id>.jsonl`."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import CLOCK_SLACK, Batch, Env, Log
from termdeck.agents.logs.fields import parse_object, string
from termdeck.agents.logs.moving import MovableLogs
from termdeck.agents.pi.home import HOME_VARIABLE, SESSIONS_VARIABLE, agent_home, chosen_sessions
from termdeck.core.files import replace_file
from termdeck.core.paths import private_folder


class PiLogs(MovableLogs):
    folder_for_each_project = True
    folder_variables = (HOME_VARIABLE, SESSIONS_VARIABLE)
    log_name = re.compile(r"[\dTZ-]{1,40}_(?P<id>[A-Za-z0-9][\w.-]{0,150})\.jsonl", re.ASCII)
    folder_field = "cwd"
    separators = (",", ":")

    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        if "/" in prefix or "\0" in prefix:
            return []
        name, chosen = f"*_{glob.escape(prefix)}*.jsonl", chosen_sessions(env)
        paths = {*_projects(env).glob(f"*/{name}"), *(chosen.glob(name) if chosen else ())}
        named = ((self.conversation_in(path.name), path) for path in sorted(paths))
        logs = (jsonl.file_log(id, path) for id, path in named if id and id.startswith(prefix))
        return [log for log in logs if log]

    def read(self, log: Log, cursor: str = "") -> Iterator[Batch]:
        from termdeck.agents.pi.log_records import PiParser

        yield from jsonl.batches(log.path, PiParser(jsonl.resumed(log.path, cursor), log.path))

    def tail(self, log: Log) -> str:
        return jsonl.tail_cursor(log.path)

    def open_conversation(self, pid: int, started_at: float, env: Env) -> str | None:
        from termdeck.agents.pi.channel import conversations_folder

        path = conversations_folder() / str(pid)
        with suppress(OSError):
            # An older file is from an earlier process with the same pid.
            fresh = path.stat().st_mtime > started_at - CLOCK_SLACK
            text = path.read_text(errors="replace")
            return text.strip() if fresh and text.endswith("\n") else ""
        return None

    def folder(self, cwd: str, env: Env) -> Path:
        name = re.sub(r"[/\\:]", "-", os.path.realpath(cwd).removeprefix("/"))
        return _projects(env) / f"--{name}--"

    def place_for(self, name: str, cwd: str, env: Env) -> Path:
        return (chosen_sessions(env) or self.folder(cwd, env)) / name

    def relocate(self, conversation: str, cwd: str, program: Sequence[str], env: Env) -> None:
        """pi looks for an id only among its folder's logs, and works where the header says."""
        if (log := self.locate(conversation, env)) is None:
            return
        header, _, rest = log.path.read_bytes().partition(b"\n")
        old, new = parse_object(header).get("cwd"), os.path.realpath(cwd)
        if old == new:
            return
        target = self.place_for(log.path.name, cwd, env)
        private_folder(target.parent)
        replace_file(
            log.path, self.moved_line(header + b"\n", string(old), new) + rest, durable=True
        )
        log.path.rename(target)


def _projects(env: Env) -> Path:
    return agent_home(env) / "sessions"


LOGS = PiLogs()
