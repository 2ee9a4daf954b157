"""The HTTP server inside an OpenCode that termdeck started. All of this blocks."""

import base64
import http.client
import json
import socket
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any
from urllib.parse import quote

from termdeck.agents.logs.fields import Json, parse_object
from termdeck.core.errors import TermdeckError

_PATIENCE_SECONDS = 10
_SILENCE_SECONDS = 60
"""Its event stream has a heartbeat well within this."""


class OpenCodeApi:
    def __init__(self, port: int, user: str, password: str) -> None:
        self._port = port
        token = base64.b64encode(f"{user}:{password}".encode()).decode()
        self._headers = {"Authorization": f"Basic {token}", "Content-Type": "application/json"}
        self._stream: socket.socket | None = None

    def call(self, *path: str, body: Json | None = None) -> Any:
        """GET, or with a body POST."""
        try:
            with closing(self._connection()) as connection:
                return json.load(self._ask(connection, path, body))
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise TermdeckError(
                f"OpenCode did not take it ({error}); answer in its pane"
            ) from error

    def events(self, patience: float) -> Iterator[Json]:
        """Ends when the connection does, or cannot be made."""
        with (
            suppress(OSError, http.client.HTTPException),
            closing(self._connection()) as connection,
        ):
            connection.connect()
            stream = self._stream = connection.sock
            # While it starts, it accepts connections that it never answers.
            stream.settimeout(patience)
            response = self._ask(connection, ("event",), None)
            stream.settimeout(_SILENCE_SECONDS)
            for line in response:
                # Streamed text makes up nearly all events, and none is needed.
                if line.startswith(b"data:") and b'"type":"message.' not in line[:100]:
                    yield parse_object(line[5:])

    def hang_up(self) -> None:
        if self._stream:
            with suppress(OSError):
                self._stream.shutdown(socket.SHUT_RDWR)

    def _connection(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self._port, timeout=_PATIENCE_SECONDS)

    def _ask(
        self, connection: http.client.HTTPConnection, path: tuple[str, ...], body: Json | None
    ) -> http.client.HTTPResponse:
        target = "".join("/" + quote(part, safe="") for part in path)
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, target, data, self._headers)
        response = connection.getresponse()
        if response.status != 200:
            raise http.client.HTTPException(f"HTTP {response.status}")
        return response
