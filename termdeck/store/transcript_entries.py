"""One conversation's entries as they are stored: each a row, its texts in a block, and its words.

An entry from formats 1 to 3 has no block. Its texts are in its row, a long one packed with zlib,
and its words are in an old shard. Storing it again gives it the present form.
"""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Self

from termdeck.core.conversation import Entry, EntryKind
from termdeck.store.database import Database
from termdeck.store.transcript_blocks import TextBlocks, TextPlace
from termdeck.store.transcript_schema import PROMPT_START, Row, connection, entry_from, entry_id
from termdeck.store.transcript_shards import (
    create_shard,
    id_in_shard,
    numbers_in,
    shard_of,
    shard_table,
)
from termdeck.store.transcript_words import indexed_text

DAMAGED = "(this text is damaged in termdeck's database)"
_HEAD = "id, turn, time, rewound, key, kind, subagent, under, status, tool"
_STORED = f"{_HEAD}, old_subject, text, old_input, old_diff, block, block_start, block_size"
_WITH_KEY = f"SELECT {_STORED} FROM entry WHERE conversation = ? AND key = ?"
_INSERT = f"""INSERT INTO entry (conversation, {_STORED})
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', ?, '', '', ?, ?, ?)"""
_KIND = 5
_BETWEEN = b"\xff"
"""It parts an entry's four texts, and is never a byte of UTF-8."""


class StoredEntries:
    """For use within one transaction. A writer uses it in a `with`, which saves the blocks.

    The rows that it takes and gives are whole ones, as `entry_from` takes them.
    """

    def __init__(self, database: Database, number: int, indexed: bool = True) -> None:
        """A backup is not `indexed`."""
        self._database, self._sql, self._number = database, connection(database), number
        self._blocks = TextBlocks(database, number)
        self._table = shard_table(shard_of(number)) if indexed else None
        self._lost_words = False

    def __enter__(self) -> Self:
        if self._table:
            create_shard(self._database, shard_of(self._number))
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure is None:
            self._blocks.save()
            if self._lost_words:
                self._index_shard_anew()

    def select(self, clauses: str, values: Sequence[object]) -> Iterator[Row]:
        """`clauses` follow `FROM entry`."""
        sql = f"SELECT {_STORED} FROM entry {clauses}"
        with closing(self._sql.execute(sql, values)) as found:
            yield from map(self._whole, found)

    def with_key(self, key: str) -> Row | None:
        stored = self._sql.execute(_WITH_KEY, (self._number, key)).fetchone()
        return self._whole(stored) if stored else None

    def insert(self, row: Row) -> Entry:
        *head, subject, text, input, diff = row
        start = text[:PROMPT_START] if row[_KIND] == EntryKind.USER else ""
        texts = _BETWEEN.join(map(str.encode, (subject, text[len(start) :], input, diff)))
        place = self._blocks.add(texts.rstrip(_BETWEEN))
        self._sql.execute(_INSERT, (self._number, *head, start, *place))
        entry = entry_from(row)
        if self._table:
            self._index(row[0], entry)
        return entry

    def remove(self, id: int) -> Row:
        sql = f"SELECT {_STORED} FROM entry WHERE id = ?"
        stored = self._sql.execute(sql, (id,)).fetchone()
        row, place = self._whole(stored), TextPlace(*stored[-3:])
        self._sql.execute("DELETE FROM entry WHERE id = ?", (id,))
        if place.block is not None:
            is_damaged = self._blocks.read(place) is None
            self._blocks.erase(place)
            self._lost_words |= is_damaged and bool(self._table)
            if (table := self._table) and not is_damaged:
                self._sql.execute(
                    f"INSERT INTO {table} ({table}, rowid, text) VALUES ('delete', ?, ?)",
                    (id_in_shard(id), indexed_text(entry_from(row))),
                )
        return row

    def _index(self, id: int, entry: Entry) -> None:
        sql = f"INSERT INTO {self._table} (rowid, text) VALUES (?, ?)"
        self._sql.execute(sql, (id_in_shard(id), indexed_text(entry)))

    def _index_shard_anew(self) -> None:
        """Rebuild the shard. To remove an entry's words takes its text, and one is damaged."""
        self._sql.execute(f"INSERT INTO {self._table} ({self._table}) VALUES ('delete-all')")
        clauses = "WHERE id >= ? AND id < ? AND block IS NOT NULL ORDER BY id"
        for number in numbers_in(shard_of(self._number)):
            ids = (entry_id(number, 0), entry_id(number + 1, 0))
            for row in StoredEntries(self._database, number).select(clauses, ids):
                self._index(row[0], entry_from(row))

    def _whole(self, stored: Row) -> Row:
        head, in_row, place = stored[:-7], stored[-7:-3], TextPlace(*stored[-3:])
        if place.block is None:
            return (*head, *map(_unpacked, in_row))
        if (texts := self._blocks.read(place)) is None:
            return (*head, "", in_row[1] or DAMAGED, "", "")
        parts = [part.decode(errors="replace") for part in texts.split(_BETWEEN)]
        subject, text, input, diff = (*parts, "", "", "")[:4]
        return (*head, subject, in_row[1] + text, input, diff)


def _unpacked(old: str | bytes) -> str:
    if isinstance(old, str):
        return old
    try:
        return zlib.decompress(old).decode()
    except zlib.error:
        return DAMAGED
