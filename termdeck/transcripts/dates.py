"""The dates that a filter takes."""

import re
import time
from datetime import date, datetime, timedelta

from termdeck.core.errors import UsageError
from termdeck.core.text import one_line

_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_DAYS_AGO = {"today": 0, "yesterday": 1}


def parse_date(text: str, end_of_day: bool = False) -> float:
    """A day, a local time, or an age such as `3d`. A day stands for its start, or for its end."""
    text = text.strip()
    if age := re.fullmatch(r"([0-9]{1,9}) ?([mhdw])", text.lower()):
        return time.time() - int(age[1]) * _SECONDS[age[2]]
    try:
        if ":" in text:
            return datetime.fromisoformat(text).timestamp()
        ago = _DAYS_AGO.get(text.lower())
        day = date.fromisoformat(text) if ago is None else date.today() - timedelta(ago)
        if end_of_day:
            day += timedelta(days=1)
        return datetime.combine(day, datetime.min.time()).timestamp()
    except (ValueError, OverflowError):
        raise UsageError(
            f"`{one_line(text, 40)}` is no date; write 2026-03-01, `2026-03-01 14:00`, today, "
            "yesterday, or an age such as 3h, 2d or 1w"
        ) from None
