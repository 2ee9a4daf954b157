"""Times of day as people write and read them, on this machine's clock."""

import re
from datetime import datetime, timedelta, tzinfo

TIME_OF_DAY = r"(?P<hour>\d{1,2})(?::(?P<minute>\d\d))?\s*(?P<half>[ap]m)?"


def next_time_of_day(text: str, now: float, zone: tzinfo | None = None) -> float:
    """When it is next `07:00`, `7am` or `10:30 PM`. Raises ValueError for anything else."""
    found = re.fullmatch(TIME_OF_DAY, text.strip().lower())
    if not (found and (found["minute"] or found["half"])):
        raise ValueError(text)
    hour, present = int(found["hour"]), datetime.fromtimestamp(now, zone)
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    moment = present.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
    return (moment if moment.timestamp() > now else moment + timedelta(days=1)).timestamp()


def clock_text(moment: float, now: float) -> str:
    """Such as `07:00`, with the date in front unless it is within a day of `now`."""
    form = "%H:%M" if abs(moment - now) < 86400 else "%b %d %H:%M"
    return datetime.fromtimestamp(moment).strftime(form)
