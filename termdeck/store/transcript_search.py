"""Find the entries that answer a query, the most recent conversations first."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from termdeck.core.conversation import Conversation, Entry
from termdeck.store.database import Database
from termdeck.store.transcript_entries import StoredEntries
from termdeck.store.transcript_reads import Filter
from termdeck.store.transcript_schema import (
    CONVERSATION_COLUMNS,
    POSITION_BITS,
    Row,
    conversation_from,
    entry_from,
    entry_id,
    position_of,
    reading,
    rows,
)
from termdeck.store.transcript_shards import (
    entry_id_sql,
    id_in_shard,
    numbers_in,
    old_shard_table,
    shard_of,
    shard_table,
    shard_tables,
)
from termdeck.store.transcript_words import Query

RowTest = Callable[[Row], bool]


def latest_matches(
    database: Database, query: Query, where: Filter, most: int
) -> Iterator[tuple[Conversation, list[Entry]]]:
    """Each conversation with up to `most` matches, the latest first.

    A conversation that had to be looked through is yielded even with no match, so that the caller
    can give up between any two. The caller holds a transaction.
    """
    tests = list(map(_holding, query.literals))
    for number, candidates in _conversations(database, query, where):
        sql = f"SELECT {CONVERSATION_COLUMNS} FROM conversation WHERE number = ?"
        conversation = conversation_from(rows(database, sql, (number,))[0])
        clauses, values = _selection(number, conversation.positions, candidates, where)
        found = _confirmed(StoredEntries(database, number).select(clauses, values), tests)
        yield conversation, list(map(entry_from, islice(found, most)))


def matching_positions(database: Database, query: Query, conversation: str) -> list[int]:
    """The positions of one conversation's matches, in order.

    No text is read unless the index cannot vouch for a match.
    """
    where = Filter(conversation=conversation)
    with reading(database):
        for number, candidates in _conversations(database, query, where):
            sql = "SELECT start, stop FROM conversation WHERE number = ?"
            positions = range(*rows(database, sql, (number,))[0])
            clauses, values = _selection(number, positions, candidates, where)
            if tests := list(map(_holding, query.literals)):
                found = _confirmed(StoredEntries(database, number).select(clauses, values), tests)
            else:
                found = iter(rows(database, f"SELECT id FROM entry {clauses}", values))
            return sorted(position_of(row[0]) for row in found)
    return []


def _conversations(
    database: Database, query: Query, where: Filter
) -> Iterator[tuple[int, list[int] | None]]:
    """Yield each conversation that may match: its number, and the ids of its likely entries.

    The ids are None if the index cannot narrow them down.
    """
    if not query.terms:
        return
    condition, values = where.sql()
    recent = f"SELECT number FROM conversation WHERE {condition} ORDER BY updated_at DESC"
    if not (numbers := [number for (number,) in rows(database, recent, values)]):
        return
    tables, longest = shard_tables(database), 1 << (POSITION_BITS - 1)
    if len(numbers) == 1:  # For many, reading their rows would cost more than it saves.
        [(longest,)] = rows(database, "SELECT stop FROM conversation WHERE number = ?", numbers)
    ids = range(entry_id(min(numbers), 0), entry_id(max(numbers) + 1, 0))
    by_shard: dict[int, tuple[list[int], list[int]]] = {}
    for number in numbers:
        candidates = None
        if query.match:
            if (shard := shard_of(number)) not in by_shard:
                by_shard[shard] = _candidates(database, tables, shard, ids, longest, query)
            new, old = by_shard[shard]
            if not (new or old):
                continue
            if not (candidates := _those_of(number, new) + _still_old(database, number, old)):
                continue
        yield number, candidates


def _candidates(
    database: Database, tables: set[str], shard: int, ids: range, longest: int, query: Query
) -> tuple[list[int], list[int]]:
    """The ids that the shard has for `query`, and those that its old form has.

    The conversations that are searched lie within `ids`, and none goes past the position `longest`.
    """

    def found_in(table: str, id: str, first: int, last: int) -> list[int]:
        if table not in tables:
            return []
        source = f"FROM {table} WHERE {table} MATCH ? AND rowid >= ? AND rowid <= ?"
        # The index gathers every word of a prefix before it looks at the other terms.
        probe = (query.finished_match, first, last)
        if query.finished_match and not rows(database, f"SELECT 1 {source} LIMIT 1", probe):
            return []
        sql = f"SELECT json_group_array({id}) {source}"
        return sorted(json.loads(rows(database, sql, (query.match, first, last))[0][0]))

    last = id_in_shard(entry_id(numbers_in(shard)[-1], longest))
    return (
        found_in(shard_table(shard), entry_id_sql(shard), 0, last),
        found_in(old_shard_table(shard), "rowid", ids.start, ids.stop),
    )


def _those_of(number: int, ids: list[int]) -> list[int]:
    return ids[bisect_left(ids, entry_id(number, 0)) : bisect_left(ids, entry_id(number + 1, 0))]


def _still_old(database: Database, number: int, ids: list[int]) -> list[int]:
    """Keep the ids whose entries are still in the old form. The old shard is wrong about others."""
    if not (own := _those_of(number, ids)):
        return []
    sql = "SELECT id FROM entry WHERE id IN (SELECT value FROM json_each(?)) AND block IS NULL"
    return [id for (id,) in rows(database, sql, (json.dumps(own),))]


def _selection(
    number: int, positions: range, candidates: Sequence[int] | None, where: Filter
) -> tuple[str, list[object]]:
    """The clauses that select those entries, the latest first, and their values."""
    conditions = ["id >= ? AND id < ?"]
    values: list[object] = [entry_id(number, positions.start), entry_id(number, positions.stop)]
    if candidates is not None:
        conditions = ["id IN (SELECT value FROM json_each(?)) AND +id >= ? AND +id < ?"]
        values.insert(0, json.dumps(candidates))
    for condition, time in (("time >= ?", where.since), ("time < ?", where.until)):
        if time is not None:
            conditions.append(condition)
            values.append(time)
    return f"WHERE {' AND '.join(conditions)} ORDER BY id DESC", values


def _confirmed(found: Iterator[Row], tests: Sequence[RowTest]) -> Iterator[Row]:
    for test in tests:
        found = filter(test, found)
    return found


def _holding(literal: str) -> RowTest:
    # A call's input is JSON, where quotes and backslashes are escaped.
    in_text, in_json = _finder(literal), _finder(json.dumps(literal, ensure_ascii=False)[1:-1])

    def test(row: Row) -> bool:
        tool, subject, text, input, diff = row[-5:]
        return in_text(text) or in_text(f"{tool}\n{subject}\n{diff}") or in_json(input)

    return test


def _finder(literal: str) -> Callable[[str], bool]:
    """Finds `literal` anywhere, in either case."""
    if literal.isascii():
        lower = literal.lower().encode()
        return lambda text: lower in text.encode().lower()
    cases = ({one for one in (c, c.lower(), c.upper()) if len(one) == 1} for c in literal)
    pattern = re.compile("".join(f"[{re.escape(''.join(sorted(one)))}]" for one in cases))
    return lambda text: bool(pattern.search(text))
