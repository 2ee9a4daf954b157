"""Wake a sleeping agent, and give it what was typed meanwhile once its input box is there."""

import math
import time
from functools import partial
from itertools import takewhile

from termdeck.agents.view import view_of
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.session import EndReason, State
from termdeck.core.timers import holds_within
from termdeck.deck import lifecycle, sleeping
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.events import Changed, Message
from termdeck.deck.recovery import Recovered
from termdeck.deck.restore.login import LoginEnvironment
from termdeck.deck.resume import WOKEN, relaunch
from termdeck.deck.session import Session
from termdeck.deck.session_events import Ended, InputReleased, ScreenChanged, StateChanged, Wanted
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.keyboard import await_quiet, box_text, is_ready
from termdeck.prompts.notes import Notes
from termdeck.prompts.queue import PromptQueue
from termdeck.terminal.events import Key, Paste, UserInput
from termdeck.terminal.input import InputDecoder
from termdeck.watch.decide import own_text

_STILL_SECONDS = 0.25
"""An agent that has drawn nothing for this long has finished loading, or has taken a key."""
_RESTLESS_SECONDS = 2.0
_ECHO_SECONDS = 10.0
"""An agent that is still loading is slow to read text, and would read the Enter along with it."""
_READING_SECONDS = 1.0
"""A key answers a dialog only after this long with the dialog up and no typing."""
_STANDING_SECONDS = 5.0


@dataclass
class _Wake:
    typed_at: float = 0
    told: bool = False


class Waking:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._wakes: dict[str, _Wake] = {}
        self._unsent: Notes[str] = Notes(deck, "typed-asleep")
        """The text of the held keys, in case the server dies before they are typed."""
        deck.events.listen(Wanted, lambda wanted: self._on_wanted(wanted.session, wanted.input))
        deck.events.listen(Recovered, self._recovered)

    def wake(self, session: Session) -> None:
        """Begin, if it sleeps. Its state is `starting` when this returns."""
        if session.asleep:
            lifecycle.expect_restart(self._deck, session)
            self._wakes[session.id] = _Wake()
            self._deck.events.spawn(self._wake(session))

    async def woken(self, session: Session) -> None:
        """Wake it, and wait until it has the held keys or shows a dialog. Raises if it fails."""
        events = self._deck.events
        await events.until(lambda: not session.dozing, InputReleased, Ended)
        self.wake(session)
        if session.id not in self._wakes:
            return
        await holds_within(math.inf, lambda: session.held_input is None or _shows_dialog(session))
        if session.program is None:
            raise TermdeckError(_why_not(session))

    def _on_wanted(self, session: Session, given: UserInput | None) -> None:
        self.wake(session)
        if given is None or session.held_input is None:
            return
        if wake := self._wakes.get(session.id):
            pause = min(time.monotonic() - wake.typed_at, time.time() - session.state_since)
            if pause >= _READING_SECONDS and _shows_dialog(session):
                self._deck.sessions.deliver(session, [given])
                return
            wake.typed_at = time.monotonic()
        session.held_input.append(given)
        if wake:
            self._unsent.set(session.id, _text_of(session.held_input))

    async def _wake(self, session: Session) -> None:
        deck = self._deck
        try:
            await self._start(session)
            await self._hand_over(session)
        finally:
            del self._wakes[session.id]
        unsent, session.held_input = _text_of(session.held_input or []).strip(), []
        self._unsent.set(session.id, None)
        if unsent:
            deck.part(ComposerDrafts).rescue(session.id, unsent)
        if session.program is None and (unsent or session.record.end_reason is EndReason.FAILED):
            kept = "; what you typed is in the composer" if unsent else ""
            deck.events.emit(Message(_why_not(session) + kept, error=True))
        deck.sessions.release_input(session)
        deck.events.emit(Changed())

    async def _start(self, session: Session) -> None:
        deck = self._deck
        try:
            await sleeping.await_leaving(deck, session)
            # After a reboot the keeper has nothing, and the login gives the secrets again.
            env = await deck.part(Environments).recall(session)
            env = env or await deck.part(LoginEnvironment).get()
            await relaunch(deck, session, env, word=WOKEN)
        except Exception as error:
            lifecycle.fail(deck, session, error)

    async def _hand_over(self, session: Session) -> None:
        """Returns with nothing held, unless the agent has ended."""
        deck, program, held = self._deck, session.program, session.held_input
        assert held is not None

        def has_ended() -> bool:
            return program is None or session.program is not program

        def settled() -> bool:
            self._tell_of_dialog(session)
            return has_ended() or _takes_keys(session)

        while True:
            await deck.events.until(settled, ScreenChanged, StateChanged, Ended)
            await await_quiet(session, _STILL_SECONDS, _RESTLESS_SECONDS)
            if has_ended():
                return
            if not _takes_keys(session):
                continue
            if not held:
                return
            piece, shown = _take_piece(held), box_text(session)
            deck.sessions.deliver(session, piece)
            self._unsent.set(session.id, _text_of(held))
            if not held:
                return
            patience = _ECHO_SECONDS if _text_of(piece).strip() else _STILL_SECONDS
            await holds_within(patience, partial(_has_reacted, session, shown))

    def _tell_of_dialog(self, session: Session) -> None:
        wake = self._wakes[session.id]
        if session.held_input and session.state is State.BLOCKED and not wake.told:
            wake.told = True
            told = f"{session.label}: what you typed waits until its input box is there"
            self._deck.events.emit(Message(told))

    def _recovered(self, _event: Recovered) -> None:
        for session in self._deck.sessions:
            if text := (self._unsent.get(session.id) or "").strip():
                self._deck.part(ComposerDrafts).rescue(session.id, text)
                session.notice = "what you typed is in the composer"
            self._unsent.set(session.id, None)
            if self._deck.part(PromptQueue).due(session.id):
                self.wake(session)


def _takes_keys(session: Session) -> bool:
    if session.profile.box is None:
        return is_ready(session)
    at_ease = session.state in (State.IDLE, State.ERROR, State.WORKING)
    return at_ease and box_text(session) is not None


def _has_reacted(session: Session, shown: str | None) -> bool:
    if session.profile.box:
        return box_text(session) != shown
    return session.last_output > session.last_input


def _shows_dialog(session: Session) -> bool:
    """An unknown dialog counts too: the agent has drawn something, and has then stayed quiet."""
    if session.state is State.BLOCKED:
        return True
    if _takes_keys(session) or time.monotonic() - session.last_output < _STANDING_SECONDS:
        return False
    return bool(session.program and own_text(view_of(session.terminal).text))


def _why_not(session: Session) -> str:
    record = session.record
    return f"{session.name} did not wake: {record.failure or f'it ended ({record.end_reason})'}"


def _take_piece(held: list[UserInput]) -> list[UserInput]:
    """A run of letters, or one other input. An agent takes an Enter in a burst for a line break."""
    piece = list(takewhile(_is_letter, held)) or held[:1]
    del held[: len(piece)]
    return piece


def _is_letter(given: UserInput) -> bool:
    return isinstance(given, Key) and bool(given.text)


def _text_of(inputs: list[UserInput]) -> str:
    text = ""
    for one in inputs:
        for event in InputDecoder().feed(one) if isinstance(one, bytes) else [one]:
            if isinstance(event, Paste):
                text += event.data.decode(errors="replace").replace("\r", "\n")
            elif isinstance(event, Key) and event.name == "backspace":
                text = text[:-1]
            elif isinstance(event, Key):
                text += "\n" if event.name == "enter" else event.text
    return text
