"""Read a conversation whose subagents each write a log of their own, as one.

The main thread is read first, and then each subagent whose file has changed. A subagent's entries
name the call that started it, and their keys begin with its id.
"""

import json
import time
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import (
    Batch,
    ConversationState,
    Log,
    LogFormat,
    in_subagent,
    subagent_call,
)
from termdeck.core.conversation import Details, Entry, Usage
from termdeck.core.dataclass import dataclass
from termdeck.core.gauges import latest_windows

_MAIN = ""
_SUBAGENT_TAIL_BYTES = 256 * 1024
_LINK_SECONDS = 10.0
"""How long a parent's log may take to say which call started a subagent."""


@dataclass(frozen=True)
class SubagentOrigin:
    """What a subagent's own files say of it."""

    name: str
    call: str = ""
    """The key of the call that started it."""
    depth: int = 0
    uncalled_at: float | None = None
    """When it began, if the agent started it by itself and not by a call."""


def with_subagents(log: Log, subagents: Iterable[Log | None]) -> Log:
    if not (found := tuple(filter(None, subagents))):
        return log
    return replace(
        log,
        modified_at=max(one.modified_at for one in (log, *found)),
        size=sum(one.size for one in (log, *found)),
        stamp=f"{log.stamp}:{jsonl.digest([one.stamp for one in found])}",
        subagents=found,
    )


def key_in(thread: str, key: str) -> str:
    """The key, in the whole conversation, of an entry of the subagent `thread`."""
    return f"{thread}/{key}" if thread else key


class ThreadedLogs(LogFormat):
    @abstractmethod
    def read_thread(self, log: Log, cursor: str, is_subagent: bool) -> Iterator[Batch]:
        """One thread alone. Its cursors are those of `jsonl`."""

    @abstractmethod
    def origin(self, subagent: Log) -> SubagentOrigin: ...

    def read(self, log: Log, cursor: str = "") -> Iterator[Batch]:
        threads = _Threads(cursor)
        changed = [(one, self.origin(one)) for one in log.subagents if threads.has_changed(one)]
        changed.sort(key=lambda pair: pair[1].depth)
        uncalled = [
            subagent_call(one.conversation, origin.name, origin.uncalled_at)
            for one, origin in changed
            if origin.uncalled_at is not None and one.conversation not in threads.calls
        ]
        for batch in self.read_thread(log, threads.stored.get(_MAIN, ""), is_subagent=False):
            if not batch.cursor:
                yield batch
                continue
            threads.advance(_MAIN, batch.cursor)
            threads.details = batch.details
            yield threads.whole(replace(batch, entries=_merged(batch.entries, uncalled)))
        for subagent, origin in changed:
            try:
                yield from self._read_subagent(threads, subagent, origin)
            except FileNotFoundError:
                continue

    def tail(self, log: Log) -> str:
        if log.size <= jsonl.TAIL_BYTES:
            return ""
        stored = {
            one.conversation: jsonl.tail_cursor(one.path, _SUBAGENT_TAIL_BYTES)
            for one in log.subagents
        }
        stored[_MAIN] = jsonl.tail_cursor(log.path)
        return json.dumps([{id: one for id, one in stored.items() if one}, {}, {}])

    def _read_subagent(
        self, threads: "_Threads", log: Log, origin: SubagentOrigin
    ) -> Iterator[Batch]:
        id, lead = log.conversation, list[Entry]()
        if id not in threads.calls:
            call = origin.call or threads.spawner(id)
            if not call and origin.uncalled_at is None and threads.may_yet_link(log):
                return
            if not call:
                lead = [subagent_call(id, origin.name, origin.uncalled_at or log.modified_at)]
            threads.calls[id] = call or lead[0].key
        last = None
        for last in self.read_thread(log, threads.stored.get(id, ""), is_subagent=True):
            threads.advance(id, last.cursor)
            entries = [
                in_subagent(replace(one, key=key_in(id, one.key)), origin.name, threads.calls[id])
                for one in last.entries
            ]
            ends = {key_in(id, key): at for key, at in last.call_ends.items()}
            batch = replace(last, entries=[*lead, *entries], rewinds=(), call_ends=ends)
            charges = {key_in(id, key): charge for key, charge in last.charges.items()}
            yield threads.whole(replace(batch, charges=charges))
            lead = []
        if last:
            threads.stamps[id] = log.stamp
            yield threads.whole(replace(last, entries=[], rewinds=(), call_ends={}, charges={}))


class _Threads:
    """How far each thread has been read. Together that is the conversation's cursor."""

    def __init__(self, cursor: str) -> None:
        self.stored: dict[str, str]
        self.calls: dict[str, str]
        self.stamps: dict[str, str]
        self.stored, self.calls, self.stamps = json.loads(cursor) if cursor else ({}, {}, {})
        self._cursors = {id: jsonl.LogCursor.loads(one) for id, one in self.stored.items()}
        self.details = Details()

    def has_changed(self, subagent: Log) -> bool:
        return self.stamps.get(subagent.conversation) != subagent.stamp

    def advance(self, thread: str, cursor: str) -> None:
        self.stored[thread], self._cursors[thread] = cursor, jsonl.LogCursor.loads(cursor)

    def spawner(self, subagent: str) -> str:
        """The key of the call that started it, if a log that has been read names one."""
        for thread, cursor in self._cursors.items():
            if call := cursor.spawned.get(subagent):
                return key_in(thread, call)
        return ""

    def may_yet_link(self, subagent: Log) -> bool:
        """Whether a pending call may still name it, which it does with its result at the latest."""
        is_fresh = time.time() - subagent.modified_at < _LINK_SECONDS
        return is_fresh and any(cursor.calls for cursor in self._cursors.values())

    def whole(self, batch: Batch) -> Batch:
        """`batch` of one thread, as a batch of the conversation."""
        main, cursors = self._cursors[_MAIN], self._cursors.values()
        usage = sum((cursor.details.usage for cursor in cursors), Usage())
        denied_at = max(cursor.denied_at for cursor in cursors)
        return replace(
            batch,
            details=replace(self.details, usage=usage.at_least(main.total)),
            cursor=json.dumps([self.stored, self.calls, self.stamps]),
            offset=sum(cursor.offset for cursor in cursors),
            state=ConversationState(
                main.interrupted,
                main.compacted_at,
                denied_at,
                self._running(),
                main.context,
                latest_windows(window for cursor in cursors for window in cursor.windows),
            ),
        )

    def _running(self) -> dict[str, float]:
        """A subagent's log and its parent's may disagree on whether it works. The later wins."""
        latest = {id: (one.busy, one.active_at) for id, one in self._cursors.items() if id != _MAIN}
        for cursor in self._cursors.values():
            for id, (busy, at) in cursor.reported.items():
                # A parent may note the start of a quick subagent only after that has ended.
                if id not in latest or (not busy and at >= latest[id][1]):
                    latest[id] = busy, at
        return {
            self.calls.get(id) or self.spawner(id): at for id, (busy, at) in latest.items() if busy
        }


def _merged(entries: list[Entry], waiting: list[Entry]) -> list[Entry]:
    """`entries`, with each of `waiting` taken out and put before the first that is later."""
    waiting.sort(key=lambda entry: entry.time)
    merged = []
    for entry in entries:
        while waiting and waiting[0].time < entry.time:
            merged.append(waiting.pop(0))
        merged.append(entry)
    return merged
