"""The listening socket, and aiohttp behind it."""

import asyncio
import logging
import os
import ssl

from aiohttp import web

from termdeck.config.sections.http import HttpSettings
from termdeck.core.address import Address
from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.server.http.access import Gatekeeper
from termdeck.server.http.application import Application

_GREETING_SECONDS = 10
_KEEPALIVE_SECONDS = 60
_SPARE_CONNECTIONS = 32
"""These many past the limit are told why they are refused. The rest are just closed."""


class _Unwelcome(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()


class HttpSite:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.access = Gatekeeper(deck)
        self._application = Application(deck, self.access)
        # Faults are logged by the application. aiohttp would add a traceback for each bad request.
        unheard = logging.Logger("aiohttp", logging.CRITICAL)
        self._runner = web.AppRunner(
            self._application.app,
            access_log=None,
            logger=unheard,
            handler_cancellation=True,
            auto_decompress=False,
            keepalive_timeout=_KEEPALIVE_SECONDS,
            shutdown_timeout=0.2,
        )
        self._listener: asyncio.Server | None = None
        self._bound_as: list[tuple[Address, str, str]] = []
        self.address = Address()
        self.url: str | None = None

    async def listen(self, address: Address, settings: HttpSettings, folder: str) -> None:
        """When it cannot move to another port, it stays where it was."""
        self._application.folder = folder
        tls_files = settings.certificate, settings.key
        if (address, *tls_files) in self._bound_as:
            return
        tls = await asyncio.to_thread(_tls, *tls_files) if settings.certificate else None
        await self.access.take_tokens()
        if self._runner.server is None:
            await self._runner.setup()
        if address.port == self.address.port:
            self._stop_listening()
        try:
            listener = await asyncio.get_running_loop().create_server(
                self._connect,
                *address,
                ssl=tls,
                ssl_handshake_timeout=_GREETING_SECONDS if tls else None,
            )
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise TermdeckError(
                f"cannot listen on {address}: {cause}; choose another address"
            ) from error
        self._stop_listening()
        self._listener = listener
        self.address = address._replace(port=listener.sockets[0].getsockname()[1])
        self._bound_as = [(address, *tls_files), (self.address, *tls_files)]
        self.access.host = address.host
        self.url = f"http{'s' if tls else ''}://{self.address}"

    async def close(self) -> None:
        self._stop_listening()
        if self._runner.server:
            await self.access.end_streams("the server is stopping")
            await self._runner.cleanup()

    def _stop_listening(self) -> None:
        if self._listener:
            self._listener.close()
        self._listener, self.url, self._bound_as = None, None, []

    def _connect(self) -> asyncio.Protocol:
        server, limit = self._runner.server, self._deck.settings[HttpSettings].max_connections
        if server is None or len(server.connections) >= limit + _SPARE_CONNECTIONS:
            return _Unwelcome()
        connection = server()
        self.access.count_connections = lambda: len(server.connections)
        self.access.strangers.add(connection)
        asyncio.get_running_loop().call_later(_GREETING_SECONDS, self._dismiss, connection)
        return connection

    def _dismiss(self, connection: web.RequestHandler) -> None:
        """Nobody holds a place for long without a token."""
        if connection in self.access.strangers:
            self.access.strangers.remove(connection)
            connection.force_close()


def _tls(certificate: str, key: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    files = os.path.expanduser(certificate), os.path.expanduser(key) or None
    try:
        context.load_cert_chain(*files, password="")  # Or OpenSSL would ask a terminal for one.
    except OSError as error:
        raise TermdeckError(
            f"cannot use the certificate {certificate} ({error.strerror}); `http.certificate` "
            "and `http.key` must name PEM files, the key without a password"
        ) from error
    return context
