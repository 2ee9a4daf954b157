"""The sessions' names for shell completion. It must be quick, so it does without peewee."""

import sqlite3
from contextlib import closing
from pathlib import Path

_QUERY = "SELECT name, agent FROM session WHERE ? OR NOT closed ORDER BY created_at"


def session_names(database: Path, closed_too: bool) -> dict[str, str]:
    """Each session's agent, by its name. Empty if the database cannot be read."""
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", 0.2, uri=True)) as connection:
            return dict(connection.execute(_QUERY, (closed_too,)))
    except sqlite3.Error:
        return {}
