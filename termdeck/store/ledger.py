"""The ledger: what each program spent on each day. Removing a run or a session leaves it alone."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import peewee

from termdeck.core.spending import Spending
from termdeck.store.database import Database, explained, writing
from termdeck.store.fields import JsonField


class LedgerRow(peewee.Model):
    source = peewee.TextField()
    day = peewee.TextField()
    project = JsonField()
    agent = peewee.TextField()
    model = peewee.TextField()
    purpose = peewee.TextField()
    run = peewee.TextField()
    tokens = peewee.IntegerField()
    cost_usd = peewee.FloatField()
    estimated_tokens = peewee.IntegerField()
    unpriced_tokens = peewee.IntegerField()

    class Meta:
        table_name = "ledger"
        primary_key = peewee.CompositeKey("source", "day")


@dataclass(frozen=True)
class Spender:
    source: str
    """Names one running total, such as that of one launch of a session."""
    project: str
    """The workspace that the work was started in."""
    agent: str
    model: str
    purpose: str
    """Such as `worker`, `reviewer` or `draft`."""
    run: str = ""


_AMOUNTS = [getattr(LedgerRow, field.name) for field in fields(Spending)]


def record_total(database: Database, spender: Spender, total: Spending, day: str) -> None:
    """Enter a source's total so far. `day` gets what other days lack, so a repeat adds nothing."""
    others = (LedgerRow.source == spender.source) & (LedgerRow.day != day)
    with writing(database):
        part = total.since(_sums(database, others, ())[0][1])
        row = LedgerRow.insert(day=day, **asdict(spender), **asdict(part))
        row.on_conflict_replace().execute(database)


def ledger_total(
    database: Database, projects: Sequence[str] | None = None, since: str = ""
) -> Spending:
    return ledger_by(database, (), projects, since)[0][1]


def ledger_by(
    database: Database, keys: Sequence[str], projects: Sequence[str] | None, since: str = ""
) -> list[tuple[dict[str, str], Spending]]:
    """The sums for each value of the columns `keys`, in order, from the day `since` on."""
    wanted = LedgerRow.day >= since
    if projects is not None:
        wanted &= LedgerRow.project.in_(list(projects))
    with explained(database):
        return _sums(database, wanted, keys)


def _sums(
    database: Database, wanted: Any, keys: Sequence[str]
) -> list[tuple[dict[str, str], Spending]]:
    columns = [getattr(LedgerRow, key) for key in keys]
    totals = [peewee.fn.TOTAL(column).coerce(False) for column in _AMOUNTS]
    query = LedgerRow.select(*totals, *columns).where(wanted).group_by(*columns).order_by(*columns)
    return [
        (
            dict(zip(keys, values, strict=True)),
            Spending(
                tokens=int(tokens),
                cost_usd=cost,
                estimated_tokens=int(estimated),
                unpriced_tokens=int(unpriced),
            ),
        )
        for tokens, cost, estimated, unpriced, *values in query.tuples().execute(database)
    ]
