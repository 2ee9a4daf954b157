"""Find the entries that answer a query, the most recent conversations first."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from termdeck.store.database import Database
from termdeck.store.transcript_reads import Filter, rows
from termdeck.store.transcript_schema import POSITION_BITS, entry_id, position_of, shard
from termdeck.store.transcript_words import Query

_COLUMNS = ("text", "subject", "diff", "tool", "input")


def matches(
    database: Database, query: Query, where: Filter, most: int | None
) -> Iterator[tuple[str, list[int]]]:
    """Each conversation's id, and the positions of its latest `most` matches, in order.

    A conversation that had to be looked through is yielded even with no match, so that the caller
    can give up between any two.
    """
    if not query.terms:
        return
    condition, values = where.sql()
    recent = f"SELECT number FROM conversation WHERE {condition} ORDER BY updated_at DESC"
    numbers = [number for (number,) in rows(database, recent, values)]
    ids = range(entry_id(min(numbers, default=0), 0), entry_id(max(numbers, default=0) + 1, 0))
    by_shard: dict[str, list[int]] = {}
    for number in numbers:
        candidates = None
        if query.match:
            table = shard(number)
            if table not in by_shard:
                by_shard[table] = _candidates(database, table, query, ids)
            found = by_shard[table]
            first = bisect_left(found, number << POSITION_BITS)
            if first == len(found) or found[first] >> POSITION_BITS != number:
                continue
            candidates = found[first : bisect_left(found, entry_id(number + 1, 0))]
        yield _confirmed(database, number, candidates, query, where, most)


def _candidates(database: Database, table: str, query: Query, ids: range) -> list[int]:
    source = f"FROM {table} WHERE {table} MATCH ? AND rowid >= ? AND rowid < ?"
    # The index gathers every word of a prefix before it looks at the other terms.
    probe = (query.finished_match, ids.start, ids.stop)
    if query.finished_match and not rows(database, f"SELECT 1 {source} LIMIT 1", probe):
        return []
    sql = f"SELECT json_group_array(rowid) {source}"
    return sorted(json.loads(rows(database, sql, (query.match, ids.start, ids.stop))[0][0]))


def _confirmed(
    database: Database,
    number: int,
    candidates: Sequence[int] | None,
    query: Query,
    where: Filter,
    most: int | None,
) -> tuple[str, list[int]]:
    sql = "SELECT id, start, stop FROM conversation WHERE number = ?"
    [(conversation, start, stop)] = rows(database, sql, (number,))
    conditions = ["id >= ? AND id < ?"]
    values: list[object] = [entry_id(number, start), entry_id(number, stop)]
    if candidates is not None:
        conditions = ["id IN (SELECT value FROM json_each(?)) AND +id >= ? AND +id < ?"]
        values.insert(0, json.dumps(candidates))
    for condition, time in (("time >= ?", where.since), ("time < ?", where.until)):
        if time is not None:
            conditions.append(condition)
            values.append(time)
    for literal in query.literals:
        # `input` is JSON, where quotes and backslashes are escaped.
        in_json = json.dumps(literal, ensure_ascii=False)[1:-1]
        test, pattern = ("LIKE ? ESCAPE '\\'", _like) if literal.isascii() else ("GLOB ?", _glob)
        conditions.append(f"({' OR '.join(f'{_text_of(column)} {test}' for column in _COLUMNS)})")
        values += (pattern(in_json if column == "input" else literal) for column in _COLUMNS)
    sql = f"SELECT id FROM entry WHERE {' AND '.join(conditions)} ORDER BY id DESC LIMIT ?"
    found = rows(database, sql, [*values, -1 if most is None else most])
    return conversation, [position_of(id) for (id,) in reversed(found)]


def _text_of(column: str) -> str:
    return f"iif(typeof({column}) = 'blob', unpacked({column}), {column})"


def _like(literal: str) -> str:
    """Several times quicker than `_glob`, but it knows the cases of ASCII letters only."""
    return "%" + re.sub(r"[\\%_]", r"\\\g<0>", literal) + "%"


def _glob(literal: str) -> str:
    """Finds `literal` anywhere, in either case."""
    pattern = "*"
    for character in literal:
        cases = {
            case for case in (character, character.lower(), character.upper()) if len(case) == 1
        }
        alone = len(cases) == 1 and character not in "*?["
        pattern += character if alone else f"[{''.join(sorted(cases))}]"
    return pattern + "*"
