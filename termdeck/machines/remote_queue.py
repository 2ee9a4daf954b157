"""Both ends of `machine queue`: the prompts that wait for one agent, while a view shows them."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated

import msgspec

from termdeck.core.dataclass import dataclass
from termdeck.core.text import one_line, visible
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.machines.calls import RemoteCall
from termdeck.machines.machines import Machines
from termdeck.machines.messages import Call, Caller, Reply, checked
from termdeck.prompts.queue import PromptQueue, QueueChanged, QueuedPrompt

_COMMAND = "machine queue"
_TOLD = ("id", "text", "status", "problem", "held")

_Prompts = Annotated[list[QueuedPrompt], msgspec.Meta(max_length=1000)]


@dataclass(frozen=True)
class _QueueInput:
    paused: bool = False


async def serve_queue(
    deck: Deck, session_id: str, inputs: asyncio.Queue[object], send: Callable[[object], object]
) -> None:
    """Until it is cancelled. A pause ends with the link, so no queue is left standing."""
    queue, told = deck.part(PromptQueue), None

    def tell() -> None:
        nonlocal told
        prompts = queue.waiting(session_id)
        now = [{name: getattr(one, name) for name in _TOLD} | {"session": ""} for one in prompts]
        if now != told:
            send(told := now)

    with ExitStack() as undo, ExitStack() as pause:
        undo.callback(deck.events.listen(QueueChanged, lambda _: tell()))
        tell()
        while True:
            if checked(await inputs.get(), _QueueInput).paused:
                pause.callback(queue.pause(session_id))
            else:
                pause.close()


class RemoteQueue:
    """It stands in for the `PromptQueue`, for one session. Changes are made by commands."""

    def __init__(self, deck: Deck, session: Session) -> None:
        self._deck, self._session = deck, session
        self._link = deck.part(Machines)[session.machine].link
        self._call: RemoteCall | None = None
        self._prompts: list[QueuedPrompt] = []
        self.is_read = self._is_paused = self._has_asked = False
        self._stop = deck.events.listen(Changed, lambda _: self._follow())
        self._follow()

    def waiting(self, _session_id: str) -> list[QueuedPrompt]:
        return self._prompts

    def pause(self, _session_id: str) -> Callable[[], None]:
        self._set_paused(True)
        return lambda: self._set_paused(False)

    def close(self) -> None:
        self._stop()
        if self._call:
            self._call.cancel()

    def _set_paused(self, paused: bool) -> None:
        self._is_paused = paused
        if self._call:
            self._call.send(paused=paused)

    def _follow(self) -> None:
        """Ask once each time that the link is up."""
        if self._link.refusal:
            self._has_asked = False
        elif not (self._has_asked or (self._call and self._call.is_open)):
            self._has_asked = True
            self._call = self._link.open(Call(_COMMAND, {"id": self._session.id_there}, Caller()))
            self._call.on_reply = self._heard
            self._set_paused(self._is_paused)

    def _heard(self, reply: Reply) -> None:
        prompts = checked(reply.item, _Prompts)
        session = self._session.id
        self._prompts = [
            replace(one, session=session, text=visible(one.text), problem=one_line(one.problem))
            for one in prompts
        ]
        self.is_read = True
        self._deck.events.emit(Changed())
