"""A blocking client of the API. A WebSocket is read only when the test asks, so it can stall."""

import asyncio
import http.client
import json
from typing import NamedTuple
from urllib.parse import urlsplit

import aiohttp

from termdeck.core.tokens import token
from tests.harness.waiting import PATIENCE, until


class Reply(NamedTuple):
    status: int
    body: object
    headers: object


class Client:
    def __init__(self, termdeck, url=None):
        self.url = url or termdeck.call("server http", address="127.0.0.1:0")
        self.token, self.reading_token = (token(termdeck.paths, one) for one in (False, True))
        self._loop = asyncio.new_event_loop()
        self._session, self._sockets = None, []

    def ask(self, method, path, body=None, token=..., headers=None):
        token = self.token if token is ... else token
        sent = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE)
        try:
            connection.request(method, path, json.dumps(body) if type(body) is dict else body, sent)
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        is_json = "json" in response.headers.get("Content-Type", "")
        return Reply(response.status, json.loads(text) if is_json else text, response.headers)

    def get(self, path, status=200):
        reply = self.ask("GET", path)
        assert reply.status == status, reply
        return reply.body

    def post(self, path, status=200, /, **body):
        reply = self.ask("POST", path, body or None)
        assert reply.status == status, reply
        return reply.body

    def start(self, **body):
        """Returns the new session's path."""
        return f"/v1/sessions/{self.post('/v1/sessions', **body)['id']}"

    def await_fields(self, path, **fields):
        until(lambda: fields.items() <= self.get(path).items(), lambda: self.get(path))

    def socket(self, path, token=..., **options):
        token = self.token if token is ... else token
        headers = {"Authorization": f"Bearer {token}"} if token else {}

        async def connect():
            self._session = self._session or aiohttp.ClientSession()
            return await self._session.ws_connect(self.url + path, headers=headers, **options)

        self._sockets.append(Socket(self._loop, self._loop.run_until_complete(connect())))
        return self._sockets[-1]

    def close(self):
        if self._session:
            self._loop.run_until_complete(self._session.close())
        self._loop.close()


class Socket:
    def __init__(self, loop, socket):
        self._run, self._socket = loop.run_until_complete, socket
        self.heard = []

    def send(self, data=None, **fields):
        socket = self._socket
        self._run(socket.send_bytes(data) if data else socket.send_json(fields))

    def next(self):
        """A JSON message, some bytes, or the code that it was closed with."""
        message = self._run(self._socket.receive(PATIENCE))
        if message.type is aiohttp.WSMsgType.BINARY:
            return message.data
        if message.type is aiohttp.WSMsgType.TEXT:
            self.heard.append(message.json())
            return self.heard[-1]
        return int(message.data) if message.type is aiohttp.WSMsgType.CLOSE else 1006

    def await_message(self, kind, test=lambda message: True):
        while not isinstance(message := self.next(), int):
            if isinstance(message, dict) and message["type"] == kind and test(message):
                return message
        raise AssertionError(f"closed with {message} before `{kind}`: {self.heard[-5:]}")

    def await_close(self):
        while not isinstance(message := self.next(), int):
            pass
        return message
