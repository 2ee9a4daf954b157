"""Small JSON values that are read and written whole, such as the layout."""

from typing import Any

import peewee

from termdeck.store.database import Database, explained, writing
from termdeck.store.fields import JsonField

LAYOUT_DOCUMENT = "layout"


class DocumentRow(peewee.Model):
    name = peewee.TextField(primary_key=True)
    content = JsonField()

    class Meta:
        table_name = "document"


def save_document(database: Database, name: str, content: object) -> None:
    with writing(database):
        DocumentRow.insert(name=name, content=content).on_conflict_replace().execute(database)


def delete_document(database: Database, name: str) -> None:
    with writing(database):
        DocumentRow.delete().where(DocumentRow.name == name).execute(database)


def load_document(database: Database, name: str) -> Any:
    """The value stored under `name`, or None."""
    with explained(database):
        rows = DocumentRow.select().where(DocumentRow.name == name).execute(database)
        return next((row.content for row in rows), None)
