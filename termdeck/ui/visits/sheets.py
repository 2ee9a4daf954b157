"""Draw one layer of a guest's views, and send the rows that have changed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from termdeck.deck.tiling import Rect
from termdeck.machines.screen_sender import ScreenSender
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.events import Mouse
from termdeck.terminal.rows import Row
from termdeck.ui.canvas import composed, rows_of
from termdeck.ui.client import Client
from termdeck.ui.screen_part import ScreenPart
from termdeck.ui.toolkit import urwid
from termdeck.ui.visits.messages import LayerState


class _Sheet(Terminal):
    """The drawn views, in the form of a terminal so that a `ScreenSender` can send them."""

    def __init__(self, rect: Rect) -> None:
        super().__init__(rect.width, rect.height, 0)
        self.rect = rect
        self.drawn: Sequence[Row] = ()
        self.cursor: tuple[int, int] | None = None

    def rows(self) -> Sequence[Row]:
        return self.drawn

    def shown_cursor(self) -> tuple[int, int] | None:
        return self.cursor


class SheetSender:
    def __init__(self, guest: Client, send: Callable[..., int]) -> None:
        self._guest, self._send = guest, send
        self._sheet = _Sheet(Rect(0, 0, 1, 1))
        self._sender: ScreenSender | None = None
        self._top = self._sheet.rect

    def draw(self, views: Sequence[ScreenPart], size: tuple[int, int]) -> LayerState:
        """A sheet is only as large as its views, so that a dialog stands over the visitor's own."""
        area = Rect(0, 0, *size)
        placed: list[tuple[ScreenPart, Rect]] = []
        for view in views:
            rect = view.place(area)
            placed = [(view, rect)] if rect == area else [*placed, (view, rect)]
        top, self._top = placed[-1]
        whole = _around([rect for _, rect in placed])
        inside = [(view, r._replace(x=r.x - whole.x, y=r.y - whole.y)) for view, r in placed]
        canvas = composed(inside, (whole.width, whole.height), top, self._guest.styles.dimmed)
        if whole != self._sheet.rect:
            self._sheet = _Sheet(whole)
        self._sheet.drawn, self._sheet.cursor = self._reused(canvas), canvas.cursor
        if self._sender:
            self._sender.changed()
        else:
            self._sender = ScreenSender(lambda: self._sheet, self._send_frame)
        return self._state_of(top, any(view.dims_behind for view, _ in placed))

    def aimed(self, event: Mouse) -> Mouse:
        """From the layer's corner to that of the view on top."""
        return replace(event, x=event.x - self._top.x, y=event.y - self._top.y)

    def is_on_top(self, event: Mouse) -> bool:
        return self._top.holds(event.x, event.y)

    def drawn(self, frames: int) -> None:
        if self._sender:
            self._sender.drawn(frames)

    def close(self) -> None:
        if self._sender:
            self._sender.close()

    def _reused(self, canvas: urwid.Canvas) -> list[Row]:
        """A row that has only moved stays the same object, so that it is not sent again."""
        before = {row: row for row in self._sheet.drawn}
        return [before.get(row, row) for row in rows_of(canvas)]

    def _send_frame(self, frame: object) -> int:
        return self._send(frame=frame, corner=self._sheet.rect[:2])

    def _state_of(self, view: ScreenPart, dims_behind: bool) -> LayerState:
        modes = self._guest.keymap.modes
        actions = (one.action for mode in view.modes for one in modes[mode].bindings)
        return LayerState(
            tuple(view.hints()),
            view.help_hint(),
            view.modes,
            tuple(filter(view.handler, actions)),
            view.takes_text,
            view.follows_mouse,
            dims_behind,
        )


def _around(rects: Sequence[Rect]) -> Rect:
    x, y = min(one.x for one in rects), min(one.y for one in rects)
    right = max(one.x + one.width for one in rects)
    return Rect(x, y, right - x, max(one.y + one.height for one in rects) - y)
