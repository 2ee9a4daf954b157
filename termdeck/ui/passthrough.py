"""Direct keys that some programs get themselves, and may hand back.

An editor answers such a key with an escape sequence, to say whether it had a use for it. What is
typed next waits a moment for that, so that it arrives where the focus is afterwards.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import field
from functools import cached_property
from typing import TYPE_CHECKING

from termdeck.core.dataclass import dataclass
from termdeck.core.timers import move_on_after
from termdeck.deck.session import Session
from termdeck.deck.session_events import Effected, RemoteEffected
from termdeck.terminal.effects import KeyAnswer
from termdeck.terminal.events import InputEvent, Key, Paste
from termdeck.ui.client import Client

if TYPE_CHECKING:
    from termdeck.deck.foreground_names import ForegroundNames

_LATEST_ANSWER_SECONDS = 5.0


@dataclass
class _PassedKey:
    key: Key
    action: str
    session: Session
    follows_silence: bool
    """The same key got no answer just before, as when it is held down in fzf."""
    at: float = field(default_factory=time.monotonic)
    answered: bool = False
    settled: asyncio.Event = field(default_factory=asyncio.Event)


class Passthrough:
    def __init__(self, client: Client, deliver: Callable[[Key], object]) -> None:
        self._client, self._deliver = client, deliver
        self._passed: _PassedKey | None = None
        self._asking_afar: asyncio.Task[None] | None = None
        """Another machine may take longer to name its program than keys usually wait."""
        client.listen(Effected, self._effected)
        client.listen(RemoteEffected, self._effected)

    @cached_property
    def _foreground(self) -> "ForegroundNames":
        from termdeck.deck.foreground_names import ForegroundNames

        return ForegroundNames(self._client.deck)

    def press(self, key: Key, action: str, session: Session, programs: Sequence[str]) -> None:
        if self._foreground.is_known(session, programs):
            self._pass(key, action, session)
        else:
            asking = self._client.spawn(self._pass_or_act(key, action, session, programs))
            self._asking_afar = asking if session.relay else None

    def holds(self, event: InputEvent) -> bool:
        """Whether `event` must wait until `settled` returns."""
        passed = self._passed
        if self._asking_afar and not self._asking_afar.done():
            return isinstance(event, Key | Paste)
        if passed is None or passed.settled.is_set() or not isinstance(event, Key | Paste):
            return False
        if passed.follows_silence and event == passed.key:
            return False
        return passed.answered or self._patience(passed) > 0

    async def settled(self) -> None:
        if self._asking_afar and not self._asking_afar.done():
            await asyncio.wait([self._asking_afar])
        elif passed := self._passed:
            async with move_on_after(None if passed.answered else self._patience(passed)):
                await passed.settled.wait()

    def _patience(self, passed: _PassedKey) -> float:
        travel = passed.session.relay.round_trip if passed.session.relay else 0
        return passed.at + travel + self._client.keymap.passthrough_ms / 1000 - time.monotonic()

    async def _pass_or_act(
        self, key: Key, action: str, session: Session, programs: Sequence[str]
    ) -> None:
        """The keys that follow wait for this, as for any work that a key starts."""
        if not await self._foreground.find(session, programs):
            await self._act(action)
        elif self._client.session is session:
            self._pass(key, action, session)

    def _pass(self, key: Key, action: str, session: Session) -> None:
        last = self._awaited(session)
        self._passed = _PassedKey(key, action, session, last is not None and last.key == key)
        self._deliver(key)

    def _awaited(self, session: Session) -> _PassedKey | None:
        """The key that this session may still answer.

        Any program can print an answer. So one counts only for a key that the user has just pressed
        there, and only once.
        """
        passed = self._passed
        if passed is None or passed.answered or passed.session is not session:
            return None
        return passed if time.monotonic() - passed.at < _LATEST_ANSWER_SECONDS else None

    def _effected(self, event: Effected) -> None:
        client, answer = self._client, event.effect
        if not isinstance(answer, KeyAnswer) or event.replayed:
            return
        if passed := self._awaited(event.session):
            passed.answered = True
            has_moved_on = client.session is not passed.session or client.keyboard_view()
            if answer.used or has_moved_on or client.popup:
                passed.settled.set()
            else:
                acting = client.spawn(self._act(passed.action))
                acting.add_done_callback(lambda _: passed.settled.set())

    async def _act(self, action: str) -> None:
        if begun := self._client.tasks_begun_by(lambda: self._client.act(action)):
            await asyncio.wait(begun, timeout=_LATEST_ANSWER_SECONDS)
