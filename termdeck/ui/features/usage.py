"""What the sessions consume: in the hint bar, and on a page."""

from termdeck.turns.usage import Figures, UsageMeter
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.text.results import table
from termdeck.ui.text.spans import Line

_COLUMNS = ("session", "cpu", "memory", "processes", "tokens", "cost", "warning")


def _memory(size: int) -> str:
    return f"{size / 2**30:.1f}G" if size >= 2**30 else f"{size / 2**20:.0f}M"


def _totals(client: Client) -> list[tuple[int, Line]]:
    total = client.deck.part(UsageMeter).total()
    if not total.processes:
        return []
    role, mark = ("error", "! ") if total.warning else ("muted", "")
    figures = [f"{mark}cpu {total.cpu_percent:.0f}%", _memory(total.memory_bytes)]
    figures += [total.cost_text] if total.cost_text else []
    return [(place, [(role, text)]) for place, text in enumerate(figures, 10)]


def _row(name: str, figures: Figures) -> dict[str, object]:
    cost = figures.cost_text or None
    tokens = None if figures.tokens is None else f"{figures.tokens:,}"
    values = (f"{figures.cpu_percent:.0f}%", _memory(figures.memory_bytes), figures.processes)
    return dict(zip(_COLUMNS, (name, *values, tokens, cost, figures.warning), strict=True))


def _open(client: Client) -> None:
    from termdeck.ui.views.page import Page

    usage = client.deck.part(UsageMeter)

    def content(_width: int) -> list[Line]:
        rows = [_row(one.name, usage.of(one.id)) for one in client.deck.sessions]
        heading, *sessions, total = table([*rows, _row("total", usage.total())], _COLUMNS)
        body: list[Line] = [[("text", line)] for line in sessions]
        return [[], [("muted", heading)], *body, [], [("strong", total)]]

    client.open(Page(client, "Usage", content, live=True))
    client.spawn(usage.refresh())


FEATURE = Feature({"usage": _open}, status=_totals)
