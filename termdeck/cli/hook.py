"""The hook that an agent runs for each request. With no server it prints nothing and exits 0."""

import json
import os
import socket
import sys
import time

from termdeck.core.control import Restarting, ServerEnded, call_server
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.sockets import connect

_RESTART_SECONDS = 60.0
_RETRY_SECONDS = 0.2


def main() -> None:
    payload = sys.stdin.buffer.read().decode(errors="replace")
    try:
        if "TERMDECK_SESSION" in os.environ and (output := _ask(payload)):
            print(json.dumps(output))
    except (OSError, TermdeckError):
        pass  # The agent's own dialog takes the answer instead.


def _ask(payload: str) -> object:
    """The next server is asked under the same id, so the request outlives a restart as it was."""
    arguments = {"payload": payload, "id": os.urandom(8).hex()}
    connection = connect(Paths().server_socket)
    while connection:
        try:
            return call_server(connection, "hook", arguments)
        except (ServerEnded, Restarting):
            connection = _next_server()
    return None


def _next_server() -> socket.socket | None:
    deadline, connection = time.monotonic() + _RESTART_SECONDS, None
    while connection is None and time.monotonic() < deadline:
        time.sleep(_RETRY_SECONDS)
        connection = connect(Paths().server_socket)
    return connection


if __name__ == "__main__":
    main()
