"""Who may call: the Host and Origin headers, the tokens, and the limit on connections."""

import asyncio
import hmac
from collections.abc import Callable
from urllib.parse import urlsplit

from aiohttp import WSCloseCode, web

from termdeck.config.sections.http import HttpSettings
from termdeck.core.text import one_line
from termdeck.core.timers import move_on_after
from termdeck.core.tokens import token
from termdeck.deck.deck import Deck
from termdeck.server.http.refusal import Refusal
from termdeck.server.http.stream import ResponseStream

_LOCAL = ("localhost", "127.0.0.1", "::1")
_PROTOCOL_PREFIX = "bearer."


class Gatekeeper:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._full = self._reading = ""
        self.host = ""
        """The one that it listens on."""
        self.count_connections: Callable[[], int] = lambda: 0
        self.strangers: set[web.RequestHandler] = set()
        """The connections that have shown no token yet."""
        self.streams: dict[ResponseStream, str] = {}
        """Each with the token that opened it."""

    async def take_tokens(self) -> None:
        paths = self._deck.paths
        tokens = await asyncio.to_thread(lambda: (token(paths, False), token(paths, True)))
        self._full, self._reading = tokens
        for stream, shown in self.streams.items():
            if shown not in tokens:
                stream.drop(WSCloseCode.POLICY_VIOLATION, "its token was rotated")

    async def end_streams(self, reason: str) -> None:
        for stream in self.streams:
            stream.drop(WSCloseCode.GOING_AWAY, reason)
        async with move_on_after(0.3):
            while self.streams:
                await asyncio.sleep(0.01)

    def check_source(self, request: web.Request) -> None:
        """A web page must not reach this port, by its own name for it or by the real one."""
        settings = self._deck.settings[HttpSettings]
        host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
        called = (request.get_extra_info("sockname") or [self.host])[0]
        if _name(host) not in {
            *_LOCAL,
            self.host,
            called,
            *filter(None, map(_name, settings.hosts)),
        }:
            raise Refusal(403, f"the host `{one_line(host, 80)}` is foreign; see `http.hosts`")
        if origin not in (None, f"{request.scheme}://{host}") and not self.invited(request):
            shown = one_line(origin or "", 80)
            raise Refusal(403, f"the origin `{shown}` is foreign; see `http.origins`")
        if self.count_connections() > (limit := settings.max_connections):
            raise Refusal(503, f"{limit} connections are open; see `http.max_connections`")

    def invited(self, request: web.Request) -> bool:
        """It comes from a web page that the config lists."""
        origins = self._deck.settings[HttpSettings].origins
        return request.headers.get("Origin") in {one.lower().rstrip("/") for one in origins}

    def authenticate(self, request: web.Request) -> str:
        """Returns the token. A browser's WebSocket can send one only as a subprotocol."""
        scheme, _, shown = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            offered = map(str.strip, request.headers.get("Sec-WebSocket-Protocol", "").split(","))
            found = next((one for one in offered if one.startswith(_PROTOCOL_PREFIX)), "")
            shown = found.removeprefix(_PROTOCOL_PREFIX)
        for known in (self._full, self._reading):
            if hmac.compare_digest(shown.strip().encode(errors="replace"), known.encode()):
                self.strangers.discard(request.protocol)
                return known
        cause = "the token is wrong" if shown else "send `Authorization: Bearer TOKEN`"
        raise Refusal(401, f"{cause}; `termdeck server token` prints it")

    def check_may_change(self, shown: str) -> None:
        if self._deck.settings[HttpSettings].read_only:
            raise Refusal(403, "the API is read-only; see `http.read_only`")
        if shown != self._full:
            raise Refusal(403, "this token is read-only; `termdeck server token` prints the other")


def _name(host: str) -> str | None:
    """Without the port, which a tunnel changes."""
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None
