"""Work out a draft from the keys that typed it and the box that shows it.

Keys give the exact text but miss what the agent does by itself, such as completing a name. The
screen misses nothing, but wraps lines, scrolls, and shows a long paste as a label.
"""

import re

from termdeck.core.dataclass import dataclass
from termdeck.terminal.events import Key, Paste
from termdeck.terminal.input import InputDecoder

_NEW_LINE = ("shift+enter", "alt+enter", "ctrl+j")
_LABEL = re.compile(r"\[Pasted[^\]]*\]")
PICTURE_LABEL = re.compile(r"\[Image #?\d+\]")
_ANY_LABEL = re.compile(f"{_LABEL.pattern}|{PICTURE_LABEL.pattern}")
"""A picture that was dropped on the terminal came as a paste of its path."""
_MODE_KEY = "!"
"""Typed first, it turns the box into a shell's, and is not shown as part of the text."""
_SCROLLED_LINES = 3


@dataclass
class TypedText:
    text: str = ""
    sure: bool = True
    """Every key since the box was empty is one whose effect is known."""
    _after: int = 0
    """How many characters stand right of the cursor."""
    _pastes: tuple[str, ...] = ()

    @property
    def is_for_shell(self) -> bool:
        return self.text.startswith(_MODE_KEY)

    def feed(self, data: bytes) -> None:
        decoder = InputDecoder()
        for event in [*decoder.feed(data), *decoder.flush()]:
            if isinstance(event, Paste):
                pasted = re.sub(r"\r\n?", "\n", event.data.decode(errors="replace"))
                self._pastes += (pasted,)
                self._replace(0, pasted)
            elif isinstance(event, Key):
                self._press(event)

    def _press(self, key: Key) -> None:
        before = self.text[: len(self.text) - self._after]
        if key.name in _NEW_LINE or (key.name == "enter" and before.endswith("\\")):
            self._replace(1 if key.name == "enter" else 0, "\n")
        elif key.name in ("enter", "ctrl+c"):
            self._empty()
        elif key.name == "backspace":
            self._replace(min(1, len(before)), "")
        elif key.name == "left":
            self._after = min(len(self.text), self._after + 1)
        elif key.name == "right":
            self._after = max(0, self._after - 1)
        elif key.text and key.text.isprintable():
            self._replace(0, key.text)
        else:
            self.sure = False

    def _empty(self) -> None:
        self.text, self.sure, self._after, self._pastes = "", True, 0, ()

    def _replace(self, erased: int, added: str) -> None:
        cursor = len(self.text) - self._after
        self.text = self.text[: cursor - erased] + added + self.text[cursor:]

    def shows_as(self, shown: str) -> bool:
        typed = _squeezed(self.text)
        return bool(typed) and (typed == _squeezed(shown) or _shows_part_of(shown, typed))

    def settle(self, shown: str) -> bool:
        """Agree with what the box shows. Returns whether `text` is now the draft exactly."""
        typed, seen = _squeezed(self.text), _squeezed(shown)
        if self.sure and typed == _MODE_KEY + seen:
            return False
        if not seen:
            self._empty()
            return True
        if typed == seen:
            return self.sure or _is_plain(shown)
        if _shows_part_of(shown, typed):
            return self.sure
        hidden = [pasted for pasted in self._pastes if _squeezed(pasted) not in seen]
        label = next(
            (one for one in (_ANY_LABEL, _LABEL) if len(one.findall(shown)) == len(hidden)), None
        )
        self.text = label.sub(lambda _: hidden.pop(0), shown) if label else shown
        self.sure, self._after = False, 0
        return _is_plain(shown)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _is_plain(shown: str) -> bool:
    """Nothing in it can have been wrapped, or stand for a paste or a picture."""
    return "\n" not in shown and "[" not in shown


def _shows_part_of(shown: str, typed: str) -> bool:
    pieces = _LABEL.split(_squeezed(shown))
    whole = len(pieces) > 1 and typed.startswith(pieces[0]) and typed.endswith(pieces[-1])
    if not whole and shown.count("\n") + 1 < _SCROLLED_LINES:
        return False
    at = 0
    for piece in pieces:
        if (at := typed.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True
