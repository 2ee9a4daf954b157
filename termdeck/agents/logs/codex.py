"""Find Codex's logs, `sessions/Y/M/D/rollout-<time>-<id>.jsonl`, and follow their forks."""

import glob
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Batch, Env, Log, LogFormat, agent_folder
from termdeck.agents.logs.codex_records import CodexParser
from termdeck.agents.logs.fields import Json, count, mapping, parse_object, string
from termdeck.core.conversation import Details, Entry, Kind

_BEFORE_ID = "rollout-????-??-??T??-??-??-"
_FOLDERS = ("sessions", "archived_sessions")


class CodexLogs(LogFormat):
    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        home = agent_folder(env, "CODEX_HOME", ".codex")
        titles = _titles(home, prefix)
        found = (jsonl.file_log(id, path, titles.get(id, "")) for id, path in _files(home, prefix))
        return [log for log in found if log]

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
        found = dict(_files(home, parent)).get(parent)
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
