"""A box over the middle of the screen, and the simplest ones: a question, and a line of text."""

from collections.abc import Callable, Sequence

from termdeck.deck.tiling import Rect
from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.box import boxed
from termdeck.ui.text.spans import Line, cells, wrap
from termdeck.ui.view import View
from termdeck.ui.widgets.field import Field

_LEAST_MARGIN = 4


class DialogBox(View):
    modes: tuple[str, ...] = ("dialog", "edit")
    takes_text = True
    dims_behind = True
    widest = 68

    def __init__(self, client: Client, title: str) -> None:
        super().__init__(client)
        self.title = title
        self._lines: list[Line] = []

    def body(self, width: int, height: int) -> Sequence[Line]:
        """What is in the box. It may set `cursor`, counted from the body's corner."""
        return ()

    def place(self, area: Rect) -> Rect:
        # A narrower margin would show only stray letters of what lies behind.
        width = self.widest if area.width >= self.widest + 2 * _LEAST_MARGIN else area.width
        self.cursor = None
        try:
            body = self.body(max(1, width - 4), max(1, area.height - 2))
        except Exception as error:
            body = ()
            self.close()
            self.client.fail(error)
        self.cursor = _inset(self.cursor)
        self._lines = boxed([("strong", self.title)], body, width)
        height = min(len(self._lines), area.height)
        # The top stays put as the body grows, so that the text being typed does not move.
        top = min(area.height // 5, area.height - height)
        return Rect(area.x + (area.width - width) // 2, area.y + top, width, height)

    def lines(self, width: int, height: int) -> list[Line]:
        return self._lines

    def on_cancel(self) -> None:
        self.close()


def _inset(cursor: tuple[int, int] | None) -> tuple[int, int] | None:
    return cursor and (cursor[0] + 2, cursor[1] + 1)


class Confirm(DialogBox):
    modes: tuple[str, ...] = ("confirm",)
    takes_text = False
    widest = 56

    def __init__(self, client: Client, title: str, question: str, yes: Handler) -> None:
        super().__init__(client, title)
        self._question, self._yes = question, yes

    def body(self, width: int, height: int) -> list[Line]:
        keys = [
            span for key, word in self.hints() for span in (("key", key), ("text", f" {word}   "))
        ]
        return [*wrap([("text", self._question)], width), [], keys]

    def mouse(self, event: Mouse) -> None:
        if event.action == "press" and event.button == 1 and event.y == len(self._lines) - 2:
            x = event.x - 2
            for key, word in self.hints():
                if 0 <= x < cells(f"{key} {word}"):
                    getattr(self, f"on_{word}")()
                x -= cells(f"{key} {word}   ")

    def help_hint(self) -> None:
        return None

    def on_yes(self) -> None:
        self.close()
        self._yes()

    def on_no(self) -> None:
        self.close()


def confirm_action(client: Client, title: str, question: str, yes: Handler) -> Handler:
    return lambda: client.open(Confirm(client, title, question, yes))


class Ask(DialogBox):
    widest = 56

    def __init__(
        self, client: Client, title: str, accept: Callable[[str], object], text: str = ""
    ) -> None:
        super().__init__(client, title)
        self.field: Field = Field(text)
        self._accept = accept

    def body(self, width: int, height: int) -> list[Line]:
        lines = self.field.lines(width)
        self.cursor = self.field.cursor
        return lines

    def on_accept(self) -> None:
        self.close()
        self._accept(self.field.text)
