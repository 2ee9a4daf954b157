"""In a pane, put a request in termdeck's inbox too, and wait for an answer from there."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from termdeck.agents.logs.fields import mapping, string
from termdeck.agents.ralph.channel import hook_payload
from termdeck.agents.request import Request
from termdeck.core import control, wire
from termdeck.core.dataclass import dataclass
from termdeck.core.paths import Paths
from termdeck.core.sockets import connect
from termdeck.ralph.messages import shortened

_RETRY_SECONDS = 0.3
_LONGEST_DIFF = 1 << 20
"""A longer diff is cut for the inbox, which says so. `d` in the pane shows all of it."""


@dataclass(frozen=True)
class InboxDecision:
    denied: bool
    text: str
    """An answer, or the reason for a denial."""
    always: bool = False


async def decision(id: str, request: Request) -> InboxDecision:
    """Waits for as long as it takes, through any restarts of the server."""
    request = replace(request, diff=shortened(request.diff, _LONGEST_DIFF))
    frame = control.request(command="hook", arguments={"payload": hook_payload(id, request)})
    while True:
        with suppress(OSError, wire.WireError):
            if result := mapping(await _exchange(frame)):
                decided, text = result.get("decision"), string(result.get("text"))
                return InboxDecision(decided == "deny", text, decided == "always")
        await asyncio.sleep(_RETRY_SECONDS)


async def _exchange(frame: bytes) -> object:
    loop, frames = asyncio.get_running_loop(), wire.FrameReader()
    if connection := connect(Paths().server_socket):
        with connection:
            connection.setblocking(False)
            await loop.sock_sendall(connection, frame)
            while data := await loop.sock_recv(connection, 1 << 16):
                for _, payload in frames.feed(data):
                    return wire.read_message(payload).get("result")
    return None
