"""Follow an OpenCode's event stream: its state, its requests and its conversation."""

import asyncio
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from termdeck.agents.channel import PASSWORD_VARIABLE, PORT_VARIABLE
from termdeck.agents.logs.fields import Json, mapping, mappings, string
from termdeck.agents.opencode.api import OpenCodeApi
from termdeck.agents.opencode.requests import requests_of, send_answers, subagent_of
from termdeck.agents.recognise import Identity
from termdeck.core.answer import Answer
from termdeck.core.errors import TermdeckError
from termdeck.core.signal import SignalKind
from termdeck.terminal.effects import ProgramReport
from termdeck.watch.offers import Offers
from termdeck.watch.program import Offer, Subject


class Stream:
    def __init__(
        self,
        subject: Subject,
        offers: Offers,
        env: Mapping[str, str],
        reported: Callable[[], None],
        identified: Callable[[Identity], None],
    ) -> None:
        self._subject, self._reported, self._identified = subject, reported, identified
        self._offers = offers
        user = env.get("OPENCODE_SERVER_USERNAME") or "opencode"
        self._api = OpenCodeApi(int(env[PORT_VARIABLE]), user, env[PASSWORD_VARIABLE])
        self._busy: dict[str, str] = {}
        """By conversation, subagents' too: why it retries, if it does."""
        self._subagents: dict[str, str] = {}
        """By conversation: the subagent's name, or nothing for one of the user's own."""
        self._error = ""

    async def follow(self) -> None:
        pause = 0.1
        try:
            while True:
                with suppress(TermdeckError):
                    await self._listen(1 + 2 * pause)
                if self._subject.streamed:
                    pause = 0.1
                    self._subject.streamed = None
                    self._offers.withdraw(lambda _: True)
                    self._reported()
                self._api.hang_up()
                await asyncio.sleep(pause)
                pause = min(pause * 1.15, 10)
        finally:
            self._api.hang_up()

    async def _listen(self, patience: float) -> None:
        loop = asyncio.get_running_loop()
        events: asyncio.Queue[Json | None] = asyncio.Queue()

        def read() -> None:
            with suppress(RuntimeError):  # The loop has closed.
                for event in self._api.events(patience):
                    loop.call_soon_threadsafe(events.put_nowait, event)
                loop.call_soon_threadsafe(events.put_nowait, None)

        threading.Thread(target=read, name="events", daemon=True).start()
        while (event := await events.get()) is not None:
            await self._hear(string(event.get("type")), mapping(event.get("properties")))
            self._publish()

    async def _hear(self, kind: str, about: Json) -> None:
        conversation = string(about.get("sessionID"))
        if kind == "server.connected":
            await self._catch_up()
        elif kind == "session.created":
            self._subagents[conversation] = subagent_of(mapping(about.get("info")))
            await self._note(conversation)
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
            self._offers.withdraw(lambda offer: offer.id == key, denied)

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
            self._offers.withdraw(lambda offer: offer.id.startswith(f"{conversation}/"))
            return
        if conversation not in self._busy:
            self._error = ""
            await self._note(conversation)
        self._busy[conversation] = string(status.get("message"))

    async def _note(self, conversation: str) -> None:
        if conversation not in self._subagents:
            info = await asyncio.to_thread(self._api.call, "session", conversation)
            self._subagents[conversation] = subagent_of(mapping(info))
        if not self._subagents[conversation]:
            self._identified(Identity(conversation, "its event stream"))

    async def _offer(self, asked: Json) -> None:
        conversation, id = string(asked.get("sessionID")), string(asked.get("id"))
        key, subagent = f"{conversation}/{id}", self._subagents.get(conversation, "")
        found = await asyncio.to_thread(requests_of, self._api, asked)
        requests = [replace(request, subagent=subagent) for request in found]
        if requests and all(offer.id != key for offer in self._subject.offers):
            # Rejecting one permission rejects all that its conversation waits for.
            together = conversation if requests[0].kind is SignalKind.APPROVAL else ""
            send = partial(self._send, asked)
            self._offers.add(Offer(key, requests, send, denied_together=together))

    async def _send(self, asked: Json, answers: Sequence[Answer]) -> None:
        await asyncio.to_thread(send_answers, self._api, asked, answers)

    def _publish(self) -> None:
        subject = self._subject
        if self._busy:
            status = ProgramReport("working", message=max(self._busy.values()))
        else:
            status = ProgramReport("error" if self._error else "idle", message=self._error)
        if status != subject.streamed:
            subject.streamed = status
            self._reported()
