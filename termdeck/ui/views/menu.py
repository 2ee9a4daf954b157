"""A short list of things to do, opened where the mouse is."""

from collections.abc import Sequence
from typing import NamedTuple

from termdeck.deck.tiling import Rect
from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.box import boxed
from termdeck.ui.text.spans import Line, cells, layered, spread
from termdeck.ui.view import View
from termdeck.ui.widgets.scrolling import SelectionBox
from termdeck.ui.widgets.steps import wheel_step

_FRAME_COLUMNS = 4
_WIDEST_TITLE = 36


class MenuItem(NamedTuple):
    words: str
    pick: Handler
    key: str = ""
    """How to do the same from the keyboard."""


class Menu(View):
    modes = ("menu", "list")
    follows_mouse = True

    def __init__(
        self, client: Client, title: str, items: Sequence[MenuItem], corner: tuple[int, int]
    ) -> None:
        super().__init__(client)
        self._title, self._items, self._corner = title, items, corner
        self._listbox = SelectionBox(client, lambda: len(items), self._item_lines)
        self._rect = Rect(0, 0, 0, 0)
        self._armed = False
        """The mouse has moved or been pressed since it opened, so letting go picks an item."""

    def place(self, area: Rect) -> Rect:
        widest = max(cells(f"{item.words}   {item.key}") for item in self._items)
        title = min(cells(self._title), _WIDEST_TITLE)
        width = min(max(widest, title) + _FRAME_COLUMNS, area.width)
        height = min(len(self._items) + 2, area.height)
        x, y = self._corner
        self._rect = Rect(min(x, area.width - width), min(y, area.height - height), width, height)
        return self._rect

    def lines(self, width: int, height: int) -> list[Line]:
        body = self._listbox.lines(max(1, width - _FRAME_COLUMNS), max(1, height - 2))
        return boxed([("strong", self._title)], body, width)

    def _item_lines(self, index: int, width: int) -> list[Line]:
        item = self._items[index]
        line = spread([("text", item.words)], [("muted", item.key)], width)
        return [layered(line, "selected strong") if index == self._listbox.selected else line]

    def help_hint(self) -> Hint | None:
        return None

    def mouse(self, event: Mouse) -> None:
        inside = self._rect._replace(x=0, y=0).holds(event.x, event.y)
        index = self._listbox.index_at(event.y - 1) if inside else None
        if step := wheel_step(event):
            self._listbox.move(step)
        elif event.action == "press" and not inside:
            self.close()
        elif event.action != "release":
            self._armed = True
            self._listbox.selected = self._listbox.selected if index is None else index
        elif self._armed and index is not None:
            self._listbox.selected = index
            self.on_pick()

    def on_up(self) -> None:
        self._listbox.selected = (self._listbox.selected - 1) % len(self._items)

    def on_down(self) -> None:
        self._listbox.selected = (self._listbox.selected + 1) % len(self._items)

    def on_pick(self) -> None:
        self.close()
        self._items[self._listbox.selected].pick()

    def on_back(self) -> None:
        self.close()
