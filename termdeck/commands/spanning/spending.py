from collections.abc import Mapping
from typing import TypedDict

from termdeck.commands.spanning.gathering import Gathering, Row
from termdeck.core.dataclass import dataclass
from termdeck.core.machine import qualified
from termdeck.core.spending import LedgerSum
from termdeck.machines.messages import checked
from termdeck.machines.meters import ToldSum
from termdeck.turns.meter.totals import KEYS, LedgerEntry, rows_of, summed, total_of


@dataclass(frozen=True, kw_only=True)
class _ToldEntry(ToldSum):
    day: str
    project: str
    agent: str
    model: str


class SpendingReport(TypedDict):
    entries: list[_ToldEntry]


async def spending(gathering: Gathering) -> Row:
    entries = entries_of(await gathering.everywhere(SpendingReport))
    return {"entries": rows_of(entries), "total": total_of(entries).as_json()}


def entries_of(reports: Mapping[str, Row]) -> list[LedgerEntry]:
    """Another machine's project is called `MACHINE/PROJECT`, as in the deck."""
    entries = []
    for machine, report in reports.items():
        for row in report["entries"]:
            project = qualified(machine, row["project"]) if machine else row["project"]
            entries.append(({key: row[key] for key in KEYS} | {"project": project}, sum_of(row)))
    return summed(entries, KEYS)


def sum_of(row: Row) -> LedgerSum:
    return checked(row, ToldSum).spent
