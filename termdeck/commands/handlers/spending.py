from collections import defaultdict
from dataclasses import asdict
from datetime import date
from typing import Any

from termdeck.commands.context import Context
from termdeck.core.errors import UsageError
from termdeck.core.spending import Spending, total_spending
from termdeck.plans.lookup import workspaces_at
from termdeck.store.ledger import ledger_by
from termdeck.store.projects import load_projects
from termdeck.workspace.projects.registry import main_database

_KEYS = ("day", "project", "agent", "model")
_USUAL_DAYS = 30


def spending(context: Context, all: bool, days: int | None) -> dict[str, Any]:
    days = _USUAL_DAYS if days is None else days
    if days < 0:
        raise UsageError("--days cannot be negative; 0 shows every day")
    first = date.fromordinal(max(1, date.today().toordinal() - days + 1) if days else 1)
    with main_database(context.paths) as database:
        mine = None if all else workspaces_at(database, context.paths, context.cwd)
        entries = ledger_by(database, _KEYS, mine, first.isoformat())
        names = {path: one.name for one in load_projects(database) for path in one.workspaces}
    sums: defaultdict[tuple[str, ...], Spending] = defaultdict(Spending)
    for keys, spent in entries:
        keys["project"] = names.get(keys["project"], keys["project"])
        sums[tuple(keys.values())].add(spent)
    return {
        "entries": [dict(zip(_KEYS, key, strict=True)) | _fields(one) for key, one in sums.items()],
        "total": _fields(total_spending(sums.values())),
    }


def _fields(spent: Spending) -> dict[str, Any]:
    return asdict(spent) | {"cost_usd": spent.known_cost, "cost": spent.cost_text or "unknown"}
