"""All of ralph's conversations: finding, opening, copying and removing them."""

import fcntl
import os
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from termdeck.agents.logs.base import Log
from termdeck.agents.logs.jsonl import first_record
from termdeck.agents.ralph.logs import logs_in
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths, private_folder
from termdeck.core.text import one_line
from termdeck.ralph.conversation import GRANTS, RalphConversation
from termdeck.ralph.journal import ConversationJournal, DamagedJournal, journal_folder
from termdeck.ralph.outcomes import BadUsage


class ConversationInUse(TermdeckError):
    """Another ralph has the conversation open."""


@dataclass(frozen=True)
class ConversationLogs:
    paths: Paths

    def logs(self, prefix: str = "") -> list[Log]:
        """Newest first."""
        logs = logs_in(journal_folder(self.paths), prefix)
        return sorted(logs, key=lambda log: -log.modified_at)

    def resolve(self, prefix: str) -> str:
        ids = [log.conversation for log in self.logs(prefix)] if prefix else []
        if len(ids) == 1:
            return ids[0]
        problem = "several conversations begin with" if ids else "there is no conversation"
        raise TermdeckError(
            f"{problem} `{one_line(prefix)}`; `termdeck ralph sessions list` shows them"
        )

    def latest(self, workspace: Path) -> str | None:
        """The id of the workspace's newest conversation. A damaged one counts if it names it."""
        for log in self.logs():
            with suppress(OSError):
                if folder := first_record(log.path).get("workspace"):
                    if folder == str(workspace):
                        return log.conversation
                elif f'"{workspace}"'.encode(errors="replace") in log.path.read_bytes():
                    return log.conversation
        return None

    def folder(self, id: str) -> str:
        """The workspace that a conversation last ran in; "" if its log is damaged."""
        try:
            return str(self.read(id).start["workspace"])
        except DamagedJournal:
            return ""

    def read(self, id: str) -> RalphConversation:
        """Raises DamagedJournal."""
        conversation = RalphConversation(ConversationJournal(self.paths, id))
        conversation.journal.refresh()
        if not conversation.journal.records:
            raise DamagedJournal(conversation.journal.path, 1)
        conversation.history()
        return conversation

    def new(self, id: str = "") -> RalphConversation:
        """An empty conversation. Its log is created with its first record."""
        try:
            journal = ConversationJournal(self.paths, str(uuid.UUID(id) if id else uuid.uuid4()))
        except ValueError:
            raise BadUsage("--session-id takes a UUID; leave it out to get a new one") from None
        if journal.path.exists():
            raise BadUsage(f"the conversation {journal.id} exists; go on with it by --resume")
        return RalphConversation(journal)

    def fork(self, parent: RalphConversation, id: str = "") -> RalphConversation:
        """Copy a conversation. The copy has a fresh budget, and no command is allowed in it yet."""
        copy = self.new(id)
        first = parent.start | {"parent": parent.id, "time": time.time()}
        left_out = ("start", *GRANTS)
        said = (one for one in parent.journal.live_records() if one["type"] not in left_out)
        copy.journal.extend([first, *(one | {"usage": {}} for one in said)])
        return copy

    @contextmanager
    def held(self, id: str) -> Iterator[None]:
        """Keep every other ralph out of a conversation."""
        path = private_folder(journal_folder(self.paths)) / f"{id}.lock"
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ConversationInUse(
                    f"another ralph has the conversation {id[:8]} open; end that one, or add --fork"
                ) from None
            try:
                yield
            finally:
                if not path.with_suffix(".jsonl").exists():
                    path.unlink(missing_ok=True)

    def is_held(self, id: str) -> bool:
        try:
            with self.held(id):
                return False
        except ConversationInUse:
            return True

    def clean(self, days: float) -> list[str]:
        """Remove the conversations that have been unused for `days`, and return their ids."""
        removed = []
        for log in self.logs():
            if time.time() - log.modified_at >= days * 86400:
                with suppress(ConversationInUse), self.held(log.conversation):
                    log.path.unlink(missing_ok=True)
                    removed.append(log.conversation)
        return removed

    def names_one(self, word: str) -> bool:
        """Whether `word` is meant as an id, and not as a prompt."""
        if re.fullmatch(r"[0-9a-f]{8}[0-9a-f-]*", word):
            return True
        return bool(re.fullmatch(r"[0-9a-f]{4,}", word) and self.logs(word))
