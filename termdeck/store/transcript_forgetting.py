"""Forget conversations, and leave none of their text in the database's files or in its backup.

A forgotten conversation keeps its id and the time. Whatever its log holds from before then is
never stored again; what is said later is.
"""

import time
from collections.abc import Sequence

from termdeck.store.database import Database, writing
from termdeck.store.transcript_backup import back_up_forgetting
from termdeck.store.transcript_entries import StoredEntries
from termdeck.store.transcript_schema import connection, entry_id, rows
from termdeck.store.transcript_shards import shard_of, shard_table
from termdeck.store.transcript_space import give_back_space
from termdeck.store.transcript_upgrading import drop_old_shards

_ENTRIES_PER_TRANSACTION = 200


def forget(database: Database, conversations: Sequence[str]) -> None:
    sql = connection(database)
    with writing(database):
        for id in conversations:
            sql.execute(
                """UPDATE conversation SET title = '', folder = '', model = '', parent = '',
                turns = 0, start = stop, characters = 0, forgotten_at = max(updated_at, ?),
                needs_scrub = 1 WHERE id = ?""",
                (time.time(), id),
            )
            sql.execute(
                """UPDATE bookmark SET cursor = '', revision = revision + 1
                WHERE conversation = (SELECT number FROM conversation WHERE id = ?)""",
                (id,),
            )
    scrub(database)


def scrub(database: Database) -> None:
    """Erase the text before each marked transcript's start. It also finishes a cut-off scrub."""
    forgotten = rows(database, "SELECT number, start FROM conversation WHERE needs_scrub")
    if not forgotten:
        return
    sql = connection(database)
    for number, start in forgotten:
        while _remove_some(database, number, start):
            pass
    shards = {shard_of(number) for number, _ in forgotten}
    drop_old_shards(database, shards)
    # A removal only marks an entry's words; merging the shard drops them.
    for table in map(shard_table, shards):
        with writing(database):
            sql.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    ids = {id for (id,) in rows(database, "SELECT id FROM conversation WHERE needs_scrub")}
    if all([give_back_space(database), back_up_forgetting(database, ids)]):
        with writing(database):
            sql.executemany(
                "UPDATE conversation SET needs_scrub = 0 WHERE number = ? AND start = ?", forgotten
            )


def _remove_some(database: Database, number: int, stop: int) -> bool:
    with writing(database), StoredEntries(database, number) as stored:
        found = rows(
            database,
            "SELECT id FROM entry WHERE id >= ? AND id < ? ORDER BY id LIMIT ?",
            (entry_id(number, 0), entry_id(number, stop), _ENTRIES_PER_TRANSACTION),
        )
        for (id,) in found:
            stored.remove(id)
    return bool(found)
