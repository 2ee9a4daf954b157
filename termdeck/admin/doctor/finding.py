"""What one check found."""

from typing import Literal

from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "note", "warn", "fail"]
    """A `note` is about something optional; with a `warn`, a part of termdeck works less well."""
    detail: str
    cure: str = ""
