from dataclasses import asdict

from termdeck.commands.context import Context
from termdeck.turns.usage import Figures, UsageMeter


async def usage(context: Context) -> dict[str, object]:
    figures = context.deck.part(UsageMeter)
    await figures.refresh()
    return {
        "sessions": [
            {"id": session.id, "name": session.name, **_fields(figures.of(session.id))}
            for session in context.deck.sessions
        ],
        "total": _fields(figures.total()),
    }


def _fields(figures: Figures) -> dict[str, object]:
    cpu, cost = round(figures.cpu_percent, 1), figures.cost_text or None
    return asdict(figures) | {"cpu_percent": cpu, "cost": cost}
