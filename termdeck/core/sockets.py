"""Unix sockets at paths of any length, for one user."""

import os
import socket
import struct
import sys
from collections.abc import Callable
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import private_folder

_LONGEST_ADDRESS = 100


def listen(path: Path) -> socket.socket:
    """Listen on `path`. The caller holds its lock, so a socket that is already there is stale."""
    private_folder(path.parent).chmod(0o700)
    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    _at(path, listener.bind)
    path.chmod(0o600)
    listener.listen(128)
    listener.setblocking(False)
    return listener


def connect(path: Path) -> socket.socket | None:
    """A blocking connection to `path`, or None when nothing listens there."""
    try:
        connection = socket.socket(socket.AF_UNIX)
        try:
            _at(path, connection.connect)
        except OSError:
            connection.close()
            raise
    except (FileNotFoundError, ConnectionRefusedError):
        return None
    except PermissionError as error:
        raise TermdeckError(
            f"may not connect to {path}; it is another user's, or a sandbox such as Codex's "
            "forbids sockets: allow the sandbox the network, or run this outside it"
        ) from error
    return connection


def is_same_user(connection: socket.socket) -> bool:
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    else:
        sol_local, local_peercred, size_of_xucred = 0, 1, 76
        credentials = connection.getsockopt(sol_local, local_peercred, size_of_xucred)
    # The user id is the second field of both structures.
    return bool(struct.unpack_from("=II", credentials)[1] == os.geteuid())


def _at(path: Path, use: Callable[[str], object]) -> None:
    """Call `use` with an address for `path` that fits the kernel's limit."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        use(str(path))
    elif sys.platform == "linux":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            use(f"/proc/self/fd/{folder}/{path.name}")
        finally:
            os.close(folder)
    else:
        before = os.open(".", os.O_RDONLY)
        try:
            os.chdir(path.parent)
            use(path.name)
        finally:
            os.fchdir(before)
            os.close(before)
