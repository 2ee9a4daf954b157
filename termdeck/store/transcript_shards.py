"""The full-text index. It is cut into shards of conversations, each a table of its own.

A search can stop at the newest shards, and scrubbing forgotten words rewrites one shard, not all.

For each word, a shard lists the differences between the ids of the entries that hold it. So it has
ids of its own, which lie close together: its conversations take turns, with a run of entries each.

Formats 1 to 3 had other tables, by the entries' own ids. Such an old shard is searched, but never
changed, until all its entries are in the new one. It counts only for those that are not.
"""

from collections.abc import Iterable

from termdeck.store.database import Database, writing
from termdeck.store.transcript_schema import POSITION_BITS, connection, position_of, rows

_SHARD_BITS, _RUN_BITS = 6, 7
CONVERSATIONS_PER_SHARD = 1 << _SHARD_BITS
_RUN = 1 << _RUN_BITS
_PAGES_PER_MERGE = 500
# Merging as it goes, SQLite would copy each word of a first scan three or four times.
_SETTINGS = {"automerge": 0, "crisismerge": 256}


def shard_of(number: int) -> int:
    return number >> _SHARD_BITS


def numbers_in(shard: int) -> range:
    return range(shard * CONVERSATIONS_PER_SHARD, (shard + 1) * CONVERSATIONS_PER_SHARD)


def shard_table(shard: int) -> str:
    return f"terms_{shard}"


def old_shard_table(shard: int) -> str:
    return f"words_{shard}"


def shard_tables(database: Database) -> set[str]:
    """The names of the shards' tables that exist, in the old form and the new."""
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage = 0"
    return {name for (name,) in rows(database, sql)}


def id_in_shard(id: int) -> int:
    run, within = divmod(position_of(id), _RUN)
    turn = (id >> POSITION_BITS) % CONVERSATIONS_PER_SHARD
    return (run * CONVERSATIONS_PER_SHARD + turn) * _RUN + within


def entry_id_sql(shard: int) -> str:
    """The inverse of `id_in_shard`, for the `rowid` of a query."""
    number = f"{shard << _SHARD_BITS} + (rowid >> {_RUN_BITS}) % {CONVERSATIONS_PER_SHARD}"
    position = f"(rowid >> {_RUN_BITS + _SHARD_BITS} << {_RUN_BITS}) + rowid % {_RUN}"
    return f"(({number}) << {POSITION_BITS}) + {position}"


def create_shard(database: Database, shard: int) -> None:
    """Create the shard's table unless it exists. The caller holds a transaction."""
    sql, table = connection(database), shard_table(shard)
    if not rows(database, "SELECT 1 FROM sqlite_master WHERE name = ?", (table,)):
        sql.execute(
            f"""CREATE VIRTUAL TABLE {table}
            USING fts5(text, content='', columnsize=0, tokenize='unicode61 remove_diacritics 0')"""
        )
        sql.executemany(f"INSERT INTO {table} ({table}, rank) VALUES (?, ?)", _SETTINGS.items())


def merge_shards(
    database: Database, shards: Iterable[int] | None = None, wholly: bool = False
) -> None:
    """Merge the index's pieces, in `shards` or else in all of them.

    Each transaction adds a piece, which takes room and slows searches. Pieces of about the same
    size are merged once there are several. With `wholly`, all of them are.
    """
    sql, tables = connection(database), shard_tables(database)
    if shards is None:
        last = rows(database, "SELECT max(number) FROM conversation")[0][0] or 0
        shards = range(shard_of(last) + 1)
    for table in filter(tables.__contains__, map(shard_table, shards)):
        # A negative size starts a merge of everything, and a positive one goes on with it.
        pages, before = -_PAGES_PER_MERGE if wholly else _PAGES_PER_MERGE, -2
        while sql.total_changes - before > 1:
            before = sql.total_changes
            with writing(database):
                sql.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)", (pages,))
            pages = _PAGES_PER_MERGE
