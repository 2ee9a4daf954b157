"""Store again, in the present form, the entries from formats 1 to 3.

Opening such a file only adds columns. Its entries are read and found in either form, so this goes
a few at a time, and can be stopped anywhere.
"""

import time
from collections.abc import Iterable

from termdeck.store.database import Database, writing
from termdeck.store.transcript_entries import StoredEntries
from termdeck.store.transcript_schema import connection, entry_id, is_due, mark_done, rows
from termdeck.store.transcript_shards import (
    merge_shards,
    numbers_in,
    old_shard_table,
    shard_of,
    shard_tables,
)
from termdeck.store.transcript_space import give_back_space, rewrite_unless_it_shrinks, shrink

_CHARACTERS_PER_TRANSACTION = 1 << 20
_ENTRIES_PER_TRANSACTION = 1000
_PAUSE_SHARE = 0.25
"""The pause after a transaction, as a share of its time. It lets other writers get the lock."""


def upgrade_entries(database: Database, indexed: bool = True) -> None:
    """Upgrade every old entry, unless that has been done. A backup is not `indexed`."""
    if not is_due(database, "packing"):
        return
    numbers = rows(database, "SELECT number FROM conversation")
    for shard in sorted({shard_of(number) for (number,) in numbers}):
        _upgrade_shard(database, shard, indexed)
    rewrite_unless_it_shrinks(database)
    give_back_space(database)
    mark_done(database, "packing")


def drop_old_shards(database: Database, shards: Iterable[int]) -> None:
    """An old shard keeps the words of entries that are removed, until it goes as a whole."""
    tables = shard_tables(database)
    for shard in shards:
        if old_shard_table(shard) in tables:
            _upgrade_shard(database, shard, indexed=True)


def _upgrade_shard(database: Database, shard: int, indexed: bool) -> None:
    numbers = numbers_in(shard)
    sql = "SELECT number FROM conversation WHERE number >= ? AND number < ?"
    for (number,) in rows(database, sql, (numbers.start, numbers.stop)):
        done: int | None = entry_id(number, 0)
        while done is not None:
            with writing(database):
                began = time.monotonic()
                done = _upgrade_some(database, number, done, indexed)
            time.sleep((time.monotonic() - began) * _PAUSE_SHARE)
    with writing(database):
        connection(database).execute(f"DROP TABLE IF EXISTS {old_shard_table(shard)}")
    merge_shards(database, [shard], wholly=True)
    shrink(database)


def _upgrade_some(database: Database, number: int, start: int, indexed: bool) -> int | None:
    """Upgrade some entries from the id `start` on. Returns the next id, or None at the end."""
    sql = "SELECT id FROM entry WHERE id >= ? AND id < ? AND block IS NULL ORDER BY id LIMIT ?"
    ids = rows(database, sql, (start, entry_id(number + 1, 0), _ENTRIES_PER_TRANSACTION))
    if not ids:
        return None
    with StoredEntries(database, number, indexed) as stored:
        # Removing them all first frees whole pages. Rows changed one by one would stay spread out.
        removed, room = [], _CHARACTERS_PER_TRANSACTION
        for (id,) in ids:
            removed.append(row := stored.remove(id))
            if (room := room - sum(map(len, row[-4:]))) <= 0:
                break
        for row in removed:
            stored.insert(row)
    return int(removed[-1][0]) + 1
