"""From a conversation's charges, and the agent's own bills, to dollars by day and model."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from operator import attrgetter

from termdeck.core.conversation import Charge, Usage
from termdeck.core.spending import Bill, Spending
from termdeck.turns.prices import Price, spending_at

Costs = dict[tuple[str, str], Spending]
"""By day and model."""

_QUARTER_HOUR = 900
"""Charges are priced a quarter of an hour at a time. In every time zone, that is on one day."""


def day_of(time: float) -> str:
    """The local day, as the ledger writes it."""
    return date.fromtimestamp(time).isoformat()


def costs(
    charges: Iterable[Charge], bills: Sequence[Bill], prices: Mapping[str, Price], model: str
) -> Costs:
    """`bills` are in order. `model` stands in where none is named."""
    bills = [bill for bill in bills if bill.cost_usd]
    ends = [bill.until for bill in bills]
    whole: Costs = defaultdict(Spending)
    billed: list[Costs] = [defaultdict(Spending) for _ in bills]
    alike: defaultdict[tuple[int | None, float, str, bool], list[Usage]] = defaultdict(list)
    for one in charges:
        at = bisect_left(ends, one.time)
        bill_at = at if at < len(bills) and bills[at].since < one.time else None
        quarter = one.time - one.time % _QUARTER_HOUR
        alike[bill_at, quarter, one.model or model, not one.usage.cost_usd].append(one.usage)
    for (bill_at, quarter, name, _), usages in alike.items():
        spent = spending_at(_sum(usages), prices.get(name, Price()))
        (whole if bill_at is None else billed[bill_at])[day_of(quarter), name].add(spent)
    for bill, part in zip(bills, billed, strict=True):
        # An agent also pays for requests that it does not log, such as one for a title.
        for key, spent in _shared(bill, part or {(day_of(bill.until), model): Spending()}).items():
            whole[key].add(spent)
    return dict(whole)


def _sum(usages: Sequence[Usage]) -> Usage:
    """`sum` would be ten times slower, and a long conversation has thousands."""
    names = ("input", "output", "cache_read", "cache_write")
    counts = {name: sum(map(attrgetter(name), usages)) for name in names}
    return Usage(**counts, cost_usd=sum(one.cost_usd or 0 for one in usages))


def _shared(bill: Bill, part: Costs) -> Costs:
    """Share a bill among its charges by their estimated cost, or by tokens if one has no price."""
    by_tokens = any(spent.unpriced_tokens for spent in part.values())
    weights = {
        key: (one.tokens if by_tokens else one.cost_usd) or 1e-12 for key, one in part.items()
    }
    total = sum(weights.values())
    return {
        key: Spending(tokens=part[key].tokens, cost_usd=bill.cost_usd * weight / total)
        for key, weight in weights.items()
    }


def with_running_bill(bills: tuple[Bill, ...], running: Bill) -> tuple[Bill, ...]:
    """Add what a `running` total has grown by. An earlier day's bill stays as it is."""
    same_count = [bill for bill in bills if bill.since >= running.since]
    if not same_count:
        return (*bills, running)
    last, growth = bills[-1], running.cost_usd - sum(bill.cost_usd for bill in same_count)
    if running.until <= last.until or growth < -1e-9:
        return bills
    if day_of(running.until) != day_of(last.until):
        return (*bills, Bill(last.until, running.until, max(0, growth)))
    return (*bills[:-1], replace(last, until=running.until, cost_usd=last.cost_usd + growth))
