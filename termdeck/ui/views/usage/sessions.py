"""The table of what each session consumes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from termdeck.deck.session import Session
from termdeck.turns.usage import Figures, UsageMeter
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.gauge_spans import memory_text
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, fit, layered, wrap

_GAP = 2
_LEAST_LABEL, _AMPLE_LABEL = 18, 60
_WIDEST_PROJECT = 14


_FIGURES: dict[str, Callable[[Figures], str]] = {
    "CPU": lambda one: f"{one.cpu_percent:.0f}%" if one.processes else "",
    "MEMORY": lambda one: memory_text(one.memory_bytes) if one.processes else "",
    "PROCESSES": lambda one: str(one.processes or ""),
    "TOKENS": lambda one: f"{one.tokens:,}" if one.tokens else "",
    "CONTEXT": lambda one: one.context.text,
    "COST": lambda one: one.cost_text,
}
_GIVE_WAY = ("PROCESSES", "PROJECT", "TOKENS", "CPU", "CONTEXT")
"""Columns are dropped in this order as the room runs out."""


class _Row(NamedTuple):
    label: Line
    cells: dict[str, str]
    warning: str = ""


def session_lines(client: Client, width: int) -> list[Line]:
    """The total comes first, so that it is in sight however many sessions there are."""
    meter = client.deck.part(UsageMeter)
    shown = client.deck.sessions.everywhere.values()
    remote = (_known(meter, one) for one in shown if one.machine)
    rows = [
        _Row([("text", "SESSION")], {name: name for name in ("PROJECT", *_FIGURES)}),
        _row([("text", "total")], "", _together(meter.total(), [*remote])),
    ]
    for one in shown:
        rows.append(_row(who.titled(one), one.facts.project, _known(meter, one)))
    room, sizes = _columns(rows, width)
    heading, total, *sessions = (_lines(row, room, sizes, width) for row in rows)
    return [
        [("muted strong", spans.plain(heading[0]))],
        *(layered(line, "strong") for line in total),
        *(line for lines in sessions for line in lines),
    ]


def _known(meter: UsageMeter, session: Session) -> Figures:
    """What it has spent stays true while its link is bad, but its load does not."""
    figures = meter.of(session.id)
    stale = replace(figures, cpu_percent=0, memory_bytes=0, processes=0, warning="")
    return stale if session.offline else figures


def _together(first: Figures, others: Sequence[Figures]) -> Figures:
    added = ("cpu_percent", "memory_bytes", "processes", "tokens", "cost_usd")
    sums: dict[str, Any] = {
        name: sum(getattr(one, name) or 0 for one in (first, *others))
        for name in (*added, "estimated_tokens", "unpriced_tokens")
    }
    return replace(first, **sums)


def _row(label: Line, project: str, figures: Figures) -> _Row:
    cells = {name: text(figures) for name, text in _FIGURES.items()}
    return _Row(label, {"PROJECT": project, **cells}, figures.warning)


def _columns(rows: Sequence[_Row], width: int) -> tuple[int, dict[str, int]]:
    """The labels' room, and the size of each other column that fits."""
    sizes = {name: max(spans.cells(row.cells[name]) for row in rows) for name in rows[0].cells}
    sizes["PROJECT"] = min(sizes["PROJECT"], _WIDEST_PROJECT)
    if not any(row.cells["CONTEXT"] for row in rows[1:]):
        del sizes["CONTEXT"]
    longest = max(spans.width(row.label) for row in rows)

    def room() -> int:
        return width - sum(size + _GAP for size in sizes.values())

    for name in _GIVE_WAY:
        if room() < min(longest, max(_LEAST_LABEL, width * 2 // 5), _AMPLE_LABEL):
            sizes.pop(name, None)
    return min(room(), longest, _AMPLE_LABEL), sizes


def _lines(row: _Row, room: int, sizes: dict[str, int], width: int) -> list[Line]:
    line = fit(row.label, room)
    for name, size in sizes.items():
        text = row.cells[name]
        cell = fit([("accent", text)], size) if name == "PROJECT" else [("text", text.rjust(size))]
        line = [*line, ("text", " " * _GAP), *cell]
    warned = wrap([("error", row.warning)], width - 2) if row.warning else ()
    return [line, *([("text", "  "), *one] for one in warned)]
