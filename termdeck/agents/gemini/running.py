"""Which conversation a Gemini CLI process has open.

No file says so. But `logs.json` lists all that is typed into a process under the id that it started
with, and `/clear` begins a new log at once.
"""

import re
from contextlib import suppress
from pathlib import Path

import psutil

from termdeck.agents.gemini.projects import project_folder
from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Env
from termdeck.agents.logs.fields import iso_time, mappings, parse_object, string, text_in
from termdeck.agents.logs.moving import CONVERSATION

_NAMED = re.compile(rf"\0(?:--session-id|--resume|-r)[\0=]({CONVERSATION})\0")
_CLEARS = re.compile(r"/(clear|new)(\s|\Z)")
_BROWSES = re.compile(r"/(resume|chat)\s*\Z")
_CLEARING_SECONDS = 60
"""The user's own hooks run between the command and the new log."""


def conversation_of(pid: int, started_at: float, env: Env) -> str:
    """Empty if the process chose its own id, or the user may have picked another from a list."""
    try:
        process = psutil.Process(pid)
        named, cwd = _NAMED.search("\0".join([*process.cmdline(), ""])), process.cwd()
    except psutil.Error:
        return ""
    if named is None:
        return ""
    folder = project_folder(cwd, env)
    typed = mappings(parse_object(f'{{"all": {text_in(folder / "logs.json")}}}').get("all"))
    for line in reversed([one for one in typed if one.get("sessionId") == named[1]]):
        text, at = string(line.get("message")), iso_time(line.get("timestamp"))
        if at < started_at:
            break
        if _BROWSES.match(text):
            return ""
        if _CLEARS.match(text):
            return _begun_after(folder, at)
    return named[1]


def _begun_after(folder: Path, time: float) -> str:
    begun = []
    for path in folder.glob("chats/session-*.jsonl"):
        with suppress(OSError):
            header = jsonl.first_record(path) if path.stat().st_mtime > time - 1 else {}
            if 0 <= (delay := iso_time(header.get("startTime")) - time) < _CLEARING_SECONDS:
                begun.append((delay, string(header.get("sessionId"))))
    return min(begun, default=(0, ""))[1]
