"""Move an agent's own log of a conversation to another home and folder. Everything here blocks."""

import json
import os
import re
from array import array
from dataclasses import dataclass, field
from pathlib import Path

from termdeck.agents.codex import rollout_files
from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Env, agent_folder
from termdeck.agents.logs.fields import mapping, string
from termdeck.agents.logs.formats import LOG_FORMATS
from termdeck.agents.ralph.logs import FOLDER as RALPH_FOLDER

MOVABLE = ("claude", "codex", "ralph")
"""OpenCode keeps all its conversations in one database, which is its own to write."""
CONVERSATION = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

_ROLLOUT = re.compile(
    rf"rollout-(\d{{4}})-(\d\d)-(\d\d)T\d\d-\d\d-\d\d-(?P<id>{CONVERSATION})"
    rf"(?:_{CONVERSATION})?\.jsonl",
    re.ASCII,
)
_PLAIN = re.compile(rf"(?P<id>{CONVERSATION})\.jsonl")
_OF_SUBAGENT = re.compile(
    rf"(?P<id>{CONVERSATION})/subagents/(?:[\w-]{{1,100}}/){{0,4}}"
    r"[\w@-]{1,150}\.(?:jsonl|meta\.json|jsonl\.record)",
    re.ASCII,
)
# Codex's stay as they are: a fork points into its parent's log by byte offset.
_FOLDER_FIELDS = {"claude": "cwd", "ralph": "workspace"}
_LONGEST_PROJECT_NAME = 200


@dataclass(frozen=True)
class LogFiles:
    """A conversation's files, by the names that they have below the agent's folder of logs."""

    own: dict[str, Path] = field(default_factory=dict)
    """Its first log, then those after each rewind, and its subagents'."""
    inherited: dict[str, Path] = field(default_factory=dict)
    """Those of other conversations that hold its earlier history."""


def log_files(format: str, conversation: str, env: Env) -> LogFiles:
    """A compressed file has the name of its content, which `jsonl.opened` gives."""
    log = LOG_FORMATS[format].locate(conversation, env) if format in MOVABLE else None
    if log is None or conversation_in(format, _plain_name(log.path)) is None:
        return LogFiles()
    paths = [path for one in (log, *log.subagents) for path in (*one.earlier, one.path)]
    if format == "codex":
        ancestors = (path for _, path, _ in rollout_files.history(paths[0]) if path)
        own, inherited = ({_plain_name(one): one for one in some} for some in (paths, ancestors))
    else:
        paths += filter(Path.is_file, [path.with_suffix(".meta.json") for path in paths[1:]])
        own, inherited = {str(path.relative_to(log.path.parent)): path for path in paths}, {}
    return LogFiles(
        {name: path for name, path in own.items() if is_part_of(format, conversation, name)},
        {name: path for name, path in inherited.items() if conversation_in(format, name)},
    )


def conversation_in(format: str, name: str) -> str | None:
    """None unless `name` is one that this agent gives its logs."""
    match = (_ROLLOUT if format == "codex" else _PLAIN).fullmatch(name)
    return match["id"] if match and format in MOVABLE else None


def is_part_of(format: str, conversation: str, name: str) -> bool:
    """Whether `name` can be that of one of the conversation's own files."""
    if format == "codex":
        return conversation_in(format, name) is not None  # A subagent's is named like any other.
    match = _OF_SUBAGENT.fullmatch(name) if format == "claude" else None
    return conversation == (match["id"] if match else conversation_in(format, name))


def has_log(format: str, name: str, env: Env) -> bool:
    if format == "codex" and (parts := rollout_files.name_parts(name)):
        home = agent_folder(env, "CODEX_HOME", ".codex")
        return rollout_files.file_of(home, parts[2] or parts[1]) is not None
    return LOG_FORMATS[format].locate(conversation_in(format, name) or "", env) is not None


def log_folder(format: str, folder: str, env: Env) -> Path | None:
    """The narrowest folder that holds what the agent logs while it runs in `folder`."""
    match format:
        case "claude":
            projects = agent_folder(env, "CLAUDE_CONFIG_DIR", ".claude") / "projects"
            return projects / _project_name(os.path.realpath(folder))
        case "codex":
            return agent_folder(env, "CODEX_HOME", ".codex") / "sessions"
        case "opencode":
            return agent_folder(env, "XDG_DATA_HOME", ".local/share") / "opencode"
        case "ralph":
            return agent_folder(env, "XDG_DATA_HOME", ".local/share") / "termdeck" / RALPH_FOLDER
    return None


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


def _plain_name(path: Path) -> str:
    return path.name.removesuffix(jsonl.COMPRESSED)


def _project_name(folder: str) -> str:
    """Claude Code's name for a folder. It is JavaScript, to which an emoji is two characters."""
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
