"""What the sessions consume: in the status line, and on a page."""

from termdeck.core.text import one_line
from termdeck.turns.usage import Figures, UsageMeter
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature, StatusFigure
from termdeck.ui.text.results import table
from termdeck.ui.text.spans import Line

_COLUMNS = ("session", "cpu", "memory", "processes", "tokens", "cost", "warning")


def _memory(size: int) -> str:
    return f"{size / 2**30:.1f}G" if size >= 2**30 else f"{size / 2**20:.0f}M"


def _cost(client: Client) -> list[StatusFigure]:
    cost = client.deck.part(UsageMeter).total().cost_text
    return [StatusFigure([("muted", cost)])] if cost else []


def _load(client: Client) -> list[StatusFigure]:
    total = client.deck.part(UsageMeter).total()
    role, mark = ("error", "! ") if total.warning else ("muted", "")
    texts = (f"{mark}cpu {total.cpu_percent:.0f}%", _memory(total.memory_bytes))
    return [StatusFigure([(role, text)]) for text in texts if total.processes]


def _overload(client: Client) -> list[StatusFigure]:
    return _load(client) if client.deck.part(UsageMeter).total().warning else []


def _row(name: str, figures: Figures) -> dict[str, object]:
    cost = figures.cost_text or None
    tokens = None if figures.tokens is None else f"{figures.tokens:,}"
    values = (f"{figures.cpu_percent:.0f}%", _memory(figures.memory_bytes), figures.processes)
    return dict(zip(_COLUMNS, (name, *values, tokens, cost, figures.warning), strict=True))


def _open(client: Client) -> None:
    from termdeck.ui.views.page import Page

    usage = client.deck.part(UsageMeter)

    def content(_width: int) -> list[Line]:
        rows = [_row(one_line(one.label, 40), usage.of(one.id)) for one in client.deck.sessions]
        heading, *sessions, total = table([*rows, _row("total", usage.total())], _COLUMNS)
        body: list[Line] = [[("text", line)] for line in sessions]
        return [[], [("muted", heading)], *body, [], [("strong", total)]]

    client.open(Page(client, "Usage", content, live=True))
    client.spawn(usage.refresh())


FEATURE = Feature({"usage": _open}, segments={"cost": _cost, "load": _load, "overload": _overload})
