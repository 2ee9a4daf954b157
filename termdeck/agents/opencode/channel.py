"""Follow an OpenCode's event stream: its state, its requests and its conversation."""

import asyncio
import secrets
import socket
import threading
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace

from termdeck.agents.channel import Channel, ChannelState, Offer, OffersEnded
from termdeck.agents.logs.fields import Json, mapping, mappings, number, string
from termdeck.agents.opencode.api import OpenCodeApi
from termdeck.agents.opencode.requests import requests_of, send_answers, subagent_of
from termdeck.agents.recognise import Identity
from termdeck.core.answer import Answer
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.signal import SignalKind
from termdeck.terminal.effects import ProgramReport

PORT_VARIABLE = "TERMDECK_AGENT_PORT"
PASSWORD_VARIABLE = "OPENCODE_SERVER_PASSWORD"

_News = ChannelState | Offer | OffersEnded | Identity


class OpenCodeChannel(Channel):
    def launch(self, options: Set[str]) -> tuple[list[str], dict[str, str]]:
        if options & {"--port", "--hostname", "attach"}:
            return [], {PORT_VARIABLE: ""}
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = str(probe.getsockname()[1])
        return ["--port", port], {PORT_VARIABLE: port, PASSWORD_VARIABLE: secrets.token_hex(24)}

    async def listen(self, env: Mapping[str, str]) -> AsyncIterator[_News]:
        if not env.get(PORT_VARIABLE, "").isdigit():
            return
        user = env.get("OPENCODE_SERVER_USERNAME") or "opencode"
        api = OpenCodeApi(int(env[PORT_VARIABLE]), user, env[PASSWORD_VARIABLE])
        reader, pause = _EventReader(api), 0.1
        while True:
            connected = False
            try:
                with suppress(TermdeckError):
                    events = _events(api, patience=1 + 2 * pause)
                    while (event := await events.get()) is not None:
                        for news in await reader.read(event):
                            yield news
                        connected = True
            finally:
                api.hang_up()
            if connected:
                pause = 0.1
                yield ChannelState()
            await asyncio.sleep(pause)
            pause = min(pause * 1.15, 10)


CHANNEL = OpenCodeChannel()


@dataclass(frozen=True, eq=False)
class _EventOffer(Offer):
    api: OpenCodeApi
    asked: Json

    async def send(self, answers: Sequence[Answer]) -> None:
        await asyncio.to_thread(send_answers, self.api, self.asked, answers)


def _events(api: OpenCodeApi, patience: float) -> asyncio.Queue[Json | None]:
    """The events of one connection, and then None."""
    loop = asyncio.get_running_loop()
    events: asyncio.Queue[Json | None] = asyncio.Queue()

    def read() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            for event in api.events(patience):
                loop.call_soon_threadsafe(events.put_nowait, event)
            loop.call_soon_threadsafe(events.put_nowait, None)

    threading.Thread(target=read, name="events", daemon=True).start()
    return events


class _EventReader:
    def __init__(self, api: OpenCodeApi) -> None:
        self._api = api
        self._busy: dict[str, str] = {}
        """The conversations at work, subagents' too, each with why it retries, if it does."""
        self._subagents: dict[str, str] = {}
        """By conversation: the subagent's name, or nothing for one of the user's own."""
        self._offered: defaultdict[str, set[str]] = defaultdict(set)
        """By conversation: the ids of its offers since it was last idle."""
        self._error = ""
        self._news: list[_News] = []

    async def read(self, event: Json) -> list[_News]:
        """What the event tells, and last the state that it leaves."""
        self._news = []
        await self._hear(string(event.get("type")), mapping(event.get("properties")))
        if self._busy:
            report = ProgramReport("working", message=max(self._busy.values()))
        else:
            report = ProgramReport("error" if self._error else "idle", message=self._error)
        return [*self._news, ChannelState(connected=True, report=report)]

    async def _hear(self, kind: str, about: Json) -> None:
        conversation = string(about.get("sessionID"))
        if kind == "server.connected":
            await self._catch_up()
        elif kind == "session.created":
            self._subagents[conversation] = subagent_of(mapping(about.get("info")))
            await self._identify(conversation)
        elif kind == "session.status":
            await self._set_status(conversation, mapping(about.get("status")))
        elif kind == "session.error" and not self._subagents.get(conversation):
            error = mapping(about.get("error"))
            if (name := string(error.get("name"))) != "MessageAbortedError":
                self._error = string(mapping(error.get("data")).get("message")) or name
        elif kind in ("permission.asked", "question.asked"):
            await self._offer(about)
        elif kind in ("permission.replied", "question.replied", "question.rejected"):
            key = f"{conversation}/{about.get('requestID')}"
            denied = kind == "question.rejected" or about.get("reply") == "reject"
            self._news.append(OffersEnded({key}, denied))

    async def _catch_up(self) -> None:
        self._busy.clear()
        statuses = await asyncio.to_thread(self._api.call, "session", "status")
        for conversation, status in mapping(statuses).items():
            await self._set_status(conversation, mapping(status))
        for topic in ("permission", "question"):
            for asked in mappings(await asyncio.to_thread(self._api.call, topic)):
                if asked.get("sessionID") in self._busy:
                    await self._offer(asked)

    async def _set_status(self, conversation: str, status: Json) -> None:
        if status.get("type") == "idle":
            self._busy.pop(conversation, None)
            self._news.append(OffersEnded(self._offered.pop(conversation, set())))
            return
        if conversation not in self._busy:
            self._error = ""
            await self._identify(conversation)
        self._busy[conversation] = _why_it_retries(status)

    async def _identify(self, conversation: str) -> None:
        if conversation not in self._subagents:
            info = await asyncio.to_thread(self._api.call, "session", conversation)
            self._subagents[conversation] = subagent_of(mapping(info))
        if not self._subagents[conversation]:
            self._news.append(Identity(conversation, "its event stream"))

    async def _offer(self, asked: Json) -> None:
        conversation, id = string(asked.get("sessionID")), string(asked.get("id"))
        key, subagent = f"{conversation}/{id}", self._subagents.get(conversation, "")
        found = await asyncio.to_thread(requests_of, self._api, asked)
        requests = [replace(request, subagent=subagent) for request in found]
        if requests:
            # Rejecting one permission rejects all that its conversation waits for.
            together = conversation if requests[0].kind is SignalKind.APPROVAL else ""
            self._offered[conversation].add(key)
            self._news.append(
                _EventOffer(self._api, asked, requests=requests, id=key, denied_together=together)
            )


def _why_it_retries(status: Json) -> str:
    """Nothing if it does not. The wait is named as on its screen, since that ends a limit."""
    message = string(status.get("message"))
    minutes = round((number(status.get("next")) / 1000 - time.time()) / 60)
    if not message or minutes < 1:
        return message
    wait = f"{minutes // 60}h {minutes % 60}m" if minutes >= 60 else f"{minutes}m"
    return f"{message} (retrying in {wait})"
