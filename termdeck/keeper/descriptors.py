"""The keeper's limit on open files. The usual one, 256 on macOS, would stop it at 120 programs."""

import resource
from contextlib import suppress

_WANTED = 4096
"""Each child closes every number below the limit, one by one on some systems."""
_FOR_A_PROGRAM = 2
"""Its pty and its log."""
_RESERVE = 24
"""Without a few to spare, the keeper could neither rotate a log nor let a server in."""


class DescriptorLimit:
    """Making one raises this process's limit, as far as it may."""

    def __init__(self) -> None:
        self._inherited = soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _WANTED:
            with suppress(OSError, ValueError):
                wanted = min(hard, _WANTED) if hard >= 0 else _WANTED
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        self._limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]

    def check_room(self, running: int) -> None:
        if 0 <= self._limit < (running + 1) * _FOR_A_PROGRAM + _RESERVE:
            raise ValueError(
                f"the limit of {self._limit} open files allows only {running} programs; "
                "close a session, or raise `ulimit -Hn` before the keeper next starts"
            )

    def restore(self) -> None:
        """In a child: a program that uses select() relies on the usual limit."""
        resource.setrlimit(resource.RLIMIT_NOFILE, self._inherited)
