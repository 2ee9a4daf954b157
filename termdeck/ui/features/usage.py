"""What the sessions consume: in the status line, and on a page."""

from functools import partial

from termdeck.turns.usage import UsageMeter
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature, StatusFigure
from termdeck.ui.views.usage import memory_text, usage_lines


def _cost(client: Client) -> list[StatusFigure]:
    cost = client.deck.part(UsageMeter).total().cost_text
    return [StatusFigure([("muted", cost)])] if cost else []


def _load(client: Client) -> list[StatusFigure]:
    total = client.deck.part(UsageMeter).total()
    role, mark = ("error", "! ") if total.warning else ("muted", "")
    texts = (f"{mark}cpu {total.cpu_percent:.0f}%", memory_text(total.memory_bytes))
    return [StatusFigure([(role, text)]) for text in texts if total.processes]


def _overload(client: Client) -> list[StatusFigure]:
    return _load(client) if client.deck.part(UsageMeter).total().warning else []


def _open(client: Client) -> None:
    from termdeck.ui.views.page import Page

    client.open(Page(client, "Usage", partial(usage_lines, client), live=True))
    client.spawn(client.deck.part(UsageMeter).refresh())


FEATURE = Feature({"usage": _open}, segments={"cost": _cost, "load": _load, "overload": _overload})
