"""Unsent text that is kept beside a session, one note of each kind."""

from typing import Any

import peewee

from termdeck.store.database import Database, explained, writing
from termdeck.store.fields import JsonField


class NoteRow(peewee.Model):
    kind = peewee.TextField()
    session = peewee.TextField()
    content = JsonField()

    class Meta:
        table_name = "session_note"
        primary_key = peewee.CompositeKey("kind", "session")


def save_note(database: Database, kind: str, session: str, content: object) -> None:
    """An empty `content` removes the note."""
    with writing(database):
        if content:
            row = NoteRow.insert(kind=kind, session=session, content=content)
            row.on_conflict_replace().execute(database)
        else:
            mine = (NoteRow.kind == kind) & (NoteRow.session == session)
            NoteRow.delete().where(mine).execute(database)


def load_notes(database: Database, kind: str) -> dict[str, Any]:
    """The notes of one kind, by session."""
    with explained(database):
        rows = NoteRow.select().where(NoteRow.kind == kind).execute(database)
        return {row.session: row.content for row in rows}
