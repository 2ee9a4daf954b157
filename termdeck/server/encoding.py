"""JSON for a large answer, made a little at a time.

A thread would not help: the encoder holds the interpreter lock until it has finished.
"""

import asyncio
import json
import time
from collections.abc import Iterator

_TURN_SECONDS = 0.002
_ITEMS = 50
_CHARACTERS = 1 << 17


async def encoded(value: object) -> bytes:
    """The same as `json.dumps` gives. Nothing in `value` may be changed meanwhile."""
    parts, rested_at = [], time.monotonic()
    for piece in _pieces(value):
        parts.append(piece.encode())
        if time.monotonic() - rested_at > _TURN_SECONDS:
            await asyncio.sleep(0)
            rested_at = time.monotonic()
    return b"".join(parts)


def _pieces(value: object) -> Iterator[str]:
    if isinstance(value, str) and len(value) > _CHARACTERS:
        yield '"'
        for start in range(0, len(value), _CHARACTERS):
            yield json.dumps(value[start : start + _CHARACTERS])[1:-1]
        yield '"'
    elif isinstance(value, list) and len(value) > _ITEMS:
        for start in range(0, len(value), _ITEMS):
            yield (", " if start else "[") + json.dumps(value[start : start + _ITEMS])[1:-1]
        yield "]"
    elif isinstance(value, list) and value:
        for number, item in enumerate(value):
            yield ", " if number else "["
            yield from _pieces(item)
        yield "]"
    elif isinstance(value, dict) and _is_worth_splitting(value):
        for number, (name, item) in enumerate(value.items()):
            yield f"{', ' if number else '{'}{json.dumps(name)}: "
            yield from _pieces(item)
        yield "}"
    else:
        yield json.dumps(value)


def _is_worth_splitting(fields: dict[object, object]) -> bool:
    return all(isinstance(name, str) for name in fields) and any(
        len(one) > _CHARACTERS if isinstance(one, str) else isinstance(one, list | dict)
        for one in fields.values()
    )
