"""Every transcript, offline: the one way in to the index.

Every method blocks, and may be called from any thread. `scan`, `refresh` and `forget` do heavy
work: the server leaves those to another process (see `follower`).
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from termdeck.core.conversation import Conversation, Entry, EntryKind, Turn
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.session import SessionRecord
from termdeck.core.text import one_line, visible
from termdeck.store import transcript_forgetting as forgetting
from termdeck.store import transcript_reads as reads
from termdeck.store import transcript_writes as writes
from termdeck.store.transcript_backup import restore_missing, transcript_backup
from termdeck.store.transcript_cap import keep_under
from termdeck.store.transcript_reads import Filter
from termdeck.store.transcript_schema import (
    POSITION_BITS,
    is_due,
    open_transcripts,
    reading,
)
from termdeck.store.transcript_search import latest_matches, matching_positions
from termdeck.store.transcript_shards import merge_shards
from termdeck.store.transcript_space import shrink
from termdeck.store.transcript_upgrading import upgrade_entries
from termdeck.store.transcript_words import Query, entry_text
from termdeck.transcripts.refresh import (
    NAMES_PER_REPORT,
    IndexJob,
    locate,
    run_jobs,
    scope_jobs,
    stale,
)
from termdeck.transcripts.sources import IndexProgress, Scope, SessionOutput, Source
from termdeck.transcripts.tree import Tree

__all__ = ["Filter", "Hit", "Query", "Transcripts"]

EVERYTHING = Filter()
HITS_EACH = 3
_END = 1 << POSITION_BITS
_SNIPPET_BEFORE, _SNIPPET_AFTER = 30, 150

Report = Callable[[IndexProgress], None]


@dataclass(frozen=True)
class Hit:
    conversation: Conversation
    position: int
    kind: EntryKind
    time: float
    snippet: str
    """The match and what is around it, on one line that is safe to print."""
    subagent: str = ""
    rewound: bool = False


class Transcripts:
    def __init__(self, paths: Paths, env: Mapping[str, str] = os.environ) -> None:
        """`env` says where the agents keep their logs."""
        self._paths, self._env = paths, env
        self._database = open_transcripts(paths.transcript_database)
        self.records: Callable[[], Iterable[SessionRecord]] = tuple
        """The sessions, which know of the handoffs between transcripts."""

    def forgotten_at(self, conversation: str) -> float:
        """What it held until then is forgotten. 0 if nothing is."""
        return writes.forgotten_at(self._database, conversation)

    def close(self) -> None:
        """Close the calling thread's connection. Each thread that has used it must do so."""
        self._database.close()

    def scan(self, scope: Scope, report: Report = lambda _: None) -> None:
        """Index what is new in `scope`."""
        forgetting.scrub(self._database)
        if is_due(self._database, "restoring"):
            _report_changes(self.restore(), report)
        self._run(self.stale(scope), report)

    def stale(self, scope: Scope) -> list[IndexJob]:
        """What a scan would read. Finding that out reads no log."""
        return stale(self._database, scope_jobs(scope, self._paths, self._env))

    def refresh(self, sources: Sequence[Source], report: Report = lambda _: None) -> None:
        """Index what is new in `sources` alone. One that has no log yet is passed over."""
        if self.awaits_restoring():
            restored = restore_missing(self._database, {one.conversation for one in sources})
            _report_changes(restored, report)
        self._run(self._jobs(sources), report)

    def awaits_restoring(self) -> bool:
        """Whether this is a new database, which the next scan fills from the last one's backup."""
        backup = transcript_backup(self._paths.transcript_database)
        return is_due(self._database, "restoring") and backup.exists()

    def restore(self) -> list[str]:
        """Take from the backup what is missing here. Returns those transcripts' ids."""
        return restore_missing(self._database)

    def tidy(self, total_cap: int) -> None:
        upgrade_entries(self._database)
        merge_shards(self._database, wholly=True)
        shrink(self._database)
        keep_under(self._database, total_cap)

    def conversations(
        self, where: Filter = EVERYTHING, limit: int | None = None
    ) -> list[Conversation]:
        """The most recently active first."""
        return list(map(self._with_handoffs(), reads.conversations(self._database, where, limit)))

    def count(self) -> int:
        return reads.count(self._database)

    def agents(self) -> list[str]:
        return reads.in_use(self._database, "agent")

    def folders(self) -> list[str]:
        return reads.in_use(self._database, "folder")

    def conversation(self, id: str) -> Conversation | None:
        found = self.conversations(Filter(conversation=id)) if id else []
        return found[0] if found else None

    def starting(self, prefix: str) -> list[str]:
        """A few of the ids that start so."""
        return reads.ids_starting(self._database, prefix, 3) if prefix else []

    def resolve(self, prefix: str) -> Conversation:
        """The conversation with this id, or the only one whose id starts so."""
        ids = self.starting(prefix)
        if len(ids) > 1 and ids[0] != prefix:
            raise TermdeckError(
                f"'{one_line(prefix)}' starts several conversations "
                f"({one_line(', '.join(ids))}); give more of the id"
            )
        if ids and (found := self.conversation(ids[0])):
            return found
        raise TermdeckError(
            f"there is no transcript '{one_line(prefix)}'; `termdeck transcript list` shows them"
        )

    def entries(self, id: str, start: int, stop: int) -> list[Entry]:
        """Those at the positions from `start` up to `stop`, as quickly anywhere in any length."""
        return reads.entries(self._database, id, start, stop)

    def tree(self, id: str) -> Tree:
        """Its entries in reading order."""
        return Tree(self._database, id)

    def turns(self, id: str) -> list[Turn]:
        return reads.turns(self._database, id, 0, _END, limit=-1, backwards=False)

    def next_turn(self, id: str, position: int, backwards: bool = False) -> Turn | None:
        """The nearest turn that starts after `position`, or before it."""
        start, stop = (0, position) if backwards else (position + 1, _END)
        return next(iter(reads.turns(self._database, id, start, stop, 1, backwards)), None)

    def search(
        self,
        typed: str,
        where: Filter = EVERYTHING,
        limit: int = 50,
        per_conversation: int = HITS_EACH,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> list[Hit]:
        """The latest hits of the latest conversations. `Query` says what matches."""
        query = Query.parse(typed)
        pattern, linked = query.pattern, self._with_handoffs()
        hits: list[Hit] = []
        with reading(self._database):
            for found, entries in latest_matches(self._database, query, where, per_conversation):
                hits += (_hit(linked(found), entry, pattern) for entry in entries)
                if len(hits) >= limit or cancelled():
                    break
        return hits[:limit]

    def search_within(self, id: str, typed: str) -> list[int]:
        """The positions of all of one conversation's matches, in order."""
        return matching_positions(self._database, Query.parse(typed), id)

    def forget(self, *ids: str) -> None:
        forgetting.forget(self._database, ids)

    def _with_handoffs(self) -> Callable[[Conversation], Conversation]:
        links = [link for one in self.records() if (link := one.handed_from) and link.successor]
        earlier = {link.successor: link.transcript for link in links}
        later = {link.transcript: link.successor for link in links}
        return lambda one: (
            replace(one, handed_from=earlier.get(one.id, ""), handed_to=later.get(one.id, ""))
            if one.id in earlier or one.id in later
            else one
        )

    def _run(self, jobs: Sequence[IndexJob], report: Report) -> None:
        run_jobs(self._database, jobs, report)
        if caps := [job.source.total_cap for job in jobs if isinstance(job.source, SessionOutput)]:
            _report_changes(keep_under(self._database, min(caps)), report)

    def _jobs(self, sources: Sequence[Source]) -> list[IndexJob]:
        located = (locate(source, self._paths, self._env) for source in sources)
        return [job for job in located if job]


def _report_changes(conversations: Sequence[str], report: Report) -> None:
    for start in range(0, len(conversations), NAMES_PER_REPORT):
        report(IndexProgress(changed=tuple(conversations[start : start + NAMES_PER_REPORT])))


def _hit(conversation: Conversation, entry: Entry, pattern: re.Pattern[str]) -> Hit:
    where = (conversation, entry.position, entry.kind, entry.time)
    return Hit(*where, _snippet(entry, pattern), entry.subagent, entry.rewound)


def _snippet(entry: Entry, pattern: re.Pattern[str]) -> str:
    text = entry_text(entry)
    found = next((m for m in pattern.finditer(text) if _starts_word(text, m.start())), None)
    at, end = found.span() if found else (0, 0)
    start, stop = max(0, at - _SNIPPET_BEFORE), end + _SNIPPET_AFTER
    if start:
        start = text.find(" ", start, at) + 1 or start
    shown = " ".join(visible(text[start:stop]).split())
    return ("…" if start else "") + shown + ("…" if stop < len(text) else "")


def _starts_word(text: str, at: int) -> bool:
    pair = text[max(0, at - 1) : at + 1]
    is_hump = pair[1:].isupper() and (not pair[0].isupper() or text[at + 1 : at + 2].islower())
    return at == 0 or is_hump or not (pair.isascii() and pair.isalnum())
