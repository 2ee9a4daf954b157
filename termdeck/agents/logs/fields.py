"""Take values out of JSON that another program wrote. A value of the wrong type reads as empty."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# These also keep out NaN and infinity, and what SQLite or a calendar cannot hold.
_LARGEST_NUMBER = 1e14
_LATEST_TIME = 1e11
# Anything deeper may parse here, and then overflow the stack of whoever writes or walks it.
DEEPEST_NESTING = 100


def parse_object(source: str | bytes) -> Json:
    """Empty unless `source` is a JSON object. An editor may have put a byte order mark first."""
    if not isinstance(source, str):
        source = source.decode(errors="replace")
    try:
        found = mapping(json.loads(source.removeprefix("\ufeff"), strict=False))
    except (ValueError, RecursionError):
        return {}
    may_be_deep = source.count("{") + source.count("[") > DEEPEST_NESTING
    return {} if may_be_deep and _is_too_deep(found) else found


def text_in(path: Path) -> str:
    """Empty unless it is a regular file that can be read. Reading a pipe could wait for ever."""
    try:
        return path.read_text("utf-8", errors="replace") if path.is_file() else ""
    except (OSError, ValueError):
        return ""


def object_in(path: Path) -> Json:
    """The JSON object in a file. Empty if the file cannot be read."""
    return parse_object(text_in(path))


def _is_too_deep(value: Json) -> bool:
    level: list[Any] = [value]
    for _ in range(DEEPEST_NESTING):
        items = (x for one in level for x in (one.values() if isinstance(one, dict) else one))
        if not (level := [item for item in items if isinstance(item, dict | list)]):
            return False
    return True


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def content_blocks(content: object) -> list[Json]:
    """A message's content as blocks. A bare string counts as one block of text."""
    return [{"text": content}] if isinstance(content, str) else mappings(content)


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return 0
    return value if 0 <= value < _LARGEST_NUMBER else 0


def count(value: object) -> int:
    return int(number(value))


def seconds(value: object) -> float:
    """A time that is written as seconds since the epoch."""
    return found if (found := number(value)) < _LATEST_TIME else 0


def iso_time(value: object) -> float:
    """An ISO 8601 time as seconds since the epoch."""
    try:
        return seconds(datetime.fromisoformat(string(value)).timestamp())
    except (ValueError, OverflowError):
        return 0


def content_text(content: object, separator: str = "\n") -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    texts = (
        "[image]" if "image" in string(block.get("type")).lower() else string(block.get("text"))
        for block in mappings(content)
    )
    return separator.join(filter(None, texts))
