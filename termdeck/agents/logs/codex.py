"""Find Codex's logs, `sessions/Y/M/D/rollout-<time>-<id>.jsonl`, and follow their forks."""

import glob
import os
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Batch, Env, Log, LogFormat, agent_folder, newest
from termdeck.agents.logs.codex_records import CodexParser
from termdeck.agents.logs.fields import Json, count, mapping, parse_object, string
from termdeck.core.conversation import Details, Entry, Kind

_BEFORE_ID = "rollout-????-??-??T??-??-??-"
_FOLDERS = ("sessions", "archived_sessions")
_TIMED_ID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f-]+")
_ZONES = (-12 * 3600, 0, 14 * 3600)


class CodexLogs(LogFormat):
    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        home = agent_folder(env, "CODEX_HOME", ".codex")
        titles = _titles(home, prefix)
        found = (jsonl.file_log(id, path, titles.get(id, "")) for id, path in _files(home, prefix))
        return [log for log in found if log]

    def locate(self, conversation: str, env: Env) -> Log | None:
        home = agent_folder(env, "CODEX_HOME", ".codex")
        if not (paths := _files_of(home, conversation)):
            return None
        title = _titles(home, conversation).get(conversation, "")
        return newest((jsonl.file_log(conversation, path, title) for path in paths), conversation)

    def read(self, log: Log, cursor: str = "") -> Iterator[Batch]:
        start = jsonl.resumed(log.path, cursor)
        if start.offset == 0:
            meta = _meta(log.path)
            if _is_hidden(meta):
                return
            # These carry no cursor: a reader that stops among them starts over.
            for entries in _inherited(log.path, meta):
                yield Batch(entries, Details(), "")
        for batch in jsonl.batches(log.path, CodexParser(start)):
            yield replace(batch, details=replace(batch.details, title=log.title))

    def tail(self, log: Log) -> str:
        return jsonl.tail_cursor(log)


def _files(home: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    for folder in () if "/" in prefix else _FOLDERS:
        pattern = f"**/{_BEFORE_ID}{glob.escape(prefix)}*.jsonl"
        for name in glob.iglob(pattern, root_dir=home / folder, recursive=True):
            path = home / folder / name
            yield path.stem[len(_BEFORE_ID) :], path


def _files_of(home: Path, id: str) -> list[Path]:
    """An id begins with the time of its making, which names its folder in some time zone."""
    if made := _TIMED_ID.fullmatch(id):
        seconds = int(made[1] + made[2], 16) / 1000
        days = (time.strftime("%Y/%m/%d", time.gmtime(seconds + shift)) for shift in _ZONES)
        folders = [home / _FOLDERS[0] / day for day in set(days)]
        if found := [path for day in folders for path in day.glob(f"{_BEFORE_ID}{id}.jsonl")]:
            return found
    return [path for other, path in _files(home, id) if other == id]


def _titles(home: Path, prefix: str) -> dict[str, str]:
    try:
        with (home / "session_index.jsonl").open(encoding="utf-8-sig", errors="replace") as file:
            records = (parse_object(line) for line in file if prefix in line)
            return {string(row.get("id")): string(row.get("thread_name")) for row in records}
    except OSError:
        return {}


def _meta(path: Path) -> Json:
    return mapping(jsonl.first_record(path).get("payload"))


def _is_hidden(meta: Json) -> bool:
    """Subagents, and the threads that Codex starts for itself, such as the one that names."""
    return not mapping(meta.get("source")).keys().isdisjoint({"subagent", "internal"})


def _inherited(path: Path, meta: Json) -> Iterator[list[Entry]]:
    """A fork's log holds no history. That is in its ancestors' logs, each up to an ordinal."""
    home = next((folder.parent for folder in path.parents if folder.name in _FOLDERS), path.parent)
    ancestors: dict[Path, int] = {}
    while (parent := string(meta.get("forked_from_id"))) and (
        end := count(meta.get("forked_from_ordinal_exclusive"))
    ):
        found = next(iter(_files_of(home, parent)), None)
        if found is None or found in ancestors or not os.access(found, os.R_OK):
            yield [Entry(f"fork:{parent}", Kind.NOTICE, f"Forked from {parent}, whose log is gone")]
            break
        ancestors[found] = min([end, *ancestors.values()])
        meta = _meta(found)
    for ancestor, end in reversed(ancestors.items()):
        parser = CodexParser(jsonl.Cursor(), end)
        for batch in jsonl.batches(ancestor, parser):
            yield batch.entries
            if parser.ended:
                break
        yield list(parser.abandon_calls())
