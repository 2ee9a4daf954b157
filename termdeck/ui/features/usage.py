"""What the sessions consume: in the status line, and on a page."""

import time

from termdeck.turns.meter.totals import next_midnight
from termdeck.turns.usage import UsageMeter
from termdeck.ui.accounts import accounts_everywhere, spent_today
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature, StatusFigure
from termdeck.ui.gauge_spans import fullness_role, memory_text
from termdeck.ui.session_spans import reset_time


def _cost(client: Client) -> list[StatusFigure]:
    if not (cost := spent_today(client.deck).cost_words):
        return []
    client.tick(next_midnight() - time.time())
    return [StatusFigure([("muted", f"{cost} today")], [("muted", cost)])]


def _windows(client: Client) -> list[StatusFigure]:
    """The fullest window of each account that an open session uses."""
    figures = []
    for name, in_use, windows in accounts_everywhere(client.deck):
        if in_use:
            fullest = max(windows, key=lambda one: (min(100, one.used_percent), one.resets_at))
            client.tick(fullest.holds_until - time.time())
            text = f"{name} {fullest.used_percent:.0f}%"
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
