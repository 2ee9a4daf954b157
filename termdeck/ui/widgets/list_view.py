"""A full-screen list under a heading, with an optional preview of the selected item."""

from collections.abc import Callable, Sequence
from functools import partial

from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, fit, layered, spread
from termdeck.ui.toolkit import urwid
from termdeck.ui.widgets.framed import FramedView
from termdeck.ui.widgets.preview import ItemPreview, Preview
from termdeck.ui.widgets.scrolling import SelectionBox
from termdeck.ui.widgets.steps import WHEEL_LINES, list_step

Title = Callable[[int], Line]

SIDE_BY_SIDE_FROM = 120
_LEAST_LINES_TO_SHARE = 12
_LEAST_LINES_TO_HALVE = 30
_LEAST_PREVIEW_LINES = 6


class ListView(FramedView):
    """A subclass gives `item_count` and `item_lines`. The keys of the `list` mode then work."""

    wheel_items = WHEEL_LINES
    side_by_side_from = SIDE_BY_SIDE_FROM
    """From this width on, the preview is beside the list instead of below it."""
    has_wide_heading = False
    """Its heading runs over both columns, and so an `ItemPreview` shows no title there."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self.listbox = SelectionBox(client, self.item_count, self.item_lines)
        self.listbox.on_click, self.listbox.on_wheel = self.clicked, None
        self.preview: Preview | None = None
        self._last_key: object = None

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
        return min(max(56, width * 2 // 5), 84)

    def list_height(self, height: int) -> int:
        """The list's share of the height, above a preview. On a low screen the list comes first."""
        count = self.item_count() * self.listbox.item_height
        if height >= _LEAST_LINES_TO_HALVE:
            return min(count, height // 2)
        has_room = height >= max(_LEAST_LINES_TO_SHARE, count + _LEAST_PREVIEW_LINES)
        return count if has_room else height

    def compose(self, width: int, height: int) -> urwid.Widget:
        preview = self.preview
        if preview is not None and self._last_key != (key := self.selected_key()):
            self._last_key, preview.top = key, 0
        is_beside = width >= self.side_by_side_from
        if is_beside and isinstance(preview, ItemPreview) and not self.has_wide_heading:
            columns = self.list_width(width)
            heading, notice = self.heading(columns), self.notice(columns)
            left = self.frame(heading, self.fixed(notice) if notice else self.listbox)
            return self._beside(left, preview, partial(self._title_bar, preview), width, height)
        heading = self.heading(width)
        if notice := self.notice(width):
            return self.frame(heading, self.fixed(notice))
        if preview is None:
            return self.frame(heading, self.listbox)
        height -= len(heading)
        if is_beside:
            return self.frame(
                heading, self._beside(self.listbox, preview, preview.title, width, height)
            )
        return self.frame(heading, self._above(preview, width, height))

    def _beside(
        self, left: urwid.Widget, preview: Preview, title: Title | None, width: int, height: int
    ) -> urwid.Widget:
        columns = self.list_width(width)
        top = "border" if left is self.listbox else "border title"
        divider = self.fixed([[(top, "│")], *[[("border", "│")]] * (height - 1)], part_of=preview)
        beside = self._titled(preview, title, width - columns - 1, height)
        return urwid.Columns([(columns, left), (1, divider), beside])

    def _above(self, preview: Preview, width: int, height: int) -> urwid.Widget:
        if (rows := self.list_height(height)) >= height:
            return self.listbox
        title = preview.title or partial(self._rule, preview)
        return urwid.Pile(
            [(rows, self.listbox), self._titled(preview, title, width, height - rows)]
        )

    def _titled(
        self, preview: Preview, title: Title | None, width: int, height: int
    ) -> urwid.Widget:
        preview.prepare(width, max(1, height - 1 if title else height))
        if title is None:
            return preview
        return urwid.Frame(preview, self.fixed([title(width)], preview), focus_part="header")

    def more_below(self) -> Line:
        """What a preview's title says while there is more of it than fits."""
        return [("muted", f" more: {key_of(self.client.keymap, 'preview', 'preview-down')} ")]

    def _title_bar(self, preview: ItemPreview, width: int) -> Line:
        more = self.more_below() if preview.has_more else []
        title = preview.item_title(width - spans.width(more) - 2)
        return layered(spread([("text", " "), *title], more, width), "title")

    def _rule(self, preview: Preview, width: int) -> Line:
        if not isinstance(preview, ItemPreview):
            return [("border", "─" * width)]
        more = self.more_below() if preview.has_more else []
        room = width - spans.width(more)
        title = preview.item_title(room - 3)
        left = [("border", "─"), ("text", " "), *title, ("text", " ")] if title else []
        return [*fit(left, room, ("border", "─")), *more]

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        if step := list_step(action, self.page_items(), max(1, self.item_count())):
            return partial(self.move, step)
        if action in ("preview-up", "preview-down") and (preview := self.preview) is not None:
            lines = max(1, preview.height // 2)
            return partial(preview.scroll, lines if action == "preview-down" else -lines)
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
