"""Ask Linux which TCP sockets listen, as `ss -lt` does. See sock_diag(7).

That takes microseconds. psutil reads /proc/net/tcp for each process, which takes milliseconds.
"""

import socket
import struct
import sys
from collections.abc import Iterator

_NETLINK_SOCK_DIAG = 4
_BY_FAMILY = 20
_DUMP_REQUEST = 0x301
_DONE = 3
_LISTENING = 1 << 10
_HEADER = struct.Struct("=IHH8x")
"""A message's length, type and flags."""
_REQUEST = struct.Struct("=BB2xI48x")
"""The family, the protocol, and the states that are wanted."""
_PORT = struct.Struct("!4xH")
_INODE = struct.Struct("=68xI")


def listening_sockets() -> dict[int, int] | None:
    """Their ports, by their inodes. None where the system cannot tell."""
    if sys.platform != "linux":
        return None
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG) as kernel:
            return dict([*_listed(kernel, socket.AF_INET), *_listed(kernel, socket.AF_INET6)])
    except (OSError, struct.error):
        return None


def _listed(kernel: socket.socket, family: int) -> Iterator[tuple[int, int]]:
    header = _HEADER.pack(_HEADER.size + _REQUEST.size, _BY_FAMILY, _DUMP_REQUEST)
    kernel.send(header + _REQUEST.pack(family, socket.IPPROTO_TCP, _LISTENING))
    while True:
        messages, at = kernel.recv(1 << 16, socket.MSG_DONTWAIT), 0
        while at < len(messages):
            length, kind, _ = _HEADER.unpack_from(messages, at)
            body = messages[at + _HEADER.size : at + length]
            if kind == _DONE and not any(body[:4]):  # Those bytes hold the number of an error.
                return
            if kind != _BY_FAMILY:
                raise OSError("the kernel does not list its sockets")
            yield _INODE.unpack_from(body)[0], _PORT.unpack_from(body)[0]
            at += (length + 3) & ~3
