"""What every part of the screen is: an urwid widget that draws lines, and acts on named keys."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar

import urwid

from termdeck.deck.layout import Rect
from termdeck.terminal.events import Key, Mouse, Paste
from termdeck.terminal.rows import Row
from termdeck.ui.canvas import RowsCanvas
from termdeck.ui.keynames import Hint, spelled
from termdeck.ui.text.spans import Line

if TYPE_CHECKING:
    from termdeck.ui.client import Client

Handler = Callable[[], object]


def list_step(action: str, page: int, count: int) -> int:
    """How many rows an action of the `list` mode moves by, among `count`; 0 for any other."""
    ups = {"up": 1, "page-up": page, "top": count}
    downs = {"down": 1, "page-down": page, "bottom": count}
    return downs.get(action, 0) - ups.get(action, 0)


class View(urwid.Widget):
    """The action `page-up` of one of its `modes` calls its method `on_page_up`, if it has one."""

    _sizing = frozenset([urwid.Sizing.BOX])
    no_cache: ClassVar = ["render"]

    modes: tuple[str, ...] = ()
    """The modes of the keymap that apply here; the first to have a key wins."""
    takes_text = False
    """Printable keys are text here, whatever they are bound to."""
    numbers_panes = False
    """While it is open, each pane's border shows its number."""

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.client = client
        self.cursor: tuple[int, int] | None = None
        self._failing = False

    # --- Drawing ---

    def place(self, area: Rect) -> Rect:
        """The part of `area` that it covers."""
        return area

    def lines(self, width: int, height: int) -> Sequence[Line]:
        return ()

    def rows_of(self, width: int, height: int) -> Sequence[Row]:
        return [self.client.styles.row(line) for line in self.lines(width, height)[:height]]

    def render(self, size: tuple[int, ...], focus: bool = False) -> urwid.Canvas:
        width, height = size
        try:
            rows, self._failing = self.rows_of(width, height), False
        except Exception as error:
            rows = []
            self.client.close(self)
            if not self._failing:  # Telling of it draws again, and a bar or sidebar stays.
                self._failing = True
                self.client.deck.events.report(error)
        return RowsCanvas(rows, (width, height), self.cursor if focus else None)

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        """What `action` does right now; None when it does nothing."""
        return getattr(self, "on_" + action.replace("-", "_"), None)

    def press(self, key: Key) -> None:
        if not (self.takes_text and key.text):
            for mode in self.modes:
                action = self.client.keymap.action(mode, key.name)
                if action and (handler := self.handler(action)):
                    handler()
                    return
            if self.client.keymap.action("view", key.name):
                self.client.act("help")
                return
        if key.text:
            self.typed(key.text)

    def typed(self, text: str) -> None:
        """A printable key that is bound to nothing, or a paste."""

    def pasted(self, paste: Paste) -> None:
        if self.takes_text:
            self.typed(paste.data.decode(errors="replace"))
        else:
            self.client.say("nothing here takes text, so nothing was pasted", error=True)

    def mouse(self, event: Mouse) -> None:
        """Its position counts from the view's corner, and may lie outside."""

    def double_click(self, event: Mouse) -> None:
        """Follows `mouse` for the second press."""

    def hints(self) -> list[Hint]:
        """The keys that work right now."""
        hints: dict[str, str] = {}
        for mode in self.modes:
            for binding in self.client.keymap.modes[mode].bindings:
                keys = [key for key in binding.keys if not (self.takes_text and len(key) == 1)]
                if binding.hint and keys and self.handler(binding.action):
                    hints.setdefault(spelled(keys[0]), binding.hint)
        return list(hints.items())

    def help_hint(self) -> Hint | None:
        """The key that shows the rest of its keys."""
        (binding,) = self.client.keymap.modes["view"].bindings
        if self.takes_text or not binding.keys:
            return None
        return spelled(binding.keys[0]), binding.hint

    def closed(self) -> None:
        """It has left the screen for good: stop listening, and cancel what it started."""

    def close(self) -> None:
        self.client.close(self)
