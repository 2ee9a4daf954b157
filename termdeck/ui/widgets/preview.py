"""The part of a list that shows the selected item."""

import time
from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from typing import NamedTuple

from termdeck.deck.session import Session
from termdeck.terminal.rows import BLANK
from termdeck.ui.canvas import RowsCanvas
from termdeck.ui.text.spans import Line, clip
from termdeck.ui.toolkit import urwid
from termdeck.ui.view import View
from termdeck.ui.widgets.live_screen import LEAST_ROWS, LiveScreen
from termdeck.ui.widgets.loader import PreviewLoader, Reading
from termdeck.ui.widgets.scrolling import ScrollBox

_HOLD_SECONDS = 0.15
"""How long the last item stays while the next is read, so that a quick read shows no blank."""


class Preview(ScrollBox):
    """What a list shows beside or below itself. It scrolls independently of the list."""

    title: Callable[[int], Line] | None = None
    """Its first line, for a width. Without one, a plain rule parts it from a list above."""

    def prepare(self, width: int, height: int) -> None:
        """Called for each frame, before `title`."""


class Previewed(NamedTuple):
    """What there is to show of an item, from the top down. Any part may be missing."""

    key: Hashable
    """Tells it from every other item."""
    title: Line | Callable[[int], Line]
    """A function is given the room, and so can choose what gives way."""
    lines: Callable[[int], Iterable[Line]] | None = None
    """It takes a width. It is called for every frame, so it must only read memory."""
    reading: Reading | None = None
    """Lines that have to be read off the loop."""
    session: Session | None = None
    """Its live screen fills the room that the lines leave."""


class ItemPreview(Preview):
    """A preview of one item. Beside a list, its title is level with the list's heading."""

    def __init__(self, view: View, selected: Callable[[], Previewed | None]) -> None:
        super().__init__(view.client, lambda: len(self._lines), self._line)
        self._selected = selected
        self.loader, self._live = PreviewLoader(view), LiveScreen(view)
        self.item: Previewed | None = None
        """The item that is drawn, which lags behind the selection while the next is being read."""
        self._lines: list[Line] = []
        self._waiting_since = 0.0

    def item_title(self, room: int) -> Line:
        title = self.item.title if self.item else []
        return clip(title(room) if callable(title) else title, room)

    @property
    def has_more(self) -> bool:
        return len(self._lines) > self.top + self.height

    @property
    def shows_end(self) -> bool:
        """Unlike `not has_more`, this waits for what is still being read."""
        is_read = not (self.item and self.item.reading) or self.loader.is_served
        return is_read and not self.has_more

    def prepare(self, width: int, height: int) -> None:
        self.height = height
        item, columns = self._selected(), max(2, width - 2)
        is_new = not (item and self.item and item.key == self.item.key)
        count = (0 if is_new else self.top) + height + 1
        lines = list(islice(item.lines(columns), count)) if item and item.lines else []
        if item and item.reading:
            read = self.loader.lines(item.key, item.reading, columns, count)
            if read is None and self._is_worth_waiting():
                if not lines:
                    self.lay_out(height)
                    return
            elif read is None:
                read = [[("muted", "Reading…")]]
            else:
                self._waiting_since = 0.0
            lines += read or ()
        self.item, self._lines, self.top = item, lines, 0 if is_new else self.top
        self.lay_out(height)

    def _is_worth_waiting(self) -> bool:
        self._waiting_since = self._waiting_since or time.monotonic()
        left = self._waiting_since + _HOLD_SECONDS - time.monotonic()
        if left > 0:
            self.client.tick(left)
        return left > 0

    def _line(self, index: int, width: int) -> list[Line]:
        return [[("text", " "), *self._lines[index]]]

    def render(self, size: tuple[int, ...], focus: bool = False) -> urwid.CompositeCanvas:
        width, height = size
        rows = [self.client.styles.row(line) for line in self.lines(width, height)]
        if self.item and self.item.session and height - len(rows) >= LEAST_ROWS and width > 8:
            rows += [BLANK] if rows and height - len(rows) > 2 * LEAST_ROWS else []
            rows += self._live.rows(self.item.session, width, height - len(rows))
        return urwid.CompositeCanvas(RowsCanvas(rows, (width, height)))
