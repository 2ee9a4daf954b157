"""Hold one WebSocket open: its stream goes out, and the client's messages come in."""

import asyncio
from contextlib import suppress
from typing import Any

from aiohttp import WSCloseCode, WSMsgType, web

from termdeck.core.errors import UsageError
from termdeck.deck.events import Events
from termdeck.server.http.arguments import BODY_LIMIT
from termdeck.server.http.refusal import status_of
from termdeck.server.http.route import Socket
from termdeck.server.http.stream import ResponseStream

_HEARTBEAT_SECONDS = 60
_FAREWELL_SECONDS = 2


async def converse(
    request: web.Request, subject: Socket, stream: ResponseStream, events: Events
) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(
        protocols=["termdeck"],
        heartbeat=_HEARTBEAT_SECONDS,
        compress=False,  # It would run on the loop, once for each client.
        max_msg_size=BODY_LIMIT,
    )
    if not socket.can_prepare(request):
        raise UsageError(f"{request.path} is a WebSocket; connect with a WebSocket client")

    def complain(error: Exception) -> None:
        stream.tell("error", message=events.describe(error), status=status_of(error))

    async def produce() -> None:
        try:
            await subject.produce(stream)
        except Exception as error:
            complain(error)
        stream.finish()

    async def listen() -> None:
        async for message in socket:
            if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY) or stream.ended.done():
                return
            try:
                if subject.hear is None:
                    raise UsageError("this stream takes no messages")
                await subject.hear(message.data)
            except Exception as error:
                complain(error)
            await asyncio.sleep(0)

    # Before the handshake, so that a client misses nothing that it causes once it is connected.
    tasks = [asyncio.create_task(produce())]
    try:
        await asyncio.sleep(0)
        await socket.prepare(request)
        tasks += [asyncio.create_task(stream.pump(socket)), asyncio.create_task(listen())]
        endings: list[asyncio.Future[Any]] = [*tasks[1:], stream.ended]
        await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    code, reason = stream.ended.result() if stream.ended.done() else (WSCloseCode.OK, "")
    transport = request.transport
    try:
        with suppress(TimeoutError, ConnectionError):
            async with asyncio.timeout(_FAREWELL_SECONDS):
                await socket.close(code=code, message=reason.encode(), drain=False)
    finally:
        if transport and code != WSCloseCode.OK:
            transport.abort()  # Closing would wait for a stalled client to take what is unsent.
    return socket
