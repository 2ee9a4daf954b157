"""Read the time that `--until` names."""

import re
import time
from datetime import datetime

from termdeck.core.clock import next_time_of_day
from termdeck.core.errors import UsageError
from termdeck.core.text import one_line

_SPAN = re.compile(r"(?:(\d{1,4})h)?(?:(\d{1,5})m)?(?:(\d{1,7})s)?")


def deadline_from(text: str) -> float:
    """The moment, or 0 for `never`."""
    text, now = text.strip(), time.time()
    if text.lower() == "never":
        return 0
    try:
        if text and (span := _SPAN.fullmatch(text.lower())):
            hours, minutes, seconds = (int(part or 0) for part in span.groups())
            moment = now + hours * 3600 + minutes * 60 + seconds
        elif re.match(r"\d{4}-", text):
            moment = datetime.fromisoformat(text).timestamp()
        else:
            moment = next_time_of_day(text, now)
    except (ValueError, OverflowError):
        forms = "07:00, 7am, 8h, 90m, '2030-01-31 07:00' or never"
        raise UsageError(f"--until takes a time such as {forms}; not `{one_line(text)}`") from None
    if moment <= now:
        raise UsageError(f"--until {text} has passed; give a later time")
    return moment
