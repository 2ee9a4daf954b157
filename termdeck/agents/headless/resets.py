"""Find in an agent's error when its limit ends."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from termdeck.core.clock import next_time_of_day
from termdeck.core.text import SECONDS_IN

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_LEAD = r"(?:try again|retry(?:ing)?|resets?)\s+"
_PART = r"(\d{1,7}(?:\.\d+)?)\s*(ms|[dhms])[a-z]*"
_SPAN = re.compile(rf"{_LEAD}(?:in|after)\s+~?(?P<span>(?:{_PART}[\s,]*(?:and )?)+)", re.IGNORECASE)
_MOMENT = re.compile(
    rf"{_LEAD}(?:(?:at|on)\s+)?"
    rf"(?:(?P<month>{_MONTHS.replace(' ', '|')})[a-z]*\s+(?P<day>\d\d?)(?:st|nd|rd|th)?,?\s+"
    r"(?:\d{4},?\s+)?(?:at\s+)?)?"
    r"(?P<time>\d\d?(?::\d\d)?\s*[ap]m|\d\d?:\d\d)(?:\s*\((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)
_LONGEST_BACKOFF_SECONDS = 600
"""An agent that is "retrying in" no more than this may have picked the time itself."""
_LONGEST_WAIT_SECONDS = 366 * 86400
"""No limit lasts longer, and a much later moment could not be written as a date."""
_JUST_PASSED_SECONDS = 3600
"""A time of day that has only just passed means that moment, and not the same one tomorrow."""


def reset_in(message: str, now: float, zone: str = "", margin: float = 60) -> float:
    """The moment, or 0 if it names none. `zone` is the agent's, if not this machine's.

    A time of day has its seconds left off, so by default `margin` waits until that minute is over.
    """
    for span in _SPAN.finditer(message):
        parts = re.findall(_PART, span["span"].lower())
        wait = sum(float(amount) * SECONDS_IN[unit] for amount, unit in parts)
        is_backoff = wait <= _LONGEST_BACKOFF_SECONDS and span[0].lower().startswith("retrying")
        if not is_backoff and wait <= _LONGEST_WAIT_SECONDS:
            return now + wait
    if found := _MOMENT.search(message):
        with suppress(ValueError):
            return _moment(found, now - _JUST_PASSED_SECONDS, _zone(found["zone"] or zone)) + margin
    return 0


def _moment(found: re.Match[str], since: float, zone: tzinfo | None) -> float:
    moment = datetime.fromtimestamp(next_time_of_day(found["time"], since, zone), zone)
    if found["month"]:
        date = (_MONTHS.split().index(found["month"].lower()) + 1, int(found["day"]))
        days = (moment + timedelta(days=later) for later in range(366))
        moment = next((one for one in days if (one.month, one.day) == date), moment)
    return moment.timestamp()


def _zone(name: str) -> tzinfo | None:
    with suppress(LookupError, ValueError, OSError):
        return ZoneInfo(name.removeprefix(":"))
    return None
