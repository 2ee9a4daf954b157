"""Boxes that scroll: urwid's `ListBox` over numbered items, drawing only those on the screen."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, cast

from termdeck.ui.canvas import RowsCanvas
from termdeck.ui.client import Client
from termdeck.ui.text.spans import Line
from termdeck.ui.toolkit import urwid
from termdeck.ui.widgets.steps import WHEEL_BUTTONS, WHEEL_LINES

if TYPE_CHECKING:
    from urwid.widget.listbox import VisibleInfo  # noqa: TID251

Wheel = Callable[[int], object]
"""Takes -1 for a notch up, and 1 for a notch down."""


class _Slot(urwid.Widget):
    """The room that an item takes, which is all that a `ListBox` needs to lay it out."""

    _sizing = frozenset([urwid.Sizing.FLOW])
    no_cache: ClassVar = ["rows"]
    height = 1

    def rows(self, size: tuple[int], focus: bool = False) -> int:
        return self.height


class _IndexWalker(urwid.ListWalker[int, _Slot]):
    """Walks the numbers below `count`. It holds nothing per item, so any count costs the same."""

    def __init__(self) -> None:
        self.slot = _Slot()
        self.count = self.focus = 0

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> _Slot:
        if not 0 <= index < self.count:
            raise IndexError(index)
        return self.slot

    def next_position(self, index: int) -> int:
        return index + 1

    def prev_position(self, index: int) -> int:
        return index - 1

    def set_focus(self, index: int) -> None:
        self.focus = index


class ScrollBox(urwid.ListBox[int]):
    """Text, or other items of one height, with no selection."""

    _selectable = False  # Keys come through the keymap, not through urwid's focus.
    no_cache: ClassVar = ["render"]

    def __init__(
        self, client: Client, count: Callable[[], int], draw: Callable[[int, int], Sequence[Line]]
    ) -> None:
        """`draw` takes an item's index and a width, and gives `item_height` lines."""
        self._walker = _IndexWalker()
        super().__init__(self._walker)
        self.set_focus_pending = None
        self.client, self._count, self._draw = client, count, draw
        self._laid_out: object = None
        self.item_height = self.height = 1
        self.top = 0
        """The first line on the screen. It may be set past the end; `lay_out` brings it back."""
        self.on_wheel: Wheel | None = lambda step: self.scroll(step * WHEEL_LINES)
        self.on_click: Callable[[int], object] | None = None
        """Takes the index of the item under the pointer."""

    def scroll(self, lines: int) -> None:
        self.top = max(0, self.top + lines)

    def lay_out(self, height: int) -> range:
        """Settle `top` for this height, and return the indexes of the items on the screen."""
        self.height = max(1, height)
        self._walker.count, self._walker.slot.height = self._count(), self.item_height
        if not self._walker.count:
            self.top = 0
            return range(0)
        size, (index, row) = (1, self.height), self._anchor(self._walker.count - 1)
        # A title that tells the position needs the layout before the box itself is drawn.
        if self._laid_out != (asked := (index, row, size, self._walker.count, self.item_height)):
            self.change_focus(size, index, row)
            self._laid_out, self._visible = asked, cast("VisibleInfo", self.calculate_visible(size))
        anchor, above, below = self._visible
        self.top = index * self.item_height - anchor.offset
        return range(index - len(above.fill), index + 1 + len(below.fill))

    def _anchor(self, last: int) -> tuple[int, int]:
        """The item that the others are laid out around, and the row that it should be on."""
        return min(self.top // self.item_height, last), 0

    def lines(self, width: int, height: int) -> list[Line]:
        lines = [line for index in self.lay_out(height) for line in self._draw(index, width)]
        return lines[self.top % self.item_height :][:height]

    def render(self, size: tuple[int, ...], focus: bool = False) -> urwid.CompositeCanvas:
        # One canvas for all the rows: urwid's own canvas for each row is much slower to compose.
        width, height = size
        whole_items = max(1, height // self.item_height)
        rows = map(self.client.styles.row, self.lines(width, whole_items * self.item_height))
        return urwid.CompositeCanvas(RowsCanvas(list(rows), (width, height)))

    def index_at(self, row: int) -> int | None:
        """The item on that row of the box, if there is one."""
        index = (self.top + row) // self.item_height
        return index if 0 <= row < self.height and index < self._count() else None

    def mouse_event(
        self, size: tuple[int, ...], event: str, button: int, col: int, row: int, focus: bool
    ) -> bool:
        if step := WHEEL_BUTTONS.get(button):
            if self.on_wheel:
                self.on_wheel(step)
            return self.on_wheel is not None
        if self.on_click and (index := self.index_at(row)) is not None:
            self.on_click(index)
        return True


class SelectionBox(ScrollBox):
    """Items of which one is selected. It scrolls as little as keeps that one on the screen."""

    selected = 0
    lines_above = 0
    """How many lines stay in sight above the selected item, such as its heading."""

    def move(self, step: int) -> None:
        self.selected = max(0, min(self.selected + step, self._count() - 1))

    def _anchor(self, last: int) -> tuple[int, int]:
        index = min(self.selected, last)
        row = max(self.lines_above, index * self.item_height - self.top)
        return index, max(0, min(row, self.height - self.item_height))
