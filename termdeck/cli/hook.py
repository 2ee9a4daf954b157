"""The hook that an agent runs for each request. With no server it prints nothing and exits 0."""

import json
import os
import sys

from termdeck.core.control import call_server
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.sockets import connect


def main() -> None:
    payload = sys.stdin.buffer.read().decode(errors="replace")
    try:
        if "TERMDECK_SESSION" in os.environ and (connection := connect(Paths().server_socket)):
            output = call_server(connection, "hook", {"payload": payload})
            if output:
                print(json.dumps(output))
    except (OSError, TermdeckError):
        pass  # The agent's own dialog is on screen, and takes the answer instead.


if __name__ == "__main__":
    main()
