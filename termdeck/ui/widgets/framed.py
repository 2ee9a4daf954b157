"""A view that is made of urwid's containers, which then place its parts and route the mouse."""

from collections.abc import Sequence
from typing import Any, ClassVar

from termdeck.terminal.events import Mouse
from termdeck.terminal.rows import Row
from termdeck.ui.canvas import RowsCanvas
from termdeck.ui.client import Client
from termdeck.ui.text.spans import Line
from termdeck.ui.toolkit import urwid
from termdeck.ui.view import View
from termdeck.ui.widgets.scrolling import ScrollBox
from termdeck.ui.widgets.steps import wheel_step


class FixedRows(urwid.Widget):
    """Rows that do not scroll: a heading, a divider or a message."""

    _sizing = frozenset([urwid.Sizing.FLOW, urwid.Sizing.BOX])
    no_cache: ClassVar = ["render", "rows"]

    def __init__(self, rows: Sequence[Row], part_of: ScrollBox | None = None) -> None:
        """Over these rows, the wheel works as it does over the box that they are `part_of`."""
        super().__init__()
        self.shown, self._part_of = rows, part_of

    def rows(self, size: tuple[int], focus: bool = False) -> int:
        return len(self.shown)

    def render(self, size: tuple[int, ...], focus: bool = False) -> urwid.Canvas:
        return RowsCanvas(self.shown, (size[0], size[1] if size[1:] else len(self.shown)))

    def mouse_event(
        self, size: tuple[int, ...], event: str, button: int, col: int, row: int, focus: bool
    ) -> bool:
        box = self._part_of
        return box is not None and box.mouse_event(size, event, button, col, -1, focus)


class FramedView(View):
    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._heading = FixedRows(())
        self._frame = urwid.Frame[Any, Any, None](FixedRows(()), self._heading)
        self._drawn: tuple[urwid.Widget, tuple[int, int]] | None = None

    def compose(self, width: int, height: int) -> urwid.Widget:
        """The widgets for one frame."""
        raise NotImplementedError

    def fixed(self, lines: Sequence[Line], part_of: ScrollBox | None = None) -> FixedRows:
        return FixedRows([self.client.styles.row(line) for line in lines], part_of)

    def frame(self, heading: Sequence[Line], body: urwid.Widget) -> urwid.Widget:
        """The view's one `Frame`, filled anew: urwid is slow to make one."""
        self._heading.shown = self.fixed(heading).shown
        if self._frame.body is not body:
            self._frame.body = body
        # The part with the focus gets its room first, and a click may have moved the focus.
        self._frame.focus_position = "header"
        return self._frame

    def canvas(self, width: int, height: int) -> urwid.Canvas:
        widget, size = self._drawn = self.compose(width, height), (width, height)
        return urwid.CompositeCanvas(widget.render(size))

    def mouse(self, event: Mouse) -> None:
        step = wheel_step(event)
        if self._drawn and (step or event.action == "press"):
            widget, size = self._drawn
            taken = widget.mouse_event(size, "mouse press", event.button, event.x, event.y, False)
            if step and not taken:
                self.wheel(step)

    def wheel(self, step: int) -> None:
        """A notch of the wheel that no box took."""
