"""Move an agent's own log of a conversation to another home and folder. Everything here blocks."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Env, agent_folder
from termdeck.agents.logs.fields import mapping, string
from termdeck.agents.logs.formats import LOG_FORMATS
from termdeck.agents.logs.ralph import FOLDER as RALPH_FOLDER

MOVABLE = ("claude", "codex", "ralph")
"""OpenCode keeps all its conversations in one database, which is its own to write."""
CONVERSATION = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

_ROLLOUT = re.compile(rf"rollout-(\d{{4}})-(\d\d)-(\d\d)T\d\d-\d\d-\d\d-({CONVERSATION})\.jsonl")
_PLAIN = re.compile(rf"({CONVERSATION})\.jsonl")
# Codex's stay as they are: a fork points into its parent's log by byte offset.
_FOLDER_FIELDS = {"claude": "cwd", "ralph": "workspace"}


def log_files(format: str, conversation: str, env: Env) -> Iterator[Path]:
    """Its own log, then those that hold its earlier history."""
    seen = set()
    while format in MOVABLE and conversation and conversation not in seen:
        seen.add(conversation)
        log = LOG_FORMATS[format].locate(conversation, env)
        if log is None or conversation_in(format, log.path.name) is None:
            return
        yield log.path
        meta = mapping(jsonl.first_record(log.path).get("payload"))
        conversation = string(meta.get("forked_from_id"))


def conversation_in(format: str, name: str) -> str | None:
    """None unless `name` is one that this agent gives its logs."""
    match = (_ROLLOUT if format == "codex" else _PLAIN).fullmatch(name)
    return match.groups()[-1] if match and format in MOVABLE else None


def log_folder(format: str, folder: str, env: Env) -> Path | None:
    """The narrowest folder that holds what the agent logs while it runs in `folder`."""
    project = re.sub(r"[^A-Za-z0-9]", "-", os.path.realpath(folder))[:200]
    data = agent_folder(env, "XDG_DATA_HOME", ".local/share")
    return {
        "claude": agent_folder(env, "CLAUDE_CONFIG_DIR", ".claude") / "projects" / project,
        "codex": agent_folder(env, "CODEX_HOME", ".codex") / "sessions",
        "opencode": data / "opencode",
        "ralph": data / "termdeck" / RALPH_FOLDER,
    }.get(format)


def place_for(format: str, name: str, folder: str, env: Env) -> Path:
    """Where the agent looks for the log `name`, when it runs in `folder`."""
    day = rollout.groups()[:3] if (rollout := _ROLLOUT.fullmatch(name)) else ()
    logs = log_folder(format, folder, env)
    assert logs, "only a movable format has logs with names"
    return Path(logs, *day, name)


def moved_line(format: str, line: bytes, old: str, new: str) -> bytes:
    """Only the record's own note of its folder changes. What was said stays as it was said."""
    field = _FOLDER_FIELDS.get(format)
    if field is None or old == new or f'"{field}"'.encode() not in line:
        return line
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return line
    folder = Path(string(mapping(record).get(field)))
    if not (folder.is_absolute() and folder.is_relative_to(old)):
        return line
    record[field] = str(new / folder.relative_to(old))
    separators = (",", ":") if format == "claude" else None
    return json.dumps(record, separators=separators).encode() + b"\n"
