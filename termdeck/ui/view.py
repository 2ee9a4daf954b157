"""What every part of the screen is: an urwid widget that draws lines, and acts on named keys."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import ClassVar, TypeVar

from termdeck.terminal.events import Key, Paste
from termdeck.terminal.rows import Row
from termdeck.ui.canvas import RowsCanvas
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, spelled
from termdeck.ui.screen_part import Handler, ScreenPart
from termdeck.ui.text.spans import Line
from termdeck.ui.toolkit import urwid
from termdeck.ui.widgets.field import Field

E = TypeVar("E")


class View(ScreenPart):
    no_cache: ClassVar = ["render"]

    field: Field | None = None
    """It gets the text that is typed, and the actions that the view has no handler for."""

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.client = client
        self.cursor: tuple[int, int] | None = None
        self.cleanup = ExitStack()
        """Unwound when the view closes."""
        self._failing = False

    # --- Drawing ---

    def lines(self, width: int, height: int) -> Sequence[Line]:
        return ()

    def rows_of(self, width: int, height: int) -> Sequence[Row]:
        return [self.client.styles.row(line) for line in self.lines(width, height)[:height]]

    def canvas(self, width: int, height: int) -> urwid.Canvas:
        return RowsCanvas(self.rows_of(width, height), (width, height))

    def render(self, size: tuple[int, ...], focus: bool = False) -> urwid.Canvas:
        width, height = size
        try:
            canvas, self._failing = self.canvas(width, height), False
        except Exception as error:
            canvas = RowsCanvas((), (width, height))
            self.client.close(self)
            # Reporting causes another frame, and a bar or the sidebar cannot be closed.
            if not self._failing:
                self._failing = True
                self.client.deck.events.report(error)
        if focus and self.cursor and 0 <= self.cursor[0] < width and 0 <= self.cursor[1] < height:
            canvas.cursor = self.cursor
        return canvas

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        return super().handler(action) or (self.field.handler(action) if self.field else None)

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
        if self.field:
            self.field.insert(text)

    def pasted(self, paste: Paste) -> None:
        if self.takes_text:
            self.typed(paste.data.decode(errors="replace"))
        else:
            self.client.say("nothing here takes text, so nothing was pasted", error=True)

    def hints(self) -> list[Hint]:
        hints: dict[str, str] = {}
        for mode in self.modes:
            for binding in self.client.keymap.modes[mode].bindings:
                keys = [key for key in binding.keys if not (self.takes_text and len(key) == 1)]
                if binding.hint and keys and self.handler(binding.action):
                    hints.setdefault(spelled(keys[0]), binding.hint)
        return list(hints.items())

    def help_hint(self) -> Hint | None:
        (binding,) = self.client.keymap.modes["view"].bindings
        if self.takes_text or not binding.keys:
            return None
        return spelled(binding.keys[0]), binding.hint

    def listen(self, kind: type[E], listener: Callable[[E], object]) -> None:
        """Listen to the deck's events until the view closes."""
        self.cleanup.callback(self.client.deck.events.listen(kind, listener))

    def closed(self) -> None:
        self.cleanup.close()

    def close(self) -> None:
        self.client.close(self)
