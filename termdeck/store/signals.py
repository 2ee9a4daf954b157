"""Stored signals, and who decided what. Their secrets are masked, even while they wait."""

from dataclasses import replace
from typing import Any

import peewee

from termdeck.core.signal import USUALLY_TAKES, Signal, SignalKind, Takes
from termdeck.store.database import Database, explained, writing
from termdeck.store.fields import JsonField
from termdeck.store.rows import put_row


class SignalRow(peewee.Model):
    id = peewee.TextField(primary_key=True)
    session = peewee.TextField()
    created_at = peewee.FloatField()
    pending = peewee.BooleanField()
    origin = peewee.TextField()
    content = JsonField()

    class Meta:
        table_name = "signal"


def save_signal(database: Database, signal: Signal, origin: str) -> None:
    """`origin` is a key by which the code that raised the signal finds it after a restart."""
    row = {
        "id": signal.id,
        "session": signal.session,
        "created_at": signal.created_at,
        "pending": signal.pending,
        "origin": origin,
        "content": signal.for_the_record(),
    }
    put_row(database, SignalRow, row)


def load_signals(database: Database, limit: int) -> list[tuple[Signal, str]]:
    """The newest `limit` and every pending one, oldest first, each with its origin."""
    newest = SignalRow.select().order_by(SignalRow.created_at.desc()).limit(limit)
    with explained(database):
        rows = [*newest.execute(database)]
        rows += SignalRow.select().where(SignalRow.pending).execute(database)
    unique = sorted({row.id: row for row in rows}.values(), key=lambda row: row.created_at)
    return [(_signal(row.content), row.origin) for row in unique]


def decided_signals(database: Database, session: str) -> list[tuple[Signal, str]]:
    """One session's signals that are no longer pending, each with its origin."""
    query = SignalRow.select().where((SignalRow.session == session) & ~SignalRow.pending)
    with explained(database):
        return [(_signal(row.content), row.origin) for row in query.execute(database)]


def prune_signals(database: Database, keep: int) -> None:
    """Keep the newest `keep`, and every pending one."""
    newest = SignalRow.select(SignalRow.id).order_by(SignalRow.created_at.desc()).limit(keep)
    with writing(database):
        SignalRow.delete().where(~SignalRow.pending & SignalRow.id.not_in(newest)).execute(database)


def _signal(content: dict[str, Any]) -> Signal:
    kind = SignalKind(content["kind"])
    fields: dict[str, Any] = {
        name: tuple(v) if isinstance(v, list) else v for name, v in content.items()
    }
    takes = tuple(map(Takes, content.get("takes", USUALLY_TAKES.get(kind, ()))))
    return replace(Signal(**fields), kind=kind, takes=takes)
