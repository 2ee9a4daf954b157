"""Mask the secrets in an agent's log, so that the agent can still go on from it."""

import json
from typing import Any

from termdeck.core.secrets import MASK, masked

_OPAQUE = ("data", "encrypted_content", "signature")
"""Pictures and sealed reasoning, in which any run of letters can occur."""


def masked_log_line(line: bytes) -> bytes:
    """It keeps its length where it can, since a fork may point into its parent's log by offset."""
    try:
        record = json.loads(line)
        clean = _masked(record)
    except (ValueError, RecursionError):
        return masked(line.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    if clean == record:
        return line
    text = json.dumps(clean, ensure_ascii=False, separators=(",", ":"))
    changed, body = text.encode(errors="backslashreplace"), line.rstrip(b"\r\n")
    if len(changed) > len(body):
        changed = changed.replace(MASK.encode(), b"*")
    return changed.ljust(len(body)) + line[len(body) :]


def _masked(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_masked, value)]
    if not isinstance(value, dict):
        return masked(value) if isinstance(value, str) else value
    if value.get("signature") and "thinking" in value:
        return value  # The provider refuses signed reasoning that has been changed.
    return {
        name: one if name in _OPAQUE and isinstance(one, str) else _masked(one)
        for name, one in value.items()
    }
