"""The far end of `machine screen`: show a session to another machine, and take its keys."""

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import field

from termdeck.core.dataclass import dataclass
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed, ClientDetached
from termdeck.deck.onlookers import Onlookers
from termdeck.deck.session import Session
from termdeck.deck.session_events import Effected, ScreenChanged
from termdeck.deck.sizing import Sizing
from termdeck.machines.colours import TypedAfar
from termdeck.machines.messages import Count, Side, checked
from termdeck.machines.screen_sender import ScreenSender
from termdeck.terminal.effects import Bell, Clipboard, KeyAnswer
from termdeck.terminal.events import Focus, Key, Paste, UserInput
from termdeck.terminal.keyboard import encode_input
from termdeck.watch.synchronized import SynchronizedInput

_BELL_SECONDS = 0.1


@dataclass(frozen=True)
class TypedInput:
    key: Key | None = None
    paste: bytes | None = None
    data: bytes = b""

    @property
    def input(self) -> UserInput:
        return self.key or (self.data if self.paste is None else Paste(self.paste))


@dataclass(frozen=True)
class ScreenInput:
    typed: list[TypedInput] = field(default_factory=list)
    shared: bool = False
    """They were typed in another pane, so they must answer nothing in this one."""
    told: TypedInput | None = None
    size: tuple[Side, Side] | None = None
    drawn: Count = 0
    seen: bool = False
    focused: bool | None = None
    history: bool = False
    late: bool = False
    """It was held up on the way, so its keys must not be typed."""


class ScreenService:
    def __init__(self, deck: Deck, session: Session, send: Callable[[object], int]) -> None:
        self._deck, self._session, self._send = deck, session, send
        self._sizing = deck.part(Sizing)
        self._size: tuple[int, int] | None = None
        self._rang_at = 0.0
        self._answer_is_due = False
        self._sender = ScreenSender(lambda: session.terminal, lambda one: send({"frame": one}))

    async def serve(self, inputs: asyncio.Queue[object]) -> None:
        """Until it is cancelled."""
        listen = self._deck.events.listen
        onlookers = self._deck.part(Onlookers)
        with ExitStack() as undo:
            onlookers.show(self, self._session)
            undo.callback(onlookers.show, self)
            undo.callback(self._sender.close)
            undo.callback(self._sizing.left_afar, self, self._session)
            undo.callback(listen(ScreenChanged, self._printed))
            undo.callback(listen(Effected, self._effected))
            undo.callback(listen(ClientDetached, lambda _: self._fit()))
            while True:
                self._take(checked(await inputs.get(), ScreenInput))

    def _take(self, given: ScreenInput) -> None:
        sessions, session = self._deck.sessions, self._session
        if given.size:
            self._size = given.size
            self._fit()
        if given.typed and not (given.late or session.guarded):
            self._fit(typed=True)
            self._sender.expect_echo()
            self._answer_is_due = True
            self._deck.events.emit(TypedAfar(session))
            inputs = [one.input for one in given.typed]
            if given.shared:
                for event in (one for one in inputs if not isinstance(one, bytes)):
                    self._deck.part(SynchronizedInput).offer(session, event)
            else:
                sessions.enter(session, *inputs)
            if session.notice:
                session.notice = ""
                self._deck.events.emit(Changed())
        if given.told and not (given.late or session.guarded):
            sessions.tell(session, given.told.data)
        if given.focused is not None and not session.guarded:
            sessions.tell(session, encode_input(Focus(given.focused), session.terminal.screen))
        if given.seen:
            sessions.see(session)
        if given.history:
            self._sender.send_history()
        if given.drawn:
            self._sender.drawn(given.drawn)

    def _fit(self, typed: bool = False) -> None:
        if self._size:
            self._sizing.fit_afar(self, self._session, self._size, typed)
            if self._session.program is None:  # No output will follow the resize.
                self._sender.changed()

    def _printed(self, event: ScreenChanged) -> None:
        if event.session is self._session:
            self._sender.changed()

    def _effected(self, event: Effected) -> None:
        if event.session is not self._session or event.replayed:
            return
        if isinstance(event.effect, Bell) and time.monotonic() - self._rang_at > _BELL_SECONDS:
            self._rang_at = time.monotonic()
            self._send({"bell": True})
        elif isinstance(event.effect, Clipboard):
            self._send({"clipboard": event.effect.text})
        elif isinstance(event.effect, KeyAnswer) and self._answer_is_due:
            self._answer_is_due = False
            self._send({"key_used": event.effect.used})
