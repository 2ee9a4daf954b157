"""Stored sessions."""

from collections.abc import Iterable
from typing import Any

import peewee

from termdeck.core.secrets import masked, masked_words
from termdeck.core.session import (
    EndReason,
    HandedFrom,
    Image,
    SessionRecord,
    State,
    TypedAgent,
    UsageLimit,
)
from termdeck.store.database import Database, explained, writing
from termdeck.store.documents import DocumentRow
from termdeck.store.fields import JsonField
from termdeck.store.prompts import WAITING, PromptRow
from termdeck.store.rows import put_row, rows_where
from termdeck.store.session_notes import NoteRow


class SessionRow(peewee.Model):
    id = peewee.TextField(primary_key=True)
    name = peewee.TextField()
    agent = peewee.TextField()
    cwd = JsonField()
    created_at = peewee.FloatField()
    columns = peewee.IntegerField()
    lines = peewee.IntegerField()
    named = peewee.BooleanField()
    command = JsonField()
    model = peewee.TextField(null=True)
    permission = peewee.TextField(null=True)
    env = JsonField()
    conversation = peewee.TextField(null=True)
    launches = peewee.IntegerField()
    ended_at = peewee.FloatField(null=True)
    exit_code = peewee.IntegerField(null=True)
    end_reason = peewee.TextField(null=True)
    failure = peewee.TextField()
    interrupted = peewee.BooleanField()
    closed = peewee.BooleanField()
    asleep = peewee.BooleanField()
    worker = peewee.BooleanField()
    project = peewee.TextField()
    image = JsonField()
    container_removal = JsonField()
    typed_agent = JsonField()
    log_homes = JsonField()
    used_conversation = peewee.TextField(null=True)
    fork_parent = peewee.TextField(null=True)
    fork_conversation = peewee.TextField(null=True)
    pid = peewee.IntegerField(null=True)
    cut_off_conversation = peewee.TextField(null=True)
    last_state = peewee.TextField(null=True)
    last_state_since = peewee.FloatField(null=True)
    topic = peewee.TextField()
    task = peewee.TextField()
    limit = JsonField(column_name="usage_limit")
    handed_from = JsonField()
    fallback_agent = peewee.TextField()

    class Meta:
        table_name = "session"


def save_session(database: Database, record: SessionRecord) -> None:
    """Its command lines are stored with their secrets masked."""
    typed = record.typed_agent
    hidden = {
        "command": masked_words(record.command),
        "failure": masked(record.failure),
        "typed_agent": typed and vars(typed) | {"command": masked_words(typed.command)},
    }
    put_row(database, SessionRow, vars(record) | hidden)


def forget_sessions(database: Database, ids: Iterable[str]) -> None:
    """Delete the sessions, with their notes and the documents that are named after them."""
    with writing(database):
        for id in ids:
            SessionRow.delete().where(SessionRow.id == id).execute(database)
            NoteRow.delete().where(NoteRow.session == id).execute(database)
            DocumentRow.delete().where(DocumentRow.name.endswith(f"/{id}")).execute(database)


def sessions_with_unsent_text(database: Database) -> set[str]:
    """The ids of the sessions that have a draft, or a prompt that waits."""
    waiting = PromptRow.select(PromptRow.session).where(PromptRow.status.in_(WAITING))
    with explained(database):
        return {
            row[0] for row in (waiting | NoteRow.select(NoteRow.session)).tuples().execute(database)
        }


def load_sessions(database: Database) -> list[SessionRecord]:
    """Every session, oldest first."""
    return [_record(row) for row in rows_where(database, SessionRow, {}, "created_at")]


def _record(row: dict[str, Any]) -> SessionRecord:
    typed: dict[str, Any] = {
        "end_reason": row["end_reason"] and EndReason(row["end_reason"]),
        "last_state": row["last_state"] and State(row["last_state"]),
        "image": row["image"] and Image(**row["image"]),
        "typed_agent": row["typed_agent"] and TypedAgent(**row["typed_agent"]),
        "limit": row["limit"] and UsageLimit(**row["limit"]),
        "handed_from": row["handed_from"] and HandedFrom(**row["handed_from"]),
    }
    return SessionRecord(**row | typed)
