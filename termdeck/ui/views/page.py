"""A full-screen page of text that scrolls."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.screen_part import Handler
from termdeck.ui.terminal_text import pattern_for
from termdeck.ui.text.blocks import marked, verbatim
from termdeck.ui.text.spans import Line, fit, layered, plain, spread
from termdeck.ui.toolkit import urwid
from termdeck.ui.views.dialog import Ask
from termdeck.ui.widgets.framed import FramedView
from termdeck.ui.widgets.scrolling import ScrollBox
from termdeck.ui.widgets.steps import WHEEL_LINES, list_step

_UNWRAPPED = 500
"""A width at which a copy has few line breaks that were not in the text."""


def title_bar(title: Line, remark: Line, width: int) -> Line:
    gap = ("text", " " if plain(remark)[:1].strip() else "")
    return layered(spread([("text", " "), *title], [gap, *remark, ("text", " ")], width), "title")


class Page(FramedView):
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
        self._width = 0
        self._lines: Sequence[Line] = ()
        self.text = ScrollBox(client, lambda: len(self._lines), self._line)
        self._pattern: re.Pattern[str] | None = None
        self._hit = -1
        """The line of the match that was gone to last."""

    def refresh(self) -> None:
        self._width = 0

    # --- Drawing ---

    def title_line(self, width: int, place: str) -> Line:
        """`place` says which lines are on the screen, if not all are."""
        return title_bar([("heading", self._title)], [("muted", place)], width)

    def subheading(self, width: int) -> list[Line]:
        return []

    def footer(self, width: int) -> list[Line]:
        """It follows a short text, and stays on the screen below a long one."""
        return []

    def compose(self, width: int, height: int) -> urwid.Widget:
        if self._live or width != self._width:
            self._width, self._lines = width, self._content(max(2, width - 2))
        subheading, footer, count = self.subheading(width), self.footer(width), len(self._lines)
        shown = self.text.lay_out(height - 1 - len(subheading) - len(footer))
        place = f"{shown.start + 1}–{shown.stop} of {count}" if len(shown) < count else ""
        body = urwid.Pile([(len(shown), self.text), self.fixed(footer)]) if footer else self.text
        return self.frame([self.title_line(width, place), *subheading], body)

    def _line(self, index: int, width: int) -> list[Line]:
        line = marked(self._lines[index], self._pattern) if self._pattern else self._lines[index]
        return [[("text", " "), *fit(line, width - 1)]]

    # --- Input ---

    def hints(self) -> list[Hint]:
        scrolls = len(self._lines) > self.text.height
        return [("↑↓", "scroll"), *super().hints()] if scrolls else super().hints()

    def wheel(self, step: int) -> None:
        self.text.scroll(step * WHEEL_LINES)

    def handler(self, action: str) -> Handler | None:
        if action in ("next-match", "previous-match"):
            return self._pattern and partial(self._find, 1 if action == "next-match" else -1)
        if step := list_step(action, max(1, self.text.height - 1), 0):
            return partial(self.text.scroll, step)
        return super().handler(action)

    def on_top(self) -> None:
        self.text.top = 0

    def on_bottom(self) -> None:
        self.text.top = len(self._lines)

    def on_search(self) -> None:
        self.client.open(Ask(self.client, "Search this page", self._search))

    def _search(self, query: str) -> None:
        self._pattern, self._hit = pattern_for(query) if query else None, self.text.top - 1
        self._find(1)

    def _find(self, step: int) -> None:
        """Go to the next line with a match on that side, round the end if need be."""
        if (pattern := self._pattern) is None:
            return
        count = len(self._lines)
        for at in ((self._hit + step * n) % count for n in range(1, count + 1)):
            if pattern.search(plain(self._lines[at])):
                self._hit, self.text.top = at, max(0, at - self.text.height // 3)
                return
        self.client.say("not found on this page", error=True)

    def on_copy(self) -> None:
        lines = self._content(_UNWRAPPED)
        self.client.copy("\n".join(plain(line).rstrip() for line in lines).strip("\n"))

    def on_back(self) -> None:
        self.close()


def text_page(client: Client, title: str, text: str) -> Page:
    return Page(client, title, lambda width: [*verbatim(text, "text", width)])
