"""Start the keeper. This is light, so the server can do it before its own slow imports."""

from termdeck.core.daemon import python_module, start_daemon
from termdeck.core.paths import Paths
from termdeck.core.sockets import is_locked


def start_keeper(paths: Paths) -> int | None:
    """Start a keeper unless one runs, and return its pid."""
    if is_locked(paths.keeper_lock):
        return None
    return start_daemon(python_module("termdeck.keeper"), paths.keeper_log)
