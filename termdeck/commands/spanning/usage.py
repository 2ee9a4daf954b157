from typing import TypedDict

from termdeck.commands.handlers.usage import figure_fields, ledger_fields
from termdeck.commands.spanning.gathering import Gathering, Row, marked
from termdeck.commands.spanning.spending import SpendingReport, entries_of, sum_of
from termdeck.machines.messages import Amount, Count, Time
from termdeck.machines.meters import ToldSum
from termdeck.turns.meter.totals import total_of
from termdeck.turns.usage import Figures


class _Totals(TypedDict):
    cpu_percent: Amount
    memory_bytes: Count
    processes: Count
    tokens: Count | None
    cost_usd: Amount | None
    estimated_tokens: Count
    unpriced_tokens: Count


class _ContextFields(TypedDict):
    tokens: Count
    size: Count | None
    estimated: bool


class _Consumer(_Totals):
    id: str
    context: _ContextFields | None


class _WindowFields(TypedDict):
    name: str
    used_percent: Amount
    resets_at: Time | None


class _AccountFields(TypedDict):
    name: str
    folder: str
    windows: list[_WindowFields]


class _UsageReport(SpendingReport):
    sessions: list[_Consumer]
    total: _Totals
    accounts: list[_AccountFields]
    today: ToldSum


async def usage(gathering: Gathering) -> Row:
    reports = await gathering.everywhere(_UsageReport, by=[])
    total: Row = {}
    for name in _Totals.__annotations__:
        known = [one["total"][name] for one in reports.values() if one["total"][name] is not None]
        total[name] = round(sum(known), 6) if known else None
    return {
        "sessions": marked({name: one["sessions"] for name, one in reports.items()}),
        "total": figure_fields(Figures(**total)),
        "accounts": marked({name: one["accounts"] for name, one in reports.items()}),
        "today": total_of(({}, sum_of(one["today"])) for one in reports.values()).as_json(),
        **ledger_fields(entries_of(reports), gathering.arguments.get("by") or []),
    }
