"""Connections to the main database, for work that must not hold up the store's own thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from termdeck.store.database import Database, open_database
from termdeck.store.migrations import MIGRATIONS

_MOST_KEPT = 2


class Connections:
    """A few are kept, since opening one costs more than most jobs do."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._kept: list[Database] = []
        self._room = _MOST_KEPT
        self._lock = threading.Lock()

    @contextmanager
    def lend(self) -> Iterator[Database]:
        with self._lock:
            kept = self._kept.pop() if self._kept else None
        database = kept or open_database(self._path, MIGRATIONS, travels=True)
        try:
            yield database
        finally:
            with self._lock:
                if has_room := len(self._kept) < self._room:
                    self._kept.append(database)
            if not has_room:
                database.close()

    def close(self) -> None:
        with self._lock:
            kept, self._kept, self._room = self._kept, [], 0
        for database in kept:
            database.close()
