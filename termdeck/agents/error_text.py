"""Make an agent's error readable. Many agents quote their provider's JSON response as it came."""

import json
import re
from itertools import islice, pairwise

from termdeck.agents.logs.fields import mapping, mappings, string

_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"')
_MOST_STARTS = 8
_DEEPEST_QUOTING = 4
_VAGUE_KINDS = ("error", "api_error", "invalid_request_error")
_WRAP_MARGIN = 8
"""The most columns that an agent leaves free beside a message."""


def readable_error(text: str, depth: int = _DEEPEST_QUOTING) -> str:
    """Replace a JSON error in `text` with its message. Any other text is returned as it is.

    The error's status and kind follow in brackets, since only they may show a limit or a login.
    """
    decoder = json.JSONDecoder(strict=False)
    for start in islice(_JSON_START.finditer(text), _MOST_STARTS if depth else 0):
        try:
            response, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        said = _message_of(response, depth)
        return text[: start.start()] + said + text[end:] if said else text
    return text


def readable_screen_error(text: str, columns: int) -> str:
    """Like `readable_error`, for rows that an agent has wrapped to a screen of this width."""
    if not _JSON_START.search(text):
        return text
    joined = _joined([row.strip() for row in text.split("\n")], columns)
    return readable if (readable := readable_error(joined)) != joined else text


def _message_of(response: object, depth: int) -> str:
    outer = next(iter(mappings(response)), mapping(response))
    error = mapping(outer.get("error")) or outer
    said = string(error.get("message") or error.get("error") or error.get("detail")).strip()
    # A gateway or an SDK may wrap the provider's response in one of its own.
    said = readable_error(said, depth - 1)
    codes = (error.get(name) for name in ("code", "status", "type"))
    labels = dict.fromkeys(f"status {one}" if type(one) is int else string(one) for one in codes)
    news = [label for label in labels if label not in said and label not in _VAGUE_KINDS]
    return f"{said} ({', '.join(news)})" if said and news else said


def _joined(rows: list[str], columns: int) -> str:
    """A row ends at a space, unless it is full and its last word is too long for any row."""
    text, full = rows[0], max(columns - _WRAP_MARGIN, *map(len, rows))
    for row, following in pairwise(rows):
        word = text.rpartition(" ")[2] + following.partition(" ")[0]
        text += following if len(row) == full < len(word) else f" {following}"
    return text
