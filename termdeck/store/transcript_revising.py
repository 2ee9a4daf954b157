"""Change what is already stored of a conversation: mark what was rewound, and mend the order."""

from collections.abc import Iterable, Sequence

from termdeck.core.conversation import EntryKind, Rewind
from termdeck.store.database import Database, writing
from termdeck.store.transcript_entries import StoredEntries
from termdeck.store.transcript_schema import Row, connection, rows, storable

_DEEPEST_SUBAGENT = 32


def mark_rewound(database: Database, number: int, rewinds: Iterable[Rewind]) -> bool:
    """Returns whether anything changed. The caller holds a transaction."""
    sql = """UPDATE entry SET rewound = 1 WHERE conversation = ?1 AND under = '' AND NOT rewound
        AND id >= (SELECT id FROM entry WHERE conversation = ?1 AND key = ?2)
        AND id < (SELECT id FROM entry WHERE conversation = ?1 AND key = ?3)"""
    keys = [(number, storable(one.first), storable(one.notice)) for one in rewinds]
    changed = bool(keys) and connection(database).executemany(sql, keys).rowcount > 0
    if changed:
        _pass_on_to_subagents(database, number)
    return changed


def outdated(database: Database, conversation: str) -> int | None:
    """The conversation's number, if an earlier release indexed it and it awaits `put_in_order`."""
    sql = "SELECT number FROM conversation WHERE id = ? AND outdated"
    return next((number for (number,) in rows(database, sql, (storable(conversation),))), None)


def put_in_order(
    database: Database, number: int, keys: Sequence[str], rewinds: Iterable[Rewind]
) -> None:
    """Sort the main thread as `keys` are, after a second reading has added to its end.

    An entry that is no longer in the log stays behind the one that it followed.
    """
    sql = connection(database)
    ranks = {storable(key): rank for rank, key in enumerate(keys)}
    main = "SELECT id, key, kind FROM entry WHERE conversation = ? AND under = '' ORDER BY id"
    with writing(database):
        ranked, rank = [], -1
        for id, key, kind in (stored := rows(database, main, (number,))):
            ranked.append((rank := ranks.get(key, rank), id, kind))
        ranked.sort()
        moves = {old: new for (_, old, _), (new, *_) in zip(ranked, stored, strict=True)}
        _move(database, number, {old: new for old, new in moves.items() if old != new})
        turns = 0
        for _, id, kind in ranked:
            turns += kind == EntryKind.USER
            sql.execute(
                "UPDATE entry SET turn = ?1 WHERE id = ?2 AND turn != ?1", (turns, moves[id])
            )
        _pass_on_to_subagents(database, number)
        mark_rewound(database, number, rewinds)
        sql.execute(
            "UPDATE conversation SET turns = ?, outdated = 0 WHERE number = ?", (turns, number)
        )


def absorbed(database: Database, conversation: str) -> list[str]:
    """The transcripts that were only stretches of this one, and are now wholly in it.

    0.1.0 took each file that followed a Codex rewind for a conversation, `<id>_<rollout id>`.
    """
    sql = """SELECT id FROM conversation AS part WHERE id > ?1 || '_' AND id < ?1 || '`'
        AND outdated AND start < stop AND NOT EXISTS (
            SELECT key FROM entry WHERE conversation = part.number EXCEPT
            SELECT key FROM entry
            WHERE conversation = (SELECT number FROM conversation WHERE id = ?1)
        )"""
    return [id for (id,) in rows(database, sql, (storable(conversation),))]


def _move(database: Database, number: int, moves: dict[int, int]) -> None:
    """The ids are filled in order. An entry that is in the way is held until its own turn."""
    held: dict[int, Row] = {}
    with StoredEntries(database, number) as stored:
        for old, new in sorted(moves.items(), key=lambda move: move[1]):
            if moves[new] > new:
                held[new] = stored.remove(new)
            row = held.pop(old) if old < new else stored.remove(old)
            stored.insert((new, *row[1:]))


def _pass_on_to_subagents(database: Database, number: int) -> None:
    """A subagent's work belongs to the turn of the call that started it, and is rewound with it."""
    call = """(SELECT turn, rewound FROM entry AS call
        WHERE call.conversation = entry.conversation AND call.key = entry.under)"""
    sql = f"""UPDATE entry SET (turn, rewound) = {call}
        WHERE conversation = ? AND under > '' AND (turn, rewound) != {call}"""
    for _ in range(_DEEPEST_SUBAGENT):
        if not connection(database).execute(sql, (number,)).rowcount:
            return
