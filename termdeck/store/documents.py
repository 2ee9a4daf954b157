"""Small JSON values that are read and written whole, such as the layout."""

from typing import Any

import peewee

from termdeck.store.database import Database, writing
from termdeck.store.fields import JsonField
from termdeck.store.rows import put_row, rows_where

LAYOUT_DOCUMENT = "layout"


class DocumentRow(peewee.Model):
    name = peewee.TextField(primary_key=True)
    content = JsonField()

    class Meta:
        table_name = "document"


def save_document(database: Database, name: str, content: object) -> None:
    put_row(database, DocumentRow, {"name": name, "content": content})


def delete_document(database: Database, name: str) -> None:
    with writing(database):
        DocumentRow.delete().where(DocumentRow.name == name).execute(database)


def load_document(database: Database, name: str) -> Any:
    """The value stored under `name`, or None."""
    rows = rows_where(database, DocumentRow, {"name": name})
    return rows[0]["content"] if rows else None
