"""Start the keeper. This is light, so the server can do it before its own slow imports."""

import os

from termdeck.core.daemon import python_module, start_daemon
from termdeck.core.locks import is_locked
from termdeck.core.paths import Paths

_SCOPE = "systemd-run --user --scope --quiet --collect --description=termdeck-keeper --"
# Where there is no user manager to ask, a keeper in the server's unit is better than none.
_IN_SCOPE = f'{_SCOPE} true && exec {_SCOPE} "$@"; exec "$@"'


def start_keeper(paths: Paths) -> int | None:
    """Start a keeper unless one runs, and return its pid."""
    if is_locked(paths.keeper_lock):
        return None
    command = python_module("termdeck.keeper")
    # systemd sets this for a unit, and ends all of a unit's processes when the unit stops.
    if "INVOCATION_ID" in os.environ:
        command = ["/bin/sh", "-c", _IN_SCOPE, "sh", *command]
    return start_daemon(command, paths.keeper_log)
