"""One file's patch in the diff view: its lines, how far it is scrolled, and the chosen hunk."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from termdeck.ui.client import Client
from termdeck.ui.text.diff import diff_lines
from termdeck.ui.text.spans import Line
from termdeck.ui.widgets.preview import Preview
from termdeck.workspace.pacing import paced
from termdeck.workspace.repository.patches import hunks_of

_LINES_AT_ONCE = 200


@dataclass
class _PatchLines:
    """The patch at one width. Its lines arrive piece by piece."""

    width: int = 0
    text: str = ""
    lines: list[Line] = field(default_factory=list)
    starts: list[int] = field(default_factory=lambda: [0])
    """Of the hunks. The first has the file's header too."""
    whole: bool = False


class Patch(Preview):
    def __init__(self, client: Client, read: Callable[[], str], marks: bool, hunk: int = 0) -> None:
        """With `marks`, a bar shows which hunk is chosen. `hunk` may lie past the last one."""
        super().__init__(client, self._line_count, self._line)
        self._read, self._marks = read, marks
        self.on_click = self._choose_hunk_of
        self.hunk = hunk
        """From 0."""
        self._seeks_hunk = True
        self._drawn = _PatchLines()
        self._drawing: asyncio.Task[None] | None = None

    @property
    def text(self) -> str | None:
        """Exactly what is on show; None until all of it is."""
        return self._drawn.text if self._drawn.whole else None

    @property
    def is_arriving(self) -> bool:
        return self._drawing is not None and not self._drawn.whole

    def stop(self) -> None:
        if self._drawing:
            self._drawing.cancel()

    # --- Drawing ---

    def prepare(self, width: int, height: int) -> None:
        if self._drawn.width != width:
            self.stop()
            self._drawn, self._seeks_hunk = _PatchLines(width), True
            self._drawing = self.client.spawn(self._fill(self._drawn))
        drawn, self.height = self._drawn, height
        if drawn.whole:
            self.hunk = min(self.hunk, len(drawn.starts) - 1)
            if self._seeks_hunk:
                self.top, self._seeks_hunk = drawn.starts[self.hunk], False
        self.lay_out(height)

    def _line_count(self) -> int:
        """With blank lines after the text, for as far as it may be scrolled."""
        return (self._last_top() if self._drawn.whole else self.top) + self.height

    def _line(self, index: int, width: int) -> list[Line]:
        if index >= len(self._drawn.lines):
            return [[]]
        chosen = self._marks and self._hunk_of(index) == self.hunk
        return [[("accent", "┃" if chosen else " "), *self._drawn.lines[index]]]

    def place(self) -> str:
        drawn, count = self._drawn, len(self._drawn.lines)
        if not drawn.whole:
            return "reading…" if count > self.height else ""
        if self._marks and len(drawn.starts) > 1:
            return f"hunk {self.hunk + 1} of {len(drawn.starts)}"
        if count <= self.height:
            return ""
        return f"{self.top + 1}–{min(count, self.top + self.height)} of {count}"

    async def _fill(self, drawn: _PatchLines) -> None:
        try:
            drawn.text = await asyncio.to_thread(self._read)
            source, latest = _hunk_lines(drawn.text, max(2, drawn.width - 2)), 0
            while piece := await asyncio.to_thread(list, paced(islice(source, _LINES_AT_ONCE))):
                in_view = len(drawn.lines) <= self.top + self.height
                for hunk, line in piece:
                    drawn.starts += [len(drawn.lines)] * (hunk - latest)
                    drawn.lines.append(line)
                    latest = hunk
                if in_view:
                    self.client.redraw()
        finally:
            drawn.whole = True

    def _last_top(self) -> int:
        """Far enough to see the end, and to have the last hunk at the top of a long patch."""
        spare = len(self._drawn.lines) - self.height
        return max(spare, self._drawn.starts[-1]) if spare > 0 else 0

    # --- Moving ---

    def scroll(self, lines: int) -> None:
        """The chosen hunk is always one that can be seen."""
        self.top, self._seeks_hunk = max(0, self.top + lines), False
        if self._drawn.whole:
            self.top = min(self.top, self._last_top())
        first, last = self._hunk_of(self.top), self._hunk_of(self.top + self.height - 1)
        self.hunk = min(max(self.hunk, first), last)

    def to_top(self) -> None:
        self.top = self.hunk = 0

    def to_bottom(self) -> None:
        self.scroll(len(self._drawn.lines) - self.height - self.top)

    def _choose_hunk_of(self, line: int) -> None:
        self.hunk = self._hunk_of(line)

    def step(self, by: int) -> bool:
        """Choose the next hunk or the one before. Returns whether there is one."""
        starts, hunk = self._drawn.starts, self.hunk + by
        # Where no hunk is marked, a patch that fits on the screen is one stop.
        if not (0 <= hunk < len(starts) and (self._marks or self._last_top())):
            return False
        self.hunk, self.top = hunk, min(starts[hunk], self._last_top())
        return True

    def _hunk_of(self, line: int) -> int:
        return bisect_right(self._drawn.starts, line) - 1


def _hunk_lines(patch: str, columns: int) -> Iterator[tuple[int, Line]]:
    texts = [hunk.header + hunk.text for hunk in hunks_of(patch)] or [patch]
    for number, text in enumerate(texts):
        yield from ((number, line) for line in diff_lines(text, columns, names=False))
