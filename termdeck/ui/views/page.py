"""A full-screen page of text that scrolls."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.history import pattern_for
from termdeck.ui.keynames import Hint
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.blocks import marked
from termdeck.ui.text.spans import Line, fit, layered, plain, spread
from termdeck.ui.view import View
from termdeck.ui.views.dialog import Ask

WHEEL_LINES = 3
_UNWRAPPED = 500
"""A width at which a copy has few line breaks that were not in the text."""


def title_bar(title: Line, remark: Line, width: int) -> Line:
    return layered(spread([("text", " "), *title], [*remark, ("text", " ")], width), "title")


class Page(View):
    modes: tuple[str, ...] = ("page", "list")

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
        self._pattern: re.Pattern[str] | None = None
        self._hit = -1
        """The line of the match that was gone to last."""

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
        if pattern := self._pattern:
            shown = [marked(line, pattern) for line in shown]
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

    def handler(self, action: str) -> Handler | None:
        if action in ("next-match", "previous-match"):
            return self._pattern and partial(self._find, 1 if action == "next-match" else -1)
        return super().handler(action)

    def on_search(self) -> None:
        self.client.open(Ask(self.client, "Search this page", self._search))

    def _search(self, query: str) -> None:
        self._pattern, self._hit = pattern_for(query) if query else None, self._top - 1
        self._find(1)

    def _find(self, step: int) -> None:
        """Go to the next line with a match on that side, round the end if need be."""
        if (pattern := self._pattern) is None:
            return
        count = len(self._lines)
        for at in ((self._hit + step * n) % count for n in range(1, count + 1)):
            if pattern.search(plain(self._lines[at])):
                self._hit, self._top = at, max(0, at - self._height // 3)
                return
        self.client.say("not found on this page", error=True)

    def on_copy(self) -> None:
        lines = self._content(_UNWRAPPED)
        self.client.copy("\n".join(plain(line).rstrip() for line in lines).strip("\n"))

    def on_back(self) -> None:
        self.close()
