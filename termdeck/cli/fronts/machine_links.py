import os
import select
import threading
from contextlib import suppress

from termdeck.cli.call import CommandCall
from termdeck.core.control import reach_server, request
from termdeck.core.machine import GREETING


def machine_serve(call: CommandCall) -> None:
    with reach_server(call.paths, start=not call.arguments["if_running"]) as server:
        server.sendall(request(link={}))
        write_bytes(1, GREETING)

        def to_server() -> None:
            copy_bytes(0, server.fileno())
            os._exit(0)

        threading.Thread(target=to_server, daemon=True).start()
        copy_bytes(server.fileno(), 1)


def copy_bytes(source: int, target: int) -> None:
    with suppress(OSError):
        while select.select([source], [], [])[0] and (data := os.read(source, 1 << 16)):
            write_bytes(target, data)


def write_bytes(target: int, data: bytes) -> None:
    """Some transports hand over descriptors that do not block."""
    while data:
        select.select([], [target], [])
        with suppress(BlockingIOError):
            data = data[os.write(target, data) :]
