"""A full-screen list under a heading, with an optional preview of the selected item."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

import urwid

from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line
from termdeck.ui.widgets.framed import FramedView
from termdeck.ui.widgets.scrolling import WHEEL_LINES, ScrollBox, SelectionBox, list_step

_LEAST_LINES_TO_SHARE = 12


class Preview(ScrollBox):
    """The part of a `ListView` that shows the selected item. It scrolls by itself."""

    title: Callable[[int], Line] | None = None
    """Its first line, for a width. Without one, a plain rule parts it from a list above."""

    def prepare(self, width: int, height: int) -> None:
        """Called for each frame, before `title`."""


class TextPreview(Preview):
    def __init__(
        self, client: Client, content: Callable[[int], Iterable[Line]], margin: int = 1
    ) -> None:
        """`content` gives the lines for a width. It is read only as far as the screen reaches."""
        super().__init__(client, lambda: len(self._lines), self._line)
        self._content, self._margin = content, margin
        self._lines: list[Line] = []

    @property
    def has_more(self) -> bool:
        return len(self._lines) > self.top + self.height

    def prepare(self, width: int, height: int) -> None:
        content = self._content(max(2, width - 2 * self._margin))
        self._lines = list(islice(content, self.top + height + 1))
        shown = self.lay_out(height)
        if self.has_more and not self.title:
            self._lines[shown[-1]] = [("muted", "…")]

    def _line(self, index: int, width: int) -> list[Line]:
        return [[("text", " " * self._margin), *self._lines[index]]]


class ListView(FramedView):
    """A subclass gives `item_count` and `item_lines`. The keys of the `list` mode then work."""

    wheel_items = WHEEL_LINES
    side_by_side_from = 110
    """From this width on, the preview is beside the list instead of below it."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self.listbox = SelectionBox(client, self.item_count, self.item_lines)
        self.listbox.on_click, self.listbox.on_wheel = self.clicked, None
        self.preview: Preview | None = None
        self._previewed: object = None

    # --- What is shown ---

    def item_count(self) -> int:
        raise NotImplementedError

    def item_lines(self, index: int, width: int) -> Sequence[Line]:
        """Called only for the items on the screen."""
        raise NotImplementedError

    def selected_key(self) -> object:
        """When this changes, the preview goes back to its top."""
        return None

    def heading(self, width: int) -> list[Line]:
        raise NotImplementedError

    def notice(self, width: int) -> list[Line]:
        """Anything returned is shown instead of the list, such as why it is empty."""
        return []

    # --- Layout ---

    def list_width(self, width: int) -> int:
        """The list's share of the width, beside a preview."""
        return min(width // 2, 84)

    def list_height(self, height: int) -> int:
        """The list's share of the height, above a preview."""
        return height if height < _LEAST_LINES_TO_SHARE else min(self.item_count(), height // 2)

    def compose(self, width: int, height: int) -> urwid.Widget:
        heading = self.heading(width)
        if notice := self.notice(width):
            return self.frame(heading, self.fixed(notice))
        if self.preview is None:
            return self.frame(heading, self.listbox)
        return self.frame(heading, self._split(self.preview, width, height - len(heading)))

    def _split(self, preview: Preview, width: int, height: int) -> urwid.Widget:
        if self._previewed != (key := self.selected_key()):
            self._previewed, preview.top = key, 0
        if width < self.side_by_side_from:
            rows = self.list_height(height)
            below = self._titled(preview, preview.title or _rule, width, height - rows)
            return urwid.Pile([(rows, self.listbox), below]) if rows < height else self.listbox
        columns = self.list_width(width)
        divider = self.fixed([[("border", "│")]] * height, part_of=preview)
        beside = self._titled(preview, preview.title, width - columns - 1, height)
        return urwid.Columns([(columns, self.listbox), (1, divider), beside])

    def _titled(
        self, preview: Preview, title: Callable[[int], Line] | None, width: int, height: int
    ) -> urwid.Widget:
        preview.prepare(width, max(1, height - 1 if title else height))
        if title is None:
            return preview
        return urwid.Frame(preview, self.fixed([title(width)], preview), focus_part="header")

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        if step := list_step(action, self.page_items(), max(1, self.item_count())):
            return partial(self.move, step)
        return super().handler(action)

    def page_items(self) -> int:
        return max(1, self.listbox.height - 1)

    def move(self, step: int) -> None:
        self.listbox.move(step)

    def clicked(self, index: int) -> None:
        self.move(index - self.listbox.selected)

    def wheel(self, step: int) -> None:
        self.move(step * self.wheel_items)

    def on_back(self) -> None:
        self.close()


def _rule(width: int) -> Line:
    return [("border", "─" * width)]
