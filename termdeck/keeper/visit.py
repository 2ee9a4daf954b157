"""Talk to the keeper from a command, while no server runs. All of this blocks."""

import os
from contextlib import suppress

from termdeck.core import wire
from termdeck.core.control import ANSWER_SECONDS, messages
from termdeck.core.locks import take_lock
from termdeck.core.paths import Paths
from termdeck.core.sockets import connect


def ask_keeper(paths: Paths, op: str) -> bool:
    """Returns False if a keeper is there and stays silent.

    A keeper drops its server for each new caller, so this holds the server's lock meanwhile.
    """
    if (lock := take_lock(paths.server_lock)) is None:
        return True
    try:
        if connection := connect(paths.keeper_socket):
            with connection, suppress(ConnectionError):
                connection.settimeout(ANSWER_SECONDS)
                connection.sendall(wire.message(op=op, ref=1))
                any(answer.get("ref") for answer in messages(connection))
    except TimeoutError:
        return False
    finally:
        os.close(lock)
    return True
