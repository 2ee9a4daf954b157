"""What is half typed in each agent's own input box: noted as it is typed, put back when lost."""

import asyncio
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import field, replace

from termdeck.config.sections.prompts import PromptSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.session import State
from termdeck.core.text import visible
from termdeck.core.timers import holds_within
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, Ended, Printed, Started, Typed
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.keyboard import box_text, can_paste, has_menu, paste, press
from termdeck.prompts.notes import Notes
from termdeck.prompts.typed_text import PICTURE_LABEL, TypedText

_LOOK_SECONDS = 0.25
_AFTER_KEYS_SECONDS = 3.0
"""A box that changes later than this after a key was not changed by the user."""
_PATIENCE_SECONDS = 5.0
_ECHOED_LETTERS = 200
"""The start of a longer draft may have scrolled off the screen."""


@dataclass
class _BoxNotes:
    typed: TypedText = field(default_factory=TypedText)
    unread: list[bytes] = field(default_factory=list)
    launch: int = 0
    due: bool = False
    before: str = ""
    """The letters on the screen when the first key of `typed` was pressed."""
    hidden: str = ""
    """What was typed and never shown, such as a password. It is not stored."""
    last_prompt: str = ""
    """An agent that is interrupted before it answers may put this back into its box."""


class BoxDrafts:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._shown: Notes[str] = Notes(deck, "draft")
        self._aside: Notes[str] = Notes(deck, "draft-aside")
        """Drafts that were taken out of their box, or lost with it, and have to be put back."""
        self._boxes: dict[str, _BoxNotes] = {}
        self._borrowed: set[str] = set()
        deck.events.listen(Typed, self._typed)
        deck.events.listen(Printed, self._printed)
        deck.events.listen(Started, self._started)
        deck.events.listen(Ended, lambda ended: self._note(ended.session))
        deck.events.listen(Closed, lambda closed: self._boxes.pop(closed.session.id, None))
        deck.cleanup.callback(self._note_all)

    def held(self, session: Session) -> str:
        """The draft in its box at this moment."""
        self._note(session)
        return self._box(session).hidden or self._shown.get(session.id) or ""

    def is_being_typed(self, session: Session) -> bool:
        """The keys count too, since a busy agent may be slow to show them."""
        typing_seconds = self._deck.settings[PromptSettings].typing_seconds
        paused = time.monotonic() - session.last_input >= typing_seconds
        if paused and not _lags(session):
            return False
        return bool(self.held(session) or self._box(session).typed.text)

    def is_exact(self, session: Session) -> bool:
        """Whether its draft could be taken out and put back with nothing lost."""
        shown = box_text(session)
        return bool(shown and session.profile.clear_keys and self._box(session).typed.settle(shown))

    def owed(self, session: Session) -> str:
        return self._aside.get(session.id) or ""

    @contextmanager
    def borrowed(self, session: Session, prompt: str) -> Iterator[None]:
        """Within this, the keys are termdeck's own, and are not noted as a draft."""
        self._box(session).last_prompt = prompt
        self._borrowed.add(session.id)
        try:
            yield
        finally:
            self._borrowed.discard(session.id)

    async def set_aside(self, session: Session) -> bool:
        """Empty the box; `put_back` undoes that."""
        draft, last_key = self.held(session), session.last_input
        self._owe(session, draft)
        await self._deck.store.flush()
        if session.last_input == last_key and session.state is State.IDLE and box_text(session):
            press(self._deck, session, session.profile.clear_keys)
            if await holds_within(_PATIENCE_SECONDS, lambda: box_text(session) == ""):
                self._note(session)
                return True
        if box_text(session):
            self._aside.set(session.id, None)
        return False

    async def put_back(self, session: Session) -> None:
        """Paste what is owed, unsent. Where that cannot be done, the composer takes it."""
        draft = visible(self.owed(session))
        shown = self.held(session)
        if not shown and can_paste(session, draft):
            paste(self._deck, session, draft)
            if not session.profile.box or await holds_within(
                _PATIENCE_SECONDS, lambda: box_text(session)
            ):
                shown = draft
            elif session.program is None:
                return
        if shown.split() != draft.split():
            self._deck.part(ComposerDrafts).rescue(session.id, draft)
            self._deck.events.emit(Message(f"{session.label}: your draft is in the composer"))
        if picture := PICTURE_LABEL.search(draft):
            told = f"{session.label}: {picture[0]} in your draft is only text now; paste it again"
            self._deck.events.emit(Message(told, error=True))
        self._note(session)
        self._aside.set(session.id, None)

    def _owe(self, session: Session, draft: str) -> None:
        if (older := self.owed(session)) and older != draft:
            self._deck.part(ComposerDrafts).rescue(session.id, older)
        self._aside.set(session.id, draft)

    def _started(self, started: Started) -> None:
        session = started.session
        draft = self._shown.get(session.id)
        if started.kept:
            # Whether the draft was exact is not stored, so the screen has to confirm it again.
            typed = TypedText(draft or "", sure=not draft or draft.startswith("!"))
            self._boxes[session.id] = _BoxNotes(typed, launch=session.record.launches)
        elif draft:
            self._owe(session, draft)
            self._shown.set(session.id, None)

    def _box(self, session: Session) -> _BoxNotes:
        known = self._boxes.get(session.id)
        if known is None or known.launch != session.record.launches:
            known = self._boxes[session.id] = _BoxNotes(launch=session.record.launches)
        return known

    def _typed(self, typed: Typed) -> None:
        session = typed.session
        if session.is_agent and session.id not in self._borrowed:
            # Keys for a dialog or a menu are no part of a draft.
            # A shell mode may look like a menu, and the key that leaves it has to be heard.
            unknown = session.state is State.UNKNOWN and not self._box(session).typed.is_for_shell
            in_menu = unknown and (session.profile.box or has_menu(session))
            if session.state is not State.BLOCKED and not in_menu:
                known = self._box(session)
                if not (known.unread or known.typed.text):
                    known.before = _letters(*session.terminal.text_rows())
                known.unread.append(typed.data)
            self._look_soon(session)

    def _printed(self, printed: Printed) -> None:
        session = printed.session
        if session.is_agent and session.last_output - session.last_input < _AFTER_KEYS_SECONDS:
            self._look_soon(session)

    def _look_soon(self, session: Session) -> None:
        if not (known := self._box(session)).due:
            known.due = True
            asyncio.get_running_loop().call_later(_LOOK_SECONDS, self._look, session, known)

    def _look(self, session: Session, known: _BoxNotes) -> None:
        known.due = False
        if _lags(session):
            self._look_soon(session)
        else:
            self._note(session)

    def _note(self, session: Session) -> None:
        known = self._box(session)
        if session.id in self._borrowed or not session.restored.is_set():
            return
        pressed = bool(known.unread or known.hidden)
        if not pressed and session.profile.box is None:
            return
        while known.unread:
            known.typed.feed(known.unread.pop(0))
        typed, shown = known.typed, box_text(session)
        if shown and not typed.text and (returned := TypedText(known.last_prompt)).shows_as(shown):
            typed = known.typed = returned
        if shown is not None:
            if _is_fresh(session) and typed.text:
                # More of the keys may yet be drawn, so settle a copy and keep what they typed.
                typed = replace(typed)
            typed.settle(shown)
        known.hidden = ""
        if shown is not None:
            self._shown.set(session.id, typed.text)
        elif pressed and (typed.sure or not session.profile.box):
            if _is_echoed(session, typed.text, known.before):
                self._shown.set(session.id, typed.text)
            else:
                known.hidden = typed.text

    def _note_all(self) -> None:
        for session in self._deck.sessions:
            self._note(session)


def _is_echoed(session: Session, text: str, before: str) -> bool:
    """Whether the screen has gained `text`.

    The terminal's own echo flag cannot tell, since an agent turns it off to draw its input box.
    """
    end = _letters(text)[-_ECHOED_LETTERS:]
    now = _letters(*session.terminal.text_rows())
    return now.count(end) > before.count(end) if end else not text


def _letters(*lines: str) -> str:
    """Without the margins, borders and line breaks that an agent draws around a draft."""
    return re.sub(r"\W+", "", "".join(lines))


def _lags(session: Session) -> bool:
    """Whether the screen has yet to show the last key, so that reading it would lose that key."""
    return session.last_output < session.last_input and _is_fresh(session)


def _is_fresh(session: Session) -> bool:
    return time.monotonic() - session.last_input < _AFTER_KEYS_SECONDS
