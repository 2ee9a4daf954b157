"""The user's stored settings. Many commands read them, so this does without peewee."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from termdeck.core.files import sqlite_uri

SETTINGS_DOCUMENT = "settings"


def stored_settings(path: Path) -> dict[str, Any]:
    """Empty without a database. What is wrong with one is for `open_database` to explain."""
    try:
        with closing(sqlite3.connect(sqlite_uri(path, "rw"), uri=True)) as connection:
            query = "SELECT content FROM document WHERE name = ?"
            row = connection.execute(query, (SETTINGS_DOCUMENT,)).fetchone()
    except sqlite3.DatabaseError:
        return {}
    return dict(json.loads(row[0])) if row else {}
