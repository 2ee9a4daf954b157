"""Bars for the accounts' windows, and for what was spent by day, project, agent and model."""

import math
import time
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import zip_longest

from termdeck.core.spending import LedgerSum, dollars
from termdeck.core.text import one_line
from termdeck.turns.meter.totals import USUAL_DAYS, LedgerEntry, summed, total_of
from termdeck.ui import session_spans as who
from termdeck.ui.accounts import accounts_everywhere
from termdeck.ui.client import Client
from termdeck.ui.gauge_spans import fullness_role
from termdeck.ui.text.spans import Line, cells, clip, fit, spread

_RISING = " ▁▂▃▄▅▆▇█"
_CHART_ROWS = 3
_BAR_CELLS = 20
_GAP = ("text", "  ")
_SHARES = ("project", "agent", "model")
_MOST_SHARES = 6
_LEAST_SHARE_CELLS, _AMPLE_SHARE_CELLS = 36, 42


def window_lines(client: Client, width: int) -> list[Line]:
    rows = [
        (one_line(f"{window.name} {account.name}"), window)
        for account in accounts_everywhere(client.deck)
        for window in account.windows
    ]
    if not rows:
        return []
    client.tick(min(window.holds_until for _, window in rows) - time.time())
    resets = [_resets(window.resets_at) for _, window in rows]
    room = width - len(" 100%  ") - max(map(len, resets))
    names = max(1, min(room, max(cells(name) for name, _ in rows)))
    size = min(_BAR_CELLS, room - names - 2)
    lines: list[Line] = [[("muted strong", "USAGE WINDOWS")]]
    for (name, window), reset in zip(rows, resets, strict=True):
        role = fullness_role(window.used_percent, "accent")
        bar = [_GAP, *_bar(window.used_percent / 100, size, role)] if size > 2 else []
        used = ("text", f" {window.used_percent:3.0f}%")
        lines.append([*fit([("text", name)], names), *bar, used, _GAP, ("muted", reset)])
    return lines


def _resets(moment: float) -> str:
    if not moment:
        return ""
    form = "%H:%M" if date.fromtimestamp(moment) == date.today() else "%b %d %H:%M"
    return f"resets {time.strftime(form, time.localtime(moment))}"


def day_lines(entries: Sequence[LedgerEntry], width: int) -> list[Line]:
    """A column for each day. A question mark stands for one whose cost is unknown."""
    if not entries:
        return []
    by_day = {keys["day"]: spent for keys, spent in summed(entries, ["day"])}
    days = [date.today() - timedelta(days=ago) for ago in reversed(range(min(USUAL_DAYS, width)))]
    sums = [by_day.get(day.isoformat(), LedgerSum()) for day in days]
    dearest = max(sums, key=lambda one: one.cost_usd)
    most = dearest.cost_usd
    step = 2 if width >= 2 * len(days) else 1
    today: Line = [("strong", f"{sums[-1].cost_words or dollars(0)} today")]
    in_all: Line = [("text", f"{total_of(entries).cost_words} in {USUAL_DAYS} days")]
    lines = [clip(who.joined(today, in_all), width)]
    if not most:
        return lines
    for row in reversed(range(_CHART_ROWS)):
        line: Line = [_column(one, most, row, step) for one in sums]
        if (
            row == _CHART_ROWS - 1
            and step * len(days) + len(top := f" {dearest.cost_words}") <= width
        ):
            line.append(("muted", top))
        lines.append(line)
    axis = spread([("muted", f"{days[0]:%b %d}")], [("muted", "today")], step * (len(days) - 1) + 1)
    return [*lines, axis]


def _column(spent: LedgerSum, most: float, row: int, step: int) -> tuple[str, str]:
    eighths = math.ceil(8 * _CHART_ROWS * spent.cost_usd / most)
    if row == 0 and not eighths:
        return "muted", ("?" if spent.cost_words else "·").ljust(step)
    return "accent", _RISING[max(0, min(8, eighths - 8 * row))].ljust(step)


def share_lines(entries: Sequence[LedgerEntry], width: int) -> list[Line]:
    """The three lists stand side by side if they fit."""
    if not entries:
        return []
    third = (width - 8) // len(_SHARES)
    if third < _LEAST_SHARE_CELLS:
        lists = (_shares(entries, key, min(width, _AMPLE_SHARE_CELLS)) for key in _SHARES)
        return [line for lines in lists for line in ([], *lines)][1:]
    size = min(third, _AMPLE_SHARE_CELLS)
    rows = zip_longest(*(_shares(entries, key, size) for key in _SHARES), fillvalue=Line())
    return [who.joined(*(fit(cell, size) for cell in row), joint="    ") for row in rows]


def _shares(entries: Sequence[LedgerEntry], key: str, width: int) -> list[Line]:
    sums = summed(entries, [key])
    rows = [(one_line(keys[key]) or "unknown", spent) for keys, spent in sums]
    if len(rows) > _MOST_SHARES:
        rest = sums[_MOST_SHARES - 1 :]
        rows[_MOST_SHARES - 1 :] = [(f"{len(rest)} more", total_of(rest))]
    total, costs = total_of(entries), max(len(spent.cost_words) for _, spent in rows)
    size = width // 4
    lines: list[Line] = [[("muted strong", f"BY {key.upper()}")]]
    for name, spent in rows:
        bar = _bar(spent.cost_usd / total.cost_usd if total.cost_usd else 0, size, "accent")
        label = fit([("text", name)], max(1, width - size - costs - 4))
        lines.append([*label, _GAP, *bar, _GAP, ("text", spent.cost_words.rjust(costs))])
    return lines


def _bar(share: float, size: int, role: str) -> Line:
    full = min(size, math.ceil(share * size))
    return [(role, "■" * full), ("muted", "·" * (size - full))]
