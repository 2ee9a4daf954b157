"""The ledger's sums: for a report, and today's for the status line."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import UsageError
from termdeck.core.spending import LedgerSum
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.store.database import Database
from termdeck.store.ledger import ledger_sums
from termdeck.store.projects import load_projects

KEYS = ("day", "project", "agent", "model")
USUAL_DAYS = 30

LedgerEntry = tuple[dict[str, str], LedgerSum]


@dataclass(frozen=True)
class LedgerChanged:
    """Something has been entered in the ledger."""


def first_day(days: int | None) -> str:
    """The first of the last `days` days, counting today. 0 means every day."""
    days = USUAL_DAYS if days is None else days
    if days < 0:
        raise UsageError("--days cannot be negative; 0 shows every day")
    return date.fromordinal(max(1, date.today().toordinal() - days + 1) if days else 1).isoformat()


def next_midnight() -> float:
    return datetime.combine(date.today() + timedelta(days=1), datetime.min.time()).timestamp()


def with_project_names(database: Database, entries: list[LedgerEntry]) -> list[LedgerEntry]:
    """The ledger names a workspace, and a project may have several."""
    names = {path: one.name for one in load_projects(database) for path in one.workspaces}
    named = (
        (keys | {"project": names.get(keys["project"], keys["project"])}, spent)
        for keys, spent in entries
    )
    return summed(named, KEYS)


def all_entries(database: Database, since: str) -> list[LedgerEntry]:
    return with_project_names(database, ledger_sums(database, KEYS, since))


def summed(entries: Iterable[LedgerEntry], by: Sequence[str]) -> list[LedgerEntry]:
    """Days come in order. Otherwise the dearest is first."""
    sums: defaultdict[tuple[str, ...], LedgerSum] = defaultdict(LedgerSum)
    for keys, spent in entries:
        sums[tuple(keys[name] for name in by)].add(spent)
    found = [(dict(zip(by, key, strict=True)), spent) for key, spent in sums.items()]
    return sorted(found, key=lambda one: (one[0].get("day", ""), -one[1].cost_usd, -one[1].tokens))


def rows_of(entries: Iterable[LedgerEntry]) -> list[dict[str, object]]:
    return [{**keys, **spent.as_json()} for keys, spent in entries]


def total_of(entries: Iterable[LedgerEntry]) -> LedgerSum:
    return next((spent for _, spent in summed(entries, ())), LedgerSum())


class Today:
    """What has been spent since local midnight, in memory so that drawing may read it."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._day, self._spent = "", LedgerSum()
        deck.events.listen(LedgerChanged, lambda _: deck.events.spawn(self.refresh()))
        deck.events.spawn(self.refresh())

    @property
    def spent(self) -> LedgerSum:
        return self._spent if self._day == date.today().isoformat() else LedgerSum()

    async def refresh(self) -> None:
        day = date.today().isoformat()
        sums = await self._deck.store.run(ledger_sums, ("day",), day)
        before, self._day = self.spent, day
        self._spent = total_of(one for one in sums if one[0]["day"] == day)
        if self._spent.cost_words != before.cost_words:
            self._deck.events.emit(Changed(sessions=()))
