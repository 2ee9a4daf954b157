"""Stored prompts: those that wait, and the latest of those that were sent."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from enum import StrEnum

import peewee

from termdeck.core.dataclass import dataclass
from termdeck.core.erasure import Erasure
from termdeck.core.secrets import masked
from termdeck.store.database import Database, explained, writing
from termdeck.store.fields import JsonField

_CLOCK_SLACK_SECONDS = 0.01
"""Allows for agents' logs, which round their times."""


class PromptStatus(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"
    """Stored before a key is typed, so that a new server knows to find out what became of it."""
    SUBMITTED = "submitted"
    FINISHED = "finished"
    """Its turn has ended."""
    FAILED = "not-submitted"
    REMOVED = "removed"


WAITING = (PromptStatus.QUEUED, PromptStatus.SENDING, PromptStatus.FAILED)


@dataclass
class QueuedPrompt:
    id: int
    session: str
    text: str
    key: str = ""
    """The caller's name for it. Asking again with the same key adds no second prompt."""
    position: int = 0
    status: PromptStatus = PromptStatus.QUEUED
    problem: str = ""
    """Why it waits, was not submitted, or had its turn cut short."""
    sent_at: float = 0
    launch: int = 0
    offset: int = 0
    """Which of the session's programs it was typed into, and how much that had printed."""
    reply: str = ""
    queued_at: float = 0
    held: bool = False
    """The turn before it went wrong, so it stays queued until the user lets it go on."""

    def sent_before(self, logged_at: float) -> bool:
        """Whether something in the agent's log can have come of this prompt."""
        return logged_at >= self.sent_at - _CLOCK_SLACK_SECONDS

    def for_the_record(self) -> "QueuedPrompt":
        """A copy to store. One that has yet to be sent keeps its secrets, or it would be lost."""
        text = self.text if self.status in WAITING else masked(self.text)
        return replace(self, text=text, reply=masked(self.reply), problem=masked(self.problem))

    def erase(self, erasure: Erasure) -> bool:
        """Drop its words if `erasure` covers it. Its key stays, so it is still not sent twice."""
        covered = erasure.covers(self.session, self.sent_at or self.queued_at)
        if erased := covered and self.status not in WAITING:
            self.text = self.reply = self.problem = ""
        return erased


class PromptRow(peewee.Model):
    id = peewee.IntegerField(primary_key=True)
    session = peewee.TextField()
    text = JsonField()
    key = JsonField()
    position = peewee.IntegerField()
    status = peewee.TextField()
    problem = JsonField()
    sent_at = peewee.FloatField()
    launch = peewee.IntegerField()
    offset = peewee.IntegerField()
    reply = JsonField()
    queued_at = peewee.FloatField()
    held = peewee.BooleanField()

    class Meta:
        table_name = "prompt"


def save_prompts(
    database: Database, prompts: Sequence[QueuedPrompt], forget: Sequence[int] = ()
) -> None:
    rows = [asdict(prompt.for_the_record()) for prompt in prompts]
    with writing(database):
        for row in rows:
            PromptRow.insert(row).on_conflict_replace().execute(database)
        if forget:
            PromptRow.delete().where(PromptRow.id.in_(forget)).execute(database)


def load_prompts(database: Database, session: str | None = None) -> list[QueuedPrompt]:
    """Oldest first."""
    query = PromptRow.select().order_by(PromptRow.id)
    if session is not None:
        query = query.where(PromptRow.session == session)
    with explained(database):
        rows = list(query.dicts().execute(database))
    return [QueuedPrompt(**row | {"status": PromptStatus(row["status"])}) for row in rows]
