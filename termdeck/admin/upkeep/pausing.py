"""Keep the server away for a moment, from outside it. Programs run on."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from termdeck.core.control import NoServer, call_server, reach_server
from termdeck.core.errors import TermdeckError
from termdeck.core.locks import take_lock
from termdeck.core.paths import Paths

_STOP_SECONDS = 30


@contextmanager
def without_server(paths: Paths) -> Iterator[None]:
    """Holding the server's lock keeps the next one from starting too early."""
    with suppress(NoServer):
        call_server(reach_server(paths, start=False), "server stop", {})
    deadline = time.monotonic() + _STOP_SECONDS
    while (lock := take_lock(paths.server_lock)) is None:
        if time.monotonic() > deadline:
            raise TermdeckError(f"the server does not stop; see {paths.server_log}")
    try:
        yield
    finally:
        os.close(lock)
