"""Start the keeper. This is light, so the server can do it before its own slow imports."""

import os

from termdeck.core.daemon import python_module, start_daemon
from termdeck.core.paths import Paths
from termdeck.core.sockets import try_lock


def start_keeper(paths: Paths) -> int | None:
    """Start a keeper unless one runs, and return its pid."""
    lock = try_lock(paths.keeper_lock)
    if lock is None:
        return None
    os.close(lock)
    return start_daemon(python_module("termdeck.keeper"), paths.keeper_log)
