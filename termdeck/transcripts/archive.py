"""The transcripts as a command sees them: named by the user's words, and brought up to date first.

Everything here blocks.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass

from termdeck.core.conversation import Conversation
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.lookup import NoSuchSession, find_record
from termdeck.core.paths import Paths
from termdeck.core.session import SessionRecord
from termdeck.core.text import one_line
from termdeck.transcripts.erasing import erase_output
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.origins import Origins
from termdeck.transcripts.sources import Scope


@dataclass(frozen=True)
class ForgetResult:
    transcripts: list[str]
    erased: list[str]
    """The closed sessions whose raw output went too."""
    still_open: list[str]
    """The open sessions, whose raw output is kept."""


@dataclass(frozen=True)
class Archive:
    index: Transcripts
    origins: Origins
    paths: Paths
    scan: Callable[[Scope], object]
    drop: Callable[..., object]
    """The two heavy writes, `Transcripts.scan` and `forget`, wherever the caller wants them run."""

    def refresh(self) -> None:
        self.scan(self.origins.scope())

    def find(self, word: str) -> Conversation:
        """`word` is a session, a conversation's id, or the start of one."""
        if record := self._session(word):
            if found := self._of_session(record):
                return found[0]
            raise TermdeckError(
                f"{record.name} has no transcript: nothing has been said in it, or it was forgotten"
            )
        # Index only the logs that `word` may mean, so as not to wait for a long first scan.
        stale = self.index.stale(self.origins.scope())
        meant = [job.source for job in stale if word and job.log.conversation.startswith(word)]
        if meant or self.index.awaits_restoring():
            self.scan(Scope(tuple(meant), homes=()))
        return self.index.resolve(word)

    def forget(self, word: str) -> ForgetResult:
        record = self._session(word)
        found = self._of_session(record) if record else [self.find(word)]
        return self._forget(found, [record] if record else [])

    def forget_older_than(self, days: float) -> ForgetResult:
        if not days >= 0:
            raise UsageError(f"an age of {days:g} days makes no sense; give 0 or more")
        self.refresh()
        cutoff = time.time() - days * 86400
        old = [found for found in self.index.conversations() if found.updated_at < cutoff]
        closed = (one for one in self.origins.records if one.closed)
        return self._forget(old, [one for one in closed if (one.ended_at or 0) < cutoff])

    def _forget(self, found: list[Conversation], records: list[SessionRecord]) -> ForgetResult:
        ids = [conversation.id for conversation in found]
        if ids:
            self.drop(*ids)
        wanted = set(ids)
        holders = (one for one in self.origins.records if wanted & {*self.origins.ids(one)})
        sessions = {record.id: record for record in (*records, *holders)}.values()
        erased = [
            record.id
            for record in sessions
            if record.closed and erase_output(self.paths.session_folder(record.id))
        ]
        return ForgetResult(ids, erased, [record.id for record in sessions if not record.closed])

    def _session(self, word: str) -> SessionRecord | None:
        try:
            record = find_record(self.origins.records, word)
        except NoSuchSession:
            return None
        if word not in (record.id, record.name):
            others = {*self.index.starting(word)} - {*self.origins.ids(record)}
            if others:
                raise TermdeckError(
                    f"`{one_line(word)}` begins the ids of session {record.id} and of "
                    f"conversation {min(others)}; type more of it"
                )
        return record

    def _of_session(self, record: SessionRecord) -> list[Conversation]:
        if source := self.origins.source(record):
            self.scan(Scope((source,), homes=()))
        return [found for id in self.origins.ids(record) if (found := self.index.conversation(id))]
