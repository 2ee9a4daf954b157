"""The ledger: what each program spent on each day. Removing a run or a session leaves it alone."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

import peewee

from termdeck.core.dataclass import dataclass
from termdeck.core.spending import LedgerSum, Spending, total_spending
from termdeck.core.text import one_line
from termdeck.store.database import Database, explained, writing
from termdeck.store.fields import JsonField

SESSION = "session"
"""The purpose of what a user's own sessions spend. No cap counts it."""
_GAP = "uncounted"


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
    """Such as `worker`, `reviewer`, `draft` or `session`."""
    run: str = ""


_AMOUNTS = [getattr(LedgerRow, field.name) for field in fields(Spending)]


def record_total(database: Database, spender: Spender, total: Spending, day: str) -> None:
    """Enter a source's total so far. `day` gets what other days lack, so a repeat adds nothing."""
    others = (LedgerRow.source == spender.source) & (LedgerRow.day != day)
    with writing(database):
        part = total.since(_sums(database, others, ())[0][1])
        row = LedgerRow.insert(day=day, **asdict(spender), **asdict(part))
        row.on_conflict_replace().execute(database)


def record_costs(
    database: Database, spender: Spender, costs: Mapping[tuple[str, str], Spending]
) -> None:
    """Replace a source's entries with these, by day and model.

    An entry with more tokens stays, since an agent may drop from its log what it has paid for.
    """
    prefix = f"{spender.source} on "
    own = LedgerRow.source.between(prefix, prefix + chr(0x10FFFF))
    with writing(database):
        LedgerRow.delete().where(own & (LedgerRow.tokens == 0)).execute(database)
        for (day, model), spent in costs.items():
            model = one_line(model)
            entry = replace(spender, source=prefix + model, model=model)
            same = (LedgerRow.source == entry.source) & (LedgerRow.day == day)
            if _sums(database, same, ())[0][1].tokens <= spent.tokens:
                row = LedgerRow.insert(day=day, **asdict(entry), **asdict(spent))
                row.on_conflict_replace().execute(database)


def record_gap(database: Database, spender: Spender, day: str) -> None:
    """Note that an agent which reports no spending has worked on `day`."""
    record_total(database, replace(spender, purpose=_GAP), Spending(), day)


def ledger_total(
    database: Database, projects: Sequence[str] | None = None, since: str = ""
) -> Spending:
    """What runs and drafts have spent. The user's own sessions are left out."""
    return total_spending(spent for _, spent in ledger_by(database, (), projects, since))


def ledger_by(
    database: Database, keys: Sequence[str], projects: Sequence[str] | None, since: str = ""
) -> list[tuple[dict[str, str], LedgerSum]]:
    """Like `ledger_sums`, but it counts only runs and drafts, and only in `projects` if given."""
    wanted = (LedgerRow.day >= since) & LedgerRow.purpose.not_in([SESSION, _GAP])
    if projects is not None:
        wanted &= LedgerRow.project.in_(list(projects))
    with explained(database):
        return _sums(database, wanted, keys)


def ledger_sums(
    database: Database, keys: Sequence[str], since: str
) -> list[tuple[dict[str, str], LedgerSum]]:
    """The sums for each value of the columns `keys`, in order, from the day `since` on."""
    with explained(database):
        return _sums(database, LedgerRow.day >= since, keys)


def _sums(
    database: Database, wanted: Any, keys: Sequence[str]
) -> list[tuple[dict[str, str], LedgerSum]]:
    columns = [getattr(LedgerRow, key) for key in keys]
    amounts = [*_AMOUNTS, LedgerRow.purpose == _GAP]
    totals = [peewee.fn.TOTAL(amount).coerce(False) for amount in amounts]
    query = LedgerRow.select(*totals, *columns).where(wanted).group_by(*columns).order_by(*columns)
    return [
        (
            dict(zip(keys, values, strict=True)),
            LedgerSum(
                tokens=int(tokens),
                cost_usd=cost,
                estimated_tokens=int(estimated),
                unpriced_tokens=int(unpriced),
                uncounted=int(gaps),
            ),
        )
        for tokens, cost, estimated, unpriced, gaps, *values in query.tuples().execute(database)
    ]
