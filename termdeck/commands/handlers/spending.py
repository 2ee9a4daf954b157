from typing import Any

from termdeck.commands.context import Context
from termdeck.plans.lookup import workspaces_at
from termdeck.store.ledger import ledger_by
from termdeck.turns.meter.totals import KEYS, first_day, rows_of, total_of, with_project_names
from termdeck.workspace.projects.registry import main_database


def spending(context: Context, all: bool, days: int | None) -> dict[str, Any]:
    since = first_day(days)
    with main_database(context.paths) as database:
        mine = None if all else workspaces_at(database, context.paths, context.cwd)
        entries = with_project_names(database, ledger_by(database, KEYS, mine, since))
    return {"entries": rows_of(entries), "total": total_of(entries).as_json()}
