"""Take values out of JSON that another program wrote. A value of the wrong type reads as empty."""

import json
from datetime import datetime
from typing import Any

Json = dict[str, Any]

# These also keep out NaN and infinity, and what SQLite or a calendar cannot hold.
_LARGEST_NUMBER = 1e14
_LATEST_TIME = 1e11


def parse_object(source: str) -> Json:
    try:
        return mapping(json.loads(source, strict=False))
    except (ValueError, RecursionError):
        return {}


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def number(value: object) -> float:
    return value if isinstance(value, int | float) and 0 <= value < _LARGEST_NUMBER else 0


def count(value: object) -> int:
    return int(number(value))


def moment(value: object) -> float:
    """An ISO 8601 time as seconds since the epoch."""
    try:
        seconds = datetime.fromisoformat(string(value)).timestamp()
    except (ValueError, OverflowError):
        return 0
    return seconds if 0 < seconds < _LATEST_TIME else 0


def content_text(content: object) -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    texts = (
        "[image]" if "image" in string(block.get("type")).lower() else string(block.get("text"))
        for block in mappings(content)
    )
    return "\n".join(filter(None, texts))
