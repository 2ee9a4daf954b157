"""The transcripts as a command sees them: named by the user's words, and brought up to date first.

Everything here blocks.
"""

import time
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from termdeck.agents.logs.formats import LOG_FORMATS
from termdeck.core.conversation import Conversation
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.locks import is_locked
from termdeck.core.lookup import NoSuchSession, find_record
from termdeck.core.paths import Paths
from termdeck.core.session import SessionRecord
from termdeck.core.text import one_line
from termdeck.store.backups import copies_of
from termdeck.store.quotes import Quotes, erase_from_copies
from termdeck.store.transcript_backup import transcript_backup
from termdeck.transcripts.erasing import erase_output
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.origins import Origins
from termdeck.transcripts.quoting import quotes_of
from termdeck.transcripts.sources import Scope


@dataclass(frozen=True)
class ForgetResult:
    transcripts: list[str]
    erased: list[str]
    """The closed sessions whose raw output went too."""
    still_open: list[str]
    """The open sessions that still have the words on their screens."""
    not_erased: list[str]
    """The files and folders that may still hold them."""


@dataclass(frozen=True)
class Archive:
    index: Transcripts
    origins: Origins
    paths: Paths
    scan: Callable[[Scope], object]
    drop: Callable[..., object]
    """The two heavy writes, `Transcripts.scan` and `forget`, wherever the caller wants them run."""
    erase: Callable[[Quotes], bool]
    """From the main database. True if a server did it, and wiped the open panes too."""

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
        records = self.origins.records
        over = [one for one in records if one.closed and (one.ended_at or 0) < cutoff]
        # A conversation may have gone on elsewhere since its session was closed.
        ids = {found.id for found in old}
        over = [
            record
            for record in over
            if all(id in ids or not self.index.conversation(id) for id in self.origins.ids(record))
        ]
        spared = {one.id for one in records} - {one.id for one in over} - ids
        return self._forget(old, over, spared)

    def _forget(
        self, found: list[Conversation], records: list[SessionRecord], spared: Collection[str] = ()
    ) -> ForgetResult:
        wanted: dict[str, Conversation | None] = {
            id: None for record in records for id in self.origins.ids(record) or [record.id]
        }
        wanted |= {conversation.id: conversation for conversation in found}
        # The transcripts go last, so that whatever cuts this short, it can be asked for again.
        quotes = quotes_of(wanted, self.index, self.origins, self.paths)
        quotes = replace(quotes, spared=list(spared))
        wiped = self.erase(quotes) if wanted else False
        not_erased = erase_from_copies(self.paths.database, quotes) if wanted else []
        ids = set(quotes.sessions).difference(spared)
        sessions = [record for record in self.origins.records if record.id in ids]
        erased, still_open = [], []
        for record in sessions:
            if record.closed or (record.ended_at and not wiped):
                if erase_output(self.paths.session_folder(record.id)) and record.closed:
                    erased.append(record.id)
            elif not wiped or (self.origins.has_agent(record) and record.conversation in wanted):
                still_open.append(record.id)
        not_erased += filter(None, map(self._remove_own_log, wanted))
        if wanted:
            # A shell's transcript holds what the agent that was typed into it drew.
            self.drop(*wanted, *ids)
        database = self.paths.transcript_database
        not_erased += (*copies_of(database), *copies_of(transcript_backup(database)))
        if any(record.worker for record in sessions):
            not_erased.append(self.paths.data / "runs")
        not_erased += dict.fromkeys(filter(None, map(self._worktree_named_by_prompt, sessions)))
        forgotten = [conversation.id for conversation in found]
        return ForgetResult(forgotten, erased, still_open, list(map(str, not_erased)))

    def _worktree_named_by_prompt(self, record: SessionRecord) -> Path | None:
        """It and its branch hold the user's work, so they are named and not renamed."""
        home, folder = self.paths.worktrees.resolve(), Path(record.cwd)
        if record.named or record.worker or not folder.is_relative_to(home):
            return None
        worktree = home.joinpath(*folder.relative_to(home).parts[:2])
        is_named_by_agent = worktree.name.rstrip("-0123456789") == record.agent
        return worktree if worktree.exists() and not is_named_by_agent else None

    def _remove_own_log(self, conversation: str) -> Path | None:
        """The built-in agent's log is one of termdeck's own files. Returns it if it is in use."""
        for logs in LOG_FORMATS.values():
            folder = logs.folder("", self.origins.env)
            is_ours = folder and folder.parent == self.paths.data
            if is_ours and (log := logs.locate(conversation, self.origins.env)):
                lock = logs.held_file(conversation, self.origins.env)
                if lock and lock.exists() and is_locked(lock):
                    return log.path
                log.path.unlink(missing_ok=True)
        return None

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
