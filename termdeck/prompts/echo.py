"""What an agent's screen shows of a prompt: that it has arrived, and that Enter has taken it."""

import re
import time

from termdeck.deck.session import Session
from termdeck.prompts.keyboard import box_text

_ENDING_LENGTH = 20
_DRAWN_SECONDS = 0.1


class PromptEcho:
    """Make it before the prompt is pasted."""

    def __init__(self, session: Session, text: str) -> None:
        self._session = session
        self._ending = _alphanumeric(text[-1000:])[-_ENDING_LENGTH:]
        self._count_before = self._count()
        self._letters_at_enter, self._column_at_enter = "", 0

    def is_shown(self) -> bool:
        """With no box to read, the proof is that the text appears: a dialog would not show it."""
        if self._session.profile.box:
            return bool(box_text(self._session))
        return self._count() > self._count_before

    def is_whole(self) -> bool:
        """Whether the last of several pastes has been drawn."""
        still = time.monotonic() - self._session.last_output > _DRAWN_SECONDS
        return still and _alphanumeric(box_text(self._session) or "").endswith(self._ending[-1:])

    def note_enter(self) -> None:
        self._letters_at_enter = self._letters()
        self._column_at_enter = self._session.terminal.screen.cursor.x

    def has_left(self) -> bool:
        """A swallowed Enter changes nothing, and one that made a new line adds no word."""
        if self._session.profile.box:
            return not box_text(self._session)
        line_was_read = self._column_at_enter > 0 and self._session.terminal.screen.cursor.x == 0
        return line_was_read or self._letters() != self._letters_at_enter

    def _count(self) -> int:
        shown = self._shown()
        return (shown.count(self._ending) if self._ending else 0) + shown.count("Pasted")

    def _letters(self) -> str:
        """Digits are left out, since a clock changes by itself."""
        return re.sub(r"\d", "", self._shown())

    def _shown(self) -> str:
        return _alphanumeric("".join(self._session.terminal.text_rows()))


def _alphanumeric(text: str) -> str:
    return re.sub(r"[\W_]", "", text)
