"""Codex's rollout files, and which of them belong together.

A thread is written to `sessions/Y/M/D/rollout-<time>-<id>.jsonl`. Each rewind goes on in a new
file, `rollout-<time>-<id>_<rollout id>.jsonl`. A subagent is a thread that names its parent.
"""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from pathlib import Path

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import Log
from termdeck.agents.logs.fields import Json, count, mapping, string
from termdeck.agents.logs.threads import with_subagents

FOLDERS = ("sessions", "archived_sessions")

_NAME = re.compile(r"rollout-(\d{4}-\d\d-\d\d)T\d\d-\d\d-\d\d-([^_]+?)(?:_(.+?))?\.jsonl(?:\.zst)?")
_TIMED_ID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f-]+")
_PARENT = re.compile(rb'"parent_thread_id":\s*"([^"]+)"')
_IS_SUBAGENT = re.compile(rb'"source":\s*\{\s*"(subagent|internal)"')
_HEAD_BYTES = 4096
_DAY_SECONDS = 86_400


class Rollouts:
    """One listing of a Codex home. With `since`, a thread's id, only of what can be as new."""

    def __init__(self, home: Path, since: str = "") -> None:
        found: defaultdict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
        for top in FOLDERS:
            for path, (day, thread, rollout) in _listed(str(home / top), _first_day(since)):
                # While Codex compresses a file, both forms exist.
                if rollout not in found[thread] or not path.endswith(jsonl.COMPRESSED):
                    found[thread][rollout] = day, path
        self._threads = dict(found)
        begun = ((files[min(files)][0], thread) for thread, files in found.items())
        self._unopened = sorted(begun, reverse=True)
        self._by_parent: defaultdict[str | None, list[str]] = defaultdict(list)

    def ids(self) -> list[str]:
        return list(self._threads)

    def files(self, thread: str) -> list[Path]:
        """The oldest first: a rollout's id begins with the time of its making."""
        return [Path(path) for _, (_, path) in sorted(self._threads.get(thread, {}).items())]

    def is_subagent(self, thread: str) -> bool:
        return self._parent(thread) is not None

    def log(self, thread: str, title: str = "") -> Log | None:
        """The thread's log, with the logs of its subagents."""
        log = self._own_log(thread, title)
        if log is None:
            return None
        family, seen = [log], {thread}
        for parent in family:
            for child in self._children(parent):
                if child not in seen and (found := self._own_log(child)):
                    seen.add(child)
                    family.append(found)
        return with_subagents(log, family[1:])

    def _own_log(self, thread: str, title: str = "") -> Log | None:
        parts = [log for path in self.files(thread) if (log := jsonl.file_log(thread, path, title))]
        if not parts:
            return None
        earlier = tuple(part.path for part in parts[:-1])
        return replace(parts[-1], earlier=earlier, size=sum(part.size for part in parts))

    def _children(self, parent: Log) -> list[str]:
        """A subagent starts while its parent is being written, so no later file is opened."""
        named = max(day for day, _ in self._threads[parent.conversation].values())
        last = max(named, _day(parent.modified_at + _DAY_SECONDS))
        while self._unopened and self._unopened[-1][0] <= last:
            _, thread = self._unopened.pop()
            self._by_parent[self._parent(thread)].append(thread)
        return self._by_parent[parent.conversation]

    def _parent(self, thread: str) -> str | None:
        """The parent's id. It is "" for a thread that Codex started, and None for the user's."""
        files = self._threads[thread]
        try:
            return _parent_in(files[min(files)][1])
        except OSError:
            return None


def name_parts(name: str) -> tuple[str, str, str] | None:
    """A rollout's day, its thread, and its own id if it follows a rewind."""
    match = _NAME.fullmatch(name)
    return (match[1], match[2], match[3] or "") if match else None


def meta(path: Path) -> Json:
    return mapping(jsonl.first_record(path).get("payload"))


def history(path: Path) -> Iterator[tuple[str, Path | None, int]]:
    """Where the history before a file's first record is, the latest stretch first.

    Each is a rollout's id, its file unless that is gone, and the ordinal at which it ends.
    """
    home = next((folder.parent for folder in path.parents if folder.name in FOLDERS), path.parent)
    seen = {path}
    while True:
        about = meta(path)
        base = mapping(about.get("history_base"))
        rollout = string(base.get("thread_id")) or string(about.get("forked_from_id"))
        end = count(base.get("end_ordinal_exclusive") or about.get("forked_from_ordinal_exclusive"))
        if not (rollout and end):
            return
        found = file_of(home, rollout)
        if found is None or found in seen or not os.access(found, os.R_OK):
            yield rollout, None, end
            return
        yield rollout, found, end
        seen.add(path := found)


def file_of(home: Path, rollout: str) -> Path | None:
    for top in FOLDERS:
        for path, (_, thread, own) in _listed(str(home / top), _first_day(rollout)):
            if rollout == (own or thread):
                return Path(path)
    return None


def _listed(
    folder: str, first_day: str, date: str = ""
) -> Iterator[tuple[str, tuple[str, str, str]]]:
    """The rollouts under `folder`, leaving the folders of days before `first_day` unopened."""
    with suppress(OSError), os.scandir(folder) as entries:
        # The earliest day first, since a rollout that is looked for lies near `first_day`.
        for entry in sorted(entries, key=attrgetter("name")):
            if parts := name_parts(entry.name):
                yield entry.path, parts
            elif entry.name.isdigit() and len(date) < len("2026-01-01"):
                inner = f"{date}-{entry.name}" if date else entry.name
                if inner >= first_day[: len(inner)]:
                    yield from _listed(entry.path, first_day, inner)


def _first_day(id: str) -> str:
    """An id begins with the time of its making, which names its folder in some time zone."""
    made = _TIMED_ID.fullmatch(id)
    return _day(int(made[1] + made[2], 16) / 1000 - _DAY_SECONDS) if made else ""


def _day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))


@lru_cache(maxsize=1 << 14)
def _parent_in(path: str) -> str | None:
    """The first record is long, but says this near its start, and never changes."""
    with jsonl.opened(Path(path)) as file:
        head = file.readline(_HEAD_BYTES)
    if len(head) < _HEAD_BYTES and not head.endswith(b"\n"):
        raise OSError("its first record is still being written")
    if not _IS_SUBAGENT.search(head):
        return None
    parent = _PARENT.search(head)
    return parent[1].decode(errors="replace") if parent else ""
