"""What the sessions consume: in the status line, and on a page."""

import time
from datetime import date, datetime, timedelta

from termdeck.deck.gauges import Gauges
from termdeck.turns.meter.totals import Today
from termdeck.turns.usage import UsageMeter
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature, StatusFigure
from termdeck.ui.gauge_spans import fullness_role, memory_text
from termdeck.ui.session_spans import reset_time


def _cost(client: Client) -> list[StatusFigure]:
    if not (cost := client.deck.part(Today).spent.cost_words):
        return []
    midnight = datetime.combine(date.today() + timedelta(days=1), datetime.min.time())
    client.tick(midnight.timestamp() - time.time())
    return [StatusFigure([("muted", f"{cost} today")], [("muted", cost)])]


def _windows(client: Client) -> list[StatusFigure]:
    """The fullest window of each account that an open session uses."""
    gauges, figures = client.deck.part(Gauges), []
    for account, windows in gauges.accounts().items():
        if any(gauges.account(session) == account for session in client.deck.sessions):
            fullest = max(windows, key=lambda one: (min(100, one.used_percent), one.resets_at))
            client.tick(fullest.holds_until - time.time())
            text = f"{gauges.name(account)} {fullest.used_percent:.0f}%"
            if fullest.used_percent >= 100 and fullest.resets_at:
                text += f" {reset_time(fullest.resets_at)}"
            figures.append(StatusFigure([(fullness_role(fullest.used_percent), text)]))
    return figures


def _load(client: Client) -> list[StatusFigure]:
    total = client.deck.part(UsageMeter).total()
    role, mark = ("error", "! ") if total.warning else ("muted", "")
    texts = (f"{mark}cpu {total.cpu_percent:.0f}%", memory_text(total.memory_bytes))
    return [StatusFigure([(role, text)]) for text in texts if total.processes]


def _overload(client: Client) -> list[StatusFigure]:
    return _load(client) if client.deck.part(UsageMeter).total().warning else []


def _open(client: Client) -> None:
    from termdeck.ui.views.usage.page import UsagePage

    client.open(UsagePage(client))


FEATURE = Feature(
    local_actions={"usage": _open},
    segments={"windows": _windows, "cost": _cost, "load": _load, "overload": _overload},
)
