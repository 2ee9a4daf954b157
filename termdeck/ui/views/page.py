"""A full-screen page of text that scrolls."""

from collections.abc import Callable, Sequence

from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.text.spans import Line, fit, layered, spread
from termdeck.ui.view import View

WHEEL_LINES = 3


def title_bar(title: Line, remark: Line, width: int) -> Line:
    return layered(spread([("text", " "), *title], [*remark, ("text", " ")], width), "selected")


class Page(View):
    modes: tuple[str, ...] = ("list",)

    def __init__(
        self,
        client: Client,
        title: str,
        content: Callable[[int], Sequence[Line]],
        live: bool = False,
    ) -> None:
        """`content` gives the lines for a width, and is asked for every frame only if `live`."""
        super().__init__(client)
        self._title, self._content, self._live = title, content, live
        self._width, self._height = 0, 1
        self._lines: Sequence[Line] = ()
        self._top = 0

    def refresh(self) -> None:
        self._width = 0

    def lines(self, width: int, height: int) -> list[Line]:
        if self._live or width != self._width:
            self._width, self._lines = width, self._content(max(2, width - 2))
        self._height = max(1, height - 1)
        self._top = max(0, min(self._top, len(self._lines) - self._height))
        shown = self._lines[self._top : self._top + self._height]
        more = len(self._lines) > self._height
        remark = f"{self._top + 1}–{self._top + len(shown)} of {len(self._lines)}" if more else ""
        bar = title_bar([("heading", self._title)], [("muted", remark)], width)
        return [bar, *([("text", " "), *fit(line, width - 1)] for line in shown)]

    def hints(self) -> list[Hint]:
        return [("↑↓", "scroll")] * (len(self._lines) > self._height) + super().hints()

    def scroll(self, lines: int) -> None:
        self._top = max(0, self._top + lines)

    def mouse(self, event: Mouse) -> None:
        if event.action == "scroll" and event.button in (4, 5):
            self.scroll(WHEEL_LINES if event.button == 5 else -WHEEL_LINES)

    def on_up(self) -> None:
        self.scroll(-1)

    def on_down(self) -> None:
        self.scroll(1)

    def on_page_up(self) -> None:
        self.scroll(1 - self._height)

    def on_page_down(self) -> None:
        self.scroll(self._height - 1)

    def on_top(self) -> None:
        self._top = 0

    def on_bottom(self) -> None:
        self._top = len(self._lines)

    def on_back(self) -> None:
        self.close()
