"""Output that only draws waits until someone looks at the screen, and is then drawn in one batch.

Everything else acts at once, so a reply, a report or a mode is never late. The drawing that came
before it is done first, unless it is one of the few things that have nothing to do with the screen.
"""

import re
import time
from collections.abc import Iterator

from termdeck.terminal import modes
from termdeck.terminal.overdraw import without_overdrawn
from termdeck.terminal.parser import AFTER_ESCAPE, run_text
from termdeck.terminal.screen import Screen

_LINK = r"\]8;[^\x00-\x1f]{0,4096}+"
# It finds each sequence that does more than draw. Moves, erasures within a row and styles are
# nearly all of the output, so a quick test of their own rules them out first.
_NOT_DRAWING = re.compile(
    r"(\x1b(?!\[[0-;]{0,64}+[A-HKXdfm])"
    rf"(?!\[\?(?:25|2026)[hl]|{_LINK}(?:\x07|\x1b\\)|\\|\(B){AFTER_ESCAPE})"
)
_LINK_WITH_BELL = re.compile(rf"\x1b{_LINK}\x07")
# Titles, the folder, notices, the clipboard and status reports.
_NEEDS_NO_SCREEN = tuple(f"\x1b]{number};" for number in (0, 1, 2, 7, 9, 52, 777, 7501))
_FRAME_OPENS, _FRAME_ENDS, _CURSOR = "\x1b[?2026h", "\x1b[?2026l", "\x1b[?25"

_LONGEST_WAITING = 512 << 10
"""Past this weight, what waits is drawn though nobody looks.

It is more than the busiest agent prints between two looks of its watch.
"""
_BATCH_SECONDS = 0.025
"""A look at the screen draws all that waits, so no more should wait than takes about this long."""
_LEAST_TIMED = 8192
"""A lighter batch is over too quickly for its time to tell how fast its output is drawn."""
_LINE_FEED_WEIGHT = 128
"""A character weighs 1, and a line feed this much more, because it may scroll the screen."""
_LEAST_BATCH = 48
"""Shorter output, such as a key's echo, takes less time to draw than to put off."""
STEP_LENGTH = 6144
"""Parsing this much takes under a millisecond."""
_DONE = object()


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
        self._batch: Iterator[None] | None = None
        """The rest of the steps of a batch that has been begun. It is older than what waits."""
        self._is_stepping = False
        self._batch_weight, self._batch_seconds = 0, 0.0
        self._weight_limit = _LONGEST_WAITING // 4
        """The weight that takes about `_BATCH_SECONDS` to draw, judged by the last batch."""

    @property
    def room(self) -> int:
        return 0 if self._batch else max(0, self._weight_limit - self._weight)

    @property
    def _is_behind(self) -> bool:
        return bool(self._waiting or self._batch)

    @property
    def open_frame(self) -> object | None:
        return self._frame if self._is_behind else self._screen.held

    def take(self, text: str) -> None:
        """`text` holds only whole sequences."""
        if len(text) < _LEAST_BATCH and not self._is_behind:
            run_text(self._screen, text)
            return
        parts = _NOT_DRAWING.split(text)
        self._hold(parts[0])
        for index in range(1, len(parts), 2):
            if not parts[index].startswith(_NEEDS_NO_SCREEN):
                self.catch_up()
            run_text(self._screen, parts[index])
            self._hold(parts[index + 1])

    def _hold(self, drawing: str) -> None:
        if not drawing:
            return
        if "\a" in drawing and drawing.count("\a") > len(_LINK_WITH_BELL.findall(drawing)):
            self.catch_up()
            # A BEL that ends no link rings the bell, which must not wait.
            run_text(self._screen, drawing)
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
        # pyte's methods read the screen's `cursor`, which calls this in the middle of a step.
        while self._is_behind and not self._is_stepping:
            self._step()

    def in_steps(self) -> Iterator[None]:
        """Draw a little at each step. It stops after one batch, so it ends even during a flood."""
        batch = self._step() if self._is_behind else None
        while batch:
            yield
            batch = self._step() if self._batch is batch else None

    def _step(self) -> Iterator[None] | None:
        """Do one step of the batch, beginning one if need be. Returns it if it has more steps."""
        if self._batch is None:
            self._batch = self._batch_of("".join(self._waiting))
            self._waiting.clear()
            self._batch_weight, self._batch_seconds, self._weight = self._weight, 0.0, 0
        self._is_stepping, began = True, time.thread_time()
        try:
            if next(self._batch, _DONE) is _DONE:
                self._batch = None
        finally:
            self._is_stepping = False
        self._batch_seconds += time.thread_time() - began
        if not self._batch and self._batch_weight >= min(_LEAST_TIMED, self._weight_limit):
            # Some output is a hundred times slower to draw than other, so no fixed limit would do.
            fitting = self._batch_weight * _BATCH_SECONDS / max(1e-6, self._batch_seconds)
            self._weight_limit = int(min(max(fitting, 1), _LONGEST_WAITING // 4 * 3))
        return self._batch

    def _batch_of(self, text: str) -> Iterator[None]:
        # Nobody saw the frames that have ended, so only one that is still open holds the screen.
        ended, opened = _last_frame(text)
        if ended >= 0:
            self._screen.switch(modes.SYNCHRONIZED, False)
        yield from self._drawing(text if opened < 0 else text[:opened])
        if opened >= 0:
            self._screen.switch(modes.SYNCHRONIZED, True)
            yield from self._drawing(text[opened:])

    def _drawing(self, text: str) -> Iterator[None]:
        screen, start = self._screen, 0
        needed = yield from without_overdrawn(screen, text)
        needed = needed.replace(_FRAME_OPENS, "").replace(_FRAME_ENDS, "")
        while (end := needed.find("\x1b", start + STEP_LENGTH)) >= 0:
            run_text(screen, needed[start:end])
            start = end
            yield
        run_text(screen, needed[start:])
        # The runs that were left out may have shown or hidden the cursor.
        if "?" in text and (at := text.rfind(_CURSOR)) >= 0:
            screen.switch(modes.CURSOR_VISIBLE, text[at + len(_CURSOR)] == "h")
