"""The sessions' names for the command line. It must be quick, so it does without peewee."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from termdeck.core.files import sqlite_uri

_NAMES = "SELECT name, agent FROM session WHERE ? OR NOT closed ORDER BY created_at"


def session_names(database: Path, closed_too: bool) -> dict[str, str]:
    """Each session's agent, by its name."""
    return dict(_rows(database, _NAMES, closed_too))


def has_session(database: Path, word: str) -> bool:
    return bool(_rows(database, "SELECT 1 FROM session WHERE ? IN (id, name)", word))


def machine_document(machine: str) -> str:
    """The document in which a server remembers that machine's open sessions."""
    return f"machine {machine}"


def remote_session_names(database: Path, machine: str) -> dict[str, str]:
    found = _rows(
        database, "SELECT content FROM document WHERE name = ?", machine_document(machine)
    )
    return {one["name"]: one["agent"] for (text,) in found for one in json.loads(text).values()}


def _rows(database: Path, query: str, value: object) -> list[Any]:
    """No rows if the database cannot be read."""
    try:
        with closing(sqlite3.connect(sqlite_uri(database, "ro"), 0.2, uri=True)) as connection:
            return connection.execute(query, (value,)).fetchall()
    except sqlite3.Error:
        return []
