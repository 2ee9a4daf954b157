"""Claude Code's status line, which alone tells its cost as it goes, and its account's windows.

`status_line.sh` keeps what it is told in the session's folder, and this reads that.
"""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from termdeck.agents.logs.fields import Json, count, mapping, number, parse_object, seconds
from termdeck.core.gauges import ContextUse, LiveReading, UsageWindow
from termdeck.core.paths import Paths
from termdeck.core.spending import Bill

LAUNCH_VARIABLE = "TERMDECK_LAUNCH"
"""Differs for each launch, so that the script can tell when the cost is counted anew."""
NARROWING_OPTIONS = frozenset({"--setting-sources", "--bare", "--restricted", "--safe-mode"})
"""With these Claude Code leaves some settings unread, so their status lines must not be run."""

_WINDOWS = {"five_hour": "5h", "seven_day": "7d", "spend_limit": "spend"}
_CONTEXT_FIELDS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def status_line_setting() -> Json:
    """Claude Code merges this with the user's own, whose `padding` and the like still hold."""
    script = Path(__file__).with_suffix(".sh")
    words = ["exec", "/bin/sh", str(script), str(Paths().sessions), sys.executable]
    return {"type": "command", "command": shlex.join(words)}


def last_reading(session_folder: Path, conversation: str) -> LiveReading | None:
    # In this order, a count that begins meanwhile cannot pair its end with an older start.
    last_at, last = _told(session_folder / "status" / f"{conversation}.last")
    first_at, first = _told(session_folder / "status" / f"{conversation}.first")
    if not (first and last) or last_at < first_at:
        return None
    bill = Bill(first_at, last_at, max(0, _cost(last) - _cost(first)))
    context = _context(mapping(last.get("context_window")))
    return LiveReading(bill, context, tuple(_windows(mapping(last.get("rate_limits")), last_at)))


def _told(file: Path) -> tuple[float, Json]:
    """Empty while the script is writing it."""
    try:
        told = parse_object(file.read_text(errors="replace"))
        return file.stat().st_mtime, told
    except (OSError, ValueError):
        return 0, {}


def _cost(told: Json) -> float:
    return number(mapping(told.get("cost")).get("total_cost_usd"))


def _context(window: Json) -> ContextUse:
    size, usage = count(window.get("context_window_size")), mapping(window.get("current_usage"))
    tokens = sum(count(usage.get(name)) for name in _CONTEXT_FIELDS)
    return ContextUse(tokens or round(size * number(window.get("used_percentage")) / 100), size)


def _windows(limits: Json, told_at: float) -> Iterator[UsageWindow]:
    for key, name in _WINDOWS.items():
        if window := mapping(limits.get(key)):
            used, resets_at = (
                number(window.get("used_percentage")),
                seconds(window.get("resets_at")),
            )
            yield UsageWindow(name, used, resets_at, told_at)
