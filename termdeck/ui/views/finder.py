"""Pick one entry by typing a few letters, on the whole screen, with its preview beside the list."""

from collections.abc import Callable, Sequence
from functools import partial

from termdeck.core.dataclass import dataclass
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.text.spans import Line, clip, layered, spread
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.picker import LONGEST_QUERY, PickerItem, matching
from termdeck.ui.views.rows import message_lines
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.list_view import ListView
from termdeck.ui.widgets.preview import ItemPreview, Previewed


@dataclass(frozen=True)
class FinderItem(PickerItem):
    previewed: Callable[[], Previewed] | None = None
    row: Callable[[int], tuple[Line, Line]] | None = None
    """For a width, the two ends of its row, in place of its label, detail and remark."""


class FinderView(ListView):
    modes = ("dialog", "preview", "edit")
    takes_text = True
    wheel_items = 1

    def __init__(self, client: Client, title: str, entries: Sequence[FinderItem]) -> None:
        super().__init__(client)
        self.title = title
        self._entries, self.matches = entries, entries
        self.field: Field = Field(placeholder="type to filter", changed=self.filter)
        self.preview = ItemPreview(self, self._previewed)

    def filter(self) -> None:
        self.matches = matching(self.field.text[:LONGEST_QUERY], self._entries)
        self.listbox.selected = 0

    def _previewed(self) -> Previewed | None:
        previewed = self.matches[self.listbox.selected].previewed if self.matches else None
        return previewed() if previewed else None

    # --- Drawing ---

    def heading(self, width: int) -> list[Line]:
        count = len(self.matches)
        place = [("muted", f" {self.listbox.selected + 1} of {count:,}")] if count else []
        query = [("accent", " › "), *self.field.lines(width - 4)[0]]
        self.cursor = (self.field.cursor[0] + 3, 1)
        bar = title_bar([("heading", self.title)], place, width)
        return [bar, query, [("border", "─" * width)]]

    def notice(self, width: int) -> list[Line]:
        return [] if self.matches else message_lines(self.nothing(), "muted", width)

    def nothing(self) -> str:
        return "Nothing matches." if self.field.text.strip() else "There is nothing to pick."

    def item_count(self) -> int:
        return len(self.matches)

    def item_lines(self, index: int, width: int) -> list[Line]:
        item, chosen = self.matches[index], index == self.listbox.selected
        left, right = item.row(width) if item.row else _plain_row(item)
        right = [("text", " "), *clip(right, width // 2), ("text", " ")]
        line = spread([("accent", "▌" if chosen else " "), *left], right, width)
        return [layered(line, "selected") if chosen else line]

    def hints(self) -> list[Hint]:
        return [("↑↓", "choose"), *super().hints()] if len(self.matches) > 1 else super().hints()

    # --- Input ---

    def _step(self, step: int) -> None:
        self.listbox.selected = (self.listbox.selected + step) % max(1, len(self.matches))

    def on_next(self) -> None:
        self._step(1)

    def on_previous(self) -> None:
        self._step(-1)

    on_complete = on_next

    def clicked(self, index: int) -> None:
        """The first click shows it, and the second picks it."""
        act = self.on_accept if index == self.listbox.selected else partial(super().clicked, index)
        act()

    def on_accept(self) -> None:
        if self.matches:
            self.close()
            self.matches[self.listbox.selected].pick()

    def on_cancel(self) -> None:
        self.close()


def _plain_row(item: PickerItem) -> tuple[Line, Line]:
    return [("text", item.label), ("muted", f"  {item.detail}")], [("muted", item.remark)]
