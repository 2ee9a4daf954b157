from dataclasses import asdict
from datetime import date

from termdeck.commands.context import Context
from termdeck.deck.deck import Deck
from termdeck.deck.gauges import Gauges
from termdeck.turns.meter.totals import (
    KEYS,
    LedgerEntry,
    all_entries,
    first_day,
    rows_of,
    summed,
    total_of,
)
from termdeck.turns.usage import Figures, UsageMeter


async def usage(context: Context, by: list[str], days: int | None) -> dict[str, object]:
    deck, since = context.deck, first_day(days)
    figures, gauges = deck.part(UsageMeter), deck.part(Gauges)
    await figures.refresh()
    entries, today = await deck.store.run(all_entries, since), date.today().isoformat()
    return {
        "sessions": [
            {"id": session.id, "name": session.name, **figure_fields(figures.of(session.id))}
            | {"account": account.folder if (account := gauges.account(session)) else None}
            for session in deck.sessions
        ],
        "total": figure_fields(figures.total()),
        "accounts": _accounts(deck),
        "today": total_of(one for one in entries if one[0]["day"] == today).as_json(),
        **ledger_fields(entries, by),
    }


def ledger_fields(entries: list[LedgerEntry], by: list[str]) -> dict[str, object]:
    return {
        "spent": total_of(entries).as_json(),
        **{f"by_{key}": rows_of(summed(entries, [key])) for key in KEYS},
        "entries": rows_of(summed(entries, list(dict.fromkeys(by)) or KEYS)),
    }


def figure_fields(figures: Figures) -> dict[str, object]:
    cpu, cost = round(figures.cpu_percent, 1), figures.cost_text or None
    fields = asdict(figures) | {"cpu_percent": cpu, "cost": cost}
    return fields | {"context": figures.context.as_json()}


def _accounts(deck: Deck) -> list[dict[str, object]]:
    gauges = deck.part(Gauges)
    return [
        {
            "name": gauges.name(account),
            **asdict(account),
            "windows": [asdict(one) | {"resets_at": one.resets_at or None} for one in windows],
        }
        for account, windows in gauges.accounts().items()
    ]
