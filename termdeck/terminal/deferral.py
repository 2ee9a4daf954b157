"""Output that only draws waits until someone looks at the screen, and is then drawn in one batch.

Everything else acts at once, so a reply, a report or a mode is never late. The drawing that came
before it is done first, unless it is one of the few things that have nothing to do with the screen.
"""

import re

from termdeck.terminal import modes
from termdeck.terminal.overdraw import without_overdrawn
from termdeck.terminal.parser import AFTER_ESCAPE, run_text
from termdeck.terminal.screen import Screen

_LINK = r"\]8;[^\x00-\x1f]{0,4096}+"
# Moves, erasures within a row and styles come first, on their own, since they are nearly all.
_NOT_DRAWING = re.compile(
    r"(\x1b(?!\[[0-;]{0,64}+[A-HKXdfm])"
    rf"(?!\[\?(?:25|2026)[hl]|{_LINK}(?:\x07|\x1b\\)|\\|\(B){AFTER_ESCAPE})"
)
_LINK_WITH_BELL = re.compile(rf"\x1b{_LINK}\x07")
# Titles, the folder, notices, the clipboard and status reports.
_APART_FROM_THE_SCREEN = tuple(f"\x1b]{number};" for number in (0, 1, 2, 7, 9, 52, 777, 7501))
_FRAME_OPENS, _FRAME_ENDS, _CURSOR = "\x1b[?2026h", "\x1b[?2026l", "\x1b[?25"

_LONGEST_WAITING = 256 << 10
"""Drawing this much holds the loop for a few milliseconds."""
_LINE_FEED_WEIGHT = 64
"""A scroll costs about as much as this many characters of other output."""
_LEAST_BATCH = 48
"""Less than this, such as a key's echo, is parsed sooner than it is sorted."""


def _last_frame(text: str) -> tuple[int, int]:
    """Where the last synchronized frame ends, and where the next opens; -1 for nowhere."""
    if "?" not in text:  # One character is found many times faster than several.
        return -1, -1
    ended = text.rfind(_FRAME_ENDS)
    return ended, text.find(_FRAME_OPENS, max(0, ended))


class Deferral:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._waiting: list[str] = []
        self._weight = 0
        self._frame: object | None = None

    @property
    def open_frame(self) -> object | None:
        return self._frame if self._waiting else self._screen.held

    def take(self, text: str) -> None:
        """`text` holds only whole sequences."""
        if len(text) < _LEAST_BATCH and not self._waiting:
            run_text(self._screen, text)
            return
        parts = _NOT_DRAWING.split(text)
        self._hold(parts[0])
        for index in range(1, len(parts), 2):
            if not parts[index].startswith(_APART_FROM_THE_SCREEN):
                self.catch_up()
            run_text(self._screen, parts[index])
            self._hold(parts[index + 1])

    def _hold(self, drawing: str) -> None:
        if not drawing:
            return
        if "\a" in drawing and drawing.count("\a") > len(_LINK_WITH_BELL.findall(drawing)):
            self.catch_up()
            run_text(self._screen, drawing)  # It rings the bell.
            return
        ended, opened = _last_frame(drawing)
        self._frame = self.open_frame if ended < 0 else None
        if opened >= 0 and not self._frame:
            self._frame = object()
        self._waiting.append(drawing)
        self._weight += len(drawing)
        if "\n" in drawing:
            self._weight += drawing.count("\n") * _LINE_FEED_WEIGHT
        if self._weight > _LONGEST_WAITING:
            self.catch_up()

    def catch_up(self) -> None:
        if not self._waiting:
            return
        screen, text = self._screen, "".join(self._waiting)
        self._waiting.clear()
        self._weight = 0
        # Nobody saw the frames that have ended, so only one that is still open holds the screen.
        ended, opened = _last_frame(text)
        if ended >= 0:
            screen.switch(modes.SYNCHRONIZED, False)
        self._draw(text if opened < 0 else text[:opened])
        if opened >= 0:
            screen.switch(modes.SYNCHRONIZED, True)
            self._draw(text[opened:])

    def _draw(self, text: str) -> None:
        screen = self._screen
        needed = without_overdrawn(screen, text)
        run_text(screen, needed.replace(_FRAME_OPENS, "").replace(_FRAME_ENDS, ""))
        if needed is not text and (at := text.rfind(_CURSOR)) >= 0:
            screen.switch(modes.CURSOR_VISIBLE, text[at + len(_CURSOR)] == "h")
