"""What the server tells the keeper about a program to start."""

from collections.abc import Mapping, Sequence
from dataclasses import field

from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class Spawn:
    session: str
    key: str
    """Asking again with the same key finds the same program, and starts no second one."""
    command: Sequence[str]
    """Its first word is an absolute path."""
    env: dict[str, str]
    cwd: str
    columns: int
    lines: int
    log_limit: int
    offset: int = 0
    """The log goes on from here, or from its end if that is later."""
    note: str = ""
    files: Mapping[str, str] = field(default_factory=dict)
    """Paths to use for `stdin`, `stdout` or `stderr` instead of the pty."""
