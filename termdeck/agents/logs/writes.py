"""The tool calls with which an agent may have written files, and when each ran. It blocks."""

import asyncio
import math
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from termdeck.agents.logs.base import Log, LogFormat
from termdeck.agents.logs.formats import log_format
from termdeck.core.checkpoint import CallLog
from termdeck.core.child_process import run_in_child
from termdeck.core.conversation import Entry, EntryKind, ToolCall, ToolStatus
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.shell import UnreadableCommand, Words, simple_commands

_LONG_LOG_BYTES = 1 << 20
_HOOK_SECONDS = 5
# A subagent's own calls are in the log, so the call that starts it or waits for it adds nothing.
_HARMLESS_TOOLS = re.compile(
    "read|read_file|grep|glob|ls|list|list_dir|view_image|search(_codebase|_web)?|toolsearch"
    "|web_?(fetch|search)|todo(write|read)|update_plan|(enter|exit)planmode|skill"
    "|askuserquestion|ask_user|question|request_user_input"
    "|task(create|update|list|get)?|agent|subagent|(spawn|wait|close|invoke)_agent"
    "|read_many_files|list_directory|grep_search|google_web_search|write_todos|update_topic"
    "|(enter|exit)_plan_mode|complete_task|ask_user_question|todo_write|tool_search"
    "|view|report_intent|sql|(read|list)_(bash|agents?)|write_agent|task_complete",
    re.IGNORECASE,
)
_READING_PROGRAMS = frozenset(
    "cat cd cmp cut diff du echo false file grep head jq ls nl printf pwd rg sleep stat tail "
    "test tr true wc which".split()
)
_READING_GIT = frozenset("blame diff grep log ls-files rev-parse show status".split())
_DISCARDED_OUTPUT = re.compile(r"\s[12&]?>(&[12]|\s*/dev/null)(?![^\s;|&])")
_DIFF_HEADER = re.compile(r"^--- (.*)\n\+\+\+ (.*)$", re.MULTILINE)
_WORD = re.compile(r"""[^\s'"`\\;|&<>(){}=,]+""")


@dataclass(frozen=True)
class Write:
    """An edit, which says what it changes, or any other call, which may change anything."""

    began: float
    ended: float
    """Infinite while it has no result."""
    thread: str = ""
    files: frozenset[str] = frozenset()
    """An edit's files, by their real paths."""
    lines: frozenset[str] = frozenset()
    """What an edit adds and removes: `+` or `-`, and the line without its margins."""
    rewrites: bool = False
    """The edit gives a whole file, and may not say which lines it removes."""
    hooks_until: float = 0
    """Until then, a hook such as a formatter may still have been at an edit's files."""
    words: frozenset[str] = frozenset()
    """A command's words, some of which may be paths."""


@dataclass(frozen=True)
class LoggedWrites:
    calls: list[Write]
    logged_until: float
    """Later calls may be missing. Infinite once the log shows that the turn has ended."""


def logged_writes(source: CallLog, began: float, ended: float) -> LoggedWrites | None:
    """None if the log says nothing of that time. A long one is read by another process."""
    with suppress(TermdeckError, OSError):
        if log := log_format(source.format).locate(source.conversation, source.env):
            read = partial(_read, source.format, log, began, ended)
            return asyncio.run(run_in_child(read)) if log.size > _LONG_LOG_BYTES else read()
    return None


def _read(name: str, log: Log, began: float, ended: float) -> LoggedWrites | None:
    logs = log_format(name)
    tail = logs.tail(log)
    entries, ends, folder = _entries(logs, log, tail)
    if tail and not any(0 < entry.time < began for entry in entries if not entry.under):
        entries, ends, folder = _entries(logs, log, "")
    during = [one for one in entries if one.time <= ended and ends.get(one.key, one.time) >= began]
    if not during:
        return None
    calls, previous = [], began
    for entry in during:
        end = ends.get(entry.key, ended)
        if entry.tool and _may_write(entry.tool):
            # Some calls are logged only as they end.
            start = entry.time if entry.time < end else min(previous, end)
            call = _write(entry.tool, start, end, entry.under, folder)
            following = (one.time for one in during if one.time > end and one.under == entry.under)
            hooks_until = min(next(following, math.inf), end + _HOOK_SECONDS)
            calls.append(replace(call, hooks_until=hooks_until))
        previous = ends.get(entry.key, entry.time)
    last = next((entry for entry in reversed(during) if not entry.under), during[-1])
    return LoggedWrites(calls, math.inf if _ends_turn(last) else previous)


def _entries(logs: LogFormat, log: Log, cursor: str) -> tuple[list[Entry], dict[str, float], str]:
    entries: dict[str, Entry] = {}
    ends: dict[str, float] = {}
    folder = ""
    for batch in logs.read(log, cursor):
        entries |= {entry.key: entry for entry in batch.entries}
        ends |= batch.call_ends
        folder = batch.details.folder or folder
    return list(entries.values()), ends, folder


def _ends_turn(entry: Entry) -> bool:
    if entry.tool:
        return entry.tool.status in (ToolStatus.DENIED, ToolStatus.INTERRUPTED)
    return entry.kind not in (EntryKind.USER, EntryKind.THINKING)


def _may_write(call: ToolCall) -> bool:
    if call.status is ToolStatus.DENIED or _HARMLESS_TOOLS.fullmatch(call.name):
        return False
    if call.diff:
        return True
    try:
        return not all(map(_only_reads, simple_commands(_DISCARDED_OUTPUT.sub("", call.subject))))
    except UnreadableCommand:
        return True


def _only_reads(words: Words) -> bool:
    program, *arguments = words
    if program == "git":
        return bool(_READING_GIT.intersection(arguments[:1]))
    if program == "sed":
        return len(arguments) == 3 and bool(re.fullmatch(r"-n [\d,$]+p", " ".join(arguments[:2])))
    return program in _READING_PROGRAMS


def _write(call: ToolCall, began: float, ended: float, thread: str, folder: str) -> Write:
    if not call.diff:
        words = frozenset(map(os.path.normpath, _WORD.findall(call.subject)))
        return Write(began, ended, thread, words=words)
    # A diff has only the new name of a file that was moved.
    files = _real_paths(folder, {*named_in(call.diff), call.subject, *call.subject.split(", ")})
    changed = (line for line in call.diff.split("\n") if line.startswith(("+", "-")))
    lines = frozenset(line[0] + line[1:].strip() for line in changed)
    return Write(began, ended, thread, files, lines, rewrites="\n@@ -0,0 " in call.diff)


def named_in(diff: str) -> set[str]:
    return {name for pair in _DIFF_HEADER.findall(diff) for name in pair if "\0" not in name}


def _real_paths(folder: str, names: Iterable[str]) -> frozenset[str]:
    return frozenset(
        os.path.realpath(os.path.join(folder or "/", name)) for name in names if "\0" not in name
    )
