"""Tell a running server what a blocking command has changed."""

from contextlib import suppress

from termdeck.core.control import NoServer, Restarting, call_server, reach_server
from termdeck.core.paths import Paths


def tell_server(paths: Paths, command: str) -> None:
    """Run `command` in the server, if there is one. Its own threads may call this too."""
    with suppress(NoServer, Restarting):
        call_server(reach_server(paths, start=False), command, {})
