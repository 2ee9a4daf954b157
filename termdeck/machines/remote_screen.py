"""This end of `machine screen`: a mirror's rows come in, and its keys and its size go out."""

import asyncio
import base64
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from termdeck.config.sections.terminal import TerminalSettings
from termdeck.core.text import one_line, without_escapes
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.relay import Foreground
from termdeck.deck.session import Session
from termdeck.deck.session_events import RemoteEffected, ScreenChanged
from termdeck.machines.calls import RemoteCall, Unreachable
from termdeck.machines.link import Link
from termdeck.machines.messages import Call, Caller, Reply, checked
from termdeck.machines.remote_terminal import FRAME_LIMIT, RemoteTerminal
from termdeck.terminal.effects import Bell, Clipboard, KeyAnswer
from termdeck.terminal.events import Key, Paste, UserInput

_COMMAND, _FOREGROUND = "machine screen", "machine foreground"
_FOREGROUND_LIMIT = 32 << 10


class RemoteScreen:
    """The `Relay` of one mirror."""

    def __init__(self, deck: Deck, link: Link, session: Session) -> None:
        self._deck, self._link, self._session = deck, link, session
        self.terminal = RemoteTerminal(deck.settings[TerminalSettings].scrollback, self._looked_at)
        self._call: RemoteCall | None = None
        self._refused = False
        """The far end has ended the call, so it is not made again until the link is new."""
        self._undrawn = 0
        self._size: tuple[int, int] | None = None
        self._wants_history = False

    @property
    def refusal(self) -> str:
        return self._link.refusal

    @property
    def round_trip(self) -> float:
        return self._link.round_trip or 0.0

    def enter(self, inputs: Iterable[UserInput], shared: bool = False) -> None:
        if self.refusal:
            raise Unreachable(f"{self.refusal}, so nothing was typed")
        self._refused = False
        self._send(typed=[_encoded(one) for one in inputs], shared=shared)

    def tell(self, data: bytes) -> None:
        self._send(told=_encoded(data))

    def resize(self, columns: int, lines: int) -> None:
        if self._size != (columns, lines) and not self.refusal:  # Each frame asks again.
            self._size = columns, lines
            self._send(size=self._size)

    def see(self) -> None:
        self._send(seen=True)
        self._fetch_history()

    def focus(self, gained: bool) -> None:
        self._send(focused=gained)

    async def foreground(self, programs: Sequence[str] = ()) -> Foreground:
        self._link.check_up()
        if not self._link.offers(_FOREGROUND):
            return Foreground(busy=f"{self._session.topic} may be busy")
        arguments = {"id": self._session.id_there, "program": list(programs)}
        call = self._link.open(Call(_FOREGROUND, arguments, Caller()), _FOREGROUND_LIMIT)
        stop = self._deck.events.listen(Changed, lambda _: call.cancel() if self.refusal else None)
        try:
            told = checked((await call.last_reply()).result, Foreground)
        except Unreachable:
            raise Unreachable(f"{self.refusal}; nothing was done") from None
        finally:
            stop()
        return Foreground(one_line(told.folder, 4096), one_line(told.busy, 300), told.runs)

    def _fetch_history(self) -> None:
        if not (self._wants_history or self.refusal):
            self._wants_history = True
            self._send(history=True)

    def lacks(self, lines: range) -> bool:
        self._fetch_history()
        self._looked_at()  # More is sent only as the last is taken, even if the pane is hidden.
        return self.terminal.lacks(lines)

    def renew(self) -> None:
        self._refused = False

    def close(self) -> None:
        self._refused = True
        if self._call:
            self._call.cancel()

    def _looked_at(self) -> None:
        if self._undrawn or not (self._refused or (self._call and self._call.is_open)):
            # Later, so that the frame that is being drawn waits for nothing.
            asyncio.get_running_loop().call_soon(self._acknowledge)

    def _acknowledge(self) -> None:
        if (call := self._opened()) and self._undrawn:
            call.send(drawn=self._undrawn)
        self._undrawn = 0

    def _send(self, **input: object) -> None:
        if not self.refusal and (call := self._opened()):
            call.send(**input)

    def _opened(self) -> RemoteCall | None:
        if self._call and self._call.is_open:
            return self._call
        if self._refused or self.refusal or not self._link.offers(_COMMAND):
            return None
        self._call = self._link.open(
            Call(_COMMAND, {"id": self._session.id_there}, Caller()), FRAME_LIMIT
        )
        self._call.on_reply, self._undrawn, self._refused = self._heard, 0, True
        self._call.send(size=self._size, history=self._wants_history)
        return self._call

    def _heard(self, reply: Reply) -> None:
        item, events = checked(reply.item, dict[str, Any]), self._deck.events
        if "frame" in item:
            self.terminal.apply(checked(item["frame"], dict[str, Any]))
            self._undrawn += 1
            events.emit(ScreenChanged(self._session))
        elif "bell" in item:
            events.emit(RemoteEffected(self._session, Bell(), replayed=False))
        elif "clipboard" in item:
            copied = Clipboard(without_escapes(checked(item["clipboard"], str)))
            events.emit(RemoteEffected(self._session, copied, replayed=False))
        elif "key_used" in item:
            answer = KeyAnswer(checked(item["key_used"], bool))
            events.emit(RemoteEffected(self._session, answer, replayed=False))


def _encoded(one: UserInput) -> dict[str, object]:
    if isinstance(one, Key):
        return {"key": asdict(one)}
    kind, data = ("paste", one.data) if isinstance(one, Paste) else ("data", one)
    return {kind: base64.b64encode(data).decode()}
