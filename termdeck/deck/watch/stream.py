"""Follow an OpenCode's event stream: its state, its requests and its conversation."""

import asyncio
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from termdeck.agents.channels import PASSWORD_VARIABLE, PORT_VARIABLE
from termdeck.agents.logs.fields import Json, mapping, mappings, string
from termdeck.agents.opencode_api import OpenCodeApi, event_requests
from termdeck.agents.recognise import Identity
from termdeck.core.errors import TermdeckError
from termdeck.core.signal import SignalKind
from termdeck.deck.signals import Answer
from termdeck.deck.watch.subject import Offer, Subject
from termdeck.terminal.effects import Status

_REPLIES = {"approve": "once", "always": "always", "deny": "reject"}


class Stream:
    def __init__(
        self,
        subject: Subject,
        env: Mapping[str, str],
        reported: Callable[[], None],
        identified: Callable[[Identity], None],
    ) -> None:
        self._subject, self._reported, self._identified = subject, reported, identified
        user = env.get("OPENCODE_SERVER_USERNAME") or "opencode"
        self._api = OpenCodeApi(int(env[PORT_VARIABLE]), user, env[PASSWORD_VARIABLE])
        self._busy: dict[str, str] = {}
        """By conversation, subagents' too: why it retries, if it does."""
        self._is_own: dict[str, bool] = {}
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
                    self._subject.offers.clear()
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
            self._is_own[conversation] = not mapping(about.get("info")).get("parentID")
            await self._note(conversation)
        elif kind == "session.status":
            await self._set_status(conversation, mapping(about.get("status")))
        elif kind == "session.error" and self._is_own.get(conversation, True):
            error = mapping(about.get("error"))
            if (name := string(error.get("name"))) != "MessageAbortedError":
                self._error = string(mapping(error.get("data")).get("message")) or name
        elif kind in ("permission.asked", "question.asked"):
            self._offer(about)
        elif kind in ("permission.replied", "question.replied", "question.rejected"):
            self._withdraw(lambda offer: offer.id.endswith(f"/{about.get('requestID')}"))

    async def _catch_up(self) -> None:
        self._busy.clear()
        statuses = await asyncio.to_thread(self._api.call, "session", "status")
        for conversation, status in mapping(statuses).items():
            await self._set_status(conversation, mapping(status))
        for topic in ("permission", "question"):
            for asked in mappings(await asyncio.to_thread(self._api.call, topic)):
                if asked.get("sessionID") in self._busy:
                    self._offer(asked)

    async def _set_status(self, conversation: str, status: Json) -> None:
        if status.get("type") == "idle":
            self._busy.pop(conversation, None)
            self._withdraw(lambda offer: offer.id.startswith(f"{conversation}/"))
            return
        if conversation not in self._busy:
            self._error = ""
            await self._note(conversation)
        self._busy[conversation] = string(status.get("message"))

    async def _note(self, conversation: str) -> None:
        if conversation not in self._is_own:
            info = await asyncio.to_thread(self._api.call, "session", conversation)
            self._is_own[conversation] = not mapping(info).get("parentID")
        if self._is_own[conversation]:
            self._identified(Identity(conversation, "its event stream"))

    def _offer(self, asked: Json) -> None:
        key = f"{asked.get('sessionID')}/{asked.get('id')}"
        offers, requests = self._subject.offers, event_requests(asked)
        if requests and all(offer.id != key for offer in offers):
            topic = "question" if requests[0].kind is SignalKind.QUESTION else "permission"
            offers.append(Offer(requests, partial(self._send, topic, string(asked.get("id"))), key))

    def _withdraw(self, is_over: Callable[[Offer], bool]) -> None:
        self._subject.offers[:] = [offer for offer in self._subject.offers if not is_over(offer)]

    def _publish(self) -> None:
        subject = self._subject
        if subject.offers:
            status = Status("blocked", id=subject.offers[0].id)
        elif self._busy:
            status = Status("working", message=max(self._busy.values()))
        else:
            status = Status("error" if self._error else "idle", message=self._error)
        if status != subject.streamed:
            subject.streamed = status
            self._reported()

    async def _send(self, topic: str, id: str, answer: Answer, answers: Sequence[str]) -> None:
        verb = "reply"
        body: Json
        if topic == "permission":
            body = {"reply": _REPLIES[answer.decision]}
            body |= {"message": answer.text} if answer.text else {}
        elif answers:
            body = {"answers": [[one] for one in answers]}
        else:
            verb, body = "reject", {}
        await asyncio.to_thread(partial(self._api.call, topic, id, verb, body=body))
        self._withdraw(lambda offer: offer.id.endswith(f"/{id}"))
        self._publish()
