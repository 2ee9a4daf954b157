"""Pick one entry from a list by typing a few letters."""

from collections.abc import Sequence
from typing import TypeVar

from termdeck.core.dataclass import dataclass
from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.screen_part import Handler
from termdeck.ui.text import spans
from termdeck.ui.text.fuzzy import fuzzy_score, resembles
from termdeck.ui.text.spans import Line, clip, fit, layered, spread
from termdeck.ui.views.dialog import DialogBox
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.scrolling import SelectionBox
from termdeck.ui.widgets.steps import wheel_step

_MOST_SHOWN = 14
_LIST_TOP = 3
"""Below the border, the query and a rule."""
LONGEST_QUERY = 200
_DETAIL_COST = 60


@dataclass(frozen=True)
class PickerItem:
    label: str
    pick: Handler
    detail: str = ""
    """Shown after the label, and matched too."""
    remark: str = ""
    """Shown at the right, such as its key."""
    words: str = ""
    """Not shown. They find it as its label does, and typed whole they put it first."""


P = TypeVar("P", bound=PickerItem)


def matching(query: str, entries: Sequence[P]) -> Sequence[P]:
    """The best come first. Misspelt words match only if no entry has the words as typed."""
    wanted = query.lower().split()
    if not wanted:
        return entries
    texts = [(one, f"{one.label} {one.words} {one.detail}".lower()) for one in entries]
    found = [(entry, text) for entry, text in texts if all(word in text for word in wanted)]
    if found:
        return [entry for entry, _ in sorted(found, key=lambda pair: _rank(query, *pair))]
    return [
        entry
        for entry, text in texts
        if all(word in text or resembles(word, f"{entry.label} {entry.words}") for word in wanted)
    ]


def _rank(query: str, entry: PickerItem, text: str) -> int:
    wanted = query.lower().split()
    if set(wanted) <= set(entry.words.split()):
        return -2 if all(word in entry.label.lower() for word in wanted) else -1
    named = (fuzzy_score(query, part) for part in (entry.label, entry.words))
    anywhere = (fuzzy_score(query, text) or 0) + _DETAIL_COST
    return min([anywhere, *(score for score in named if score is not None)])


class Picker(DialogBox):
    widest = 84
    placeholder, no_match = "type to filter", "Nothing matches."

    def __init__(self, client: Client, title: str, entries: Sequence[PickerItem]) -> None:
        super().__init__(client, title)
        self._entries, self._matches = entries, entries
        self.field: Field = Field(placeholder=self.placeholder, changed=self._filter)
        self._listbox = SelectionBox(client, lambda: len(self._matches), self._item_lines)

    def _filter(self) -> None:
        self._matches = self.matches_for(self.field.text)
        self._listbox.selected = 0

    def matches_for(self, query: str) -> Sequence[PickerItem]:
        return matching(query[:LONGEST_QUERY], self._entries)

    def body(self, width: int, height: int) -> list[Line]:
        room, count = max(1, min(_MOST_SHOWN, height - 2)), len(self._matches)
        place = [("muted", f" {self._listbox.selected + 1} of {count:,}")] if count > room else []
        rule = [*fit([], width - spans.width(place), ("border", "─")), *place]
        query = [("accent", "› "), *self.field.lines(width - 2)[0]]
        self.cursor = (self.field.cursor[0] + 2, 0)
        why = self.no_match if self.field.text.strip() else "There is nothing to pick."
        return [query, rule, *(self._listbox.lines(width, room) or [[("muted", f" {why}")]])]

    def _item_lines(self, index: int, width: int) -> list[Line]:
        item = self._matches[index]
        left = [("text", f" {item.label}"), ("muted", f"  {item.detail}")]
        line = spread(left, clip([("key", f" {item.remark} ")], width // 3), width)
        return [layered(line, "selected strong") if index == self._listbox.selected else line]

    def hints(self) -> list[Hint]:
        return [("↑↓", "choose"), *super().hints()] if len(self._matches) > 1 else super().hints()

    def mouse(self, event: Mouse) -> None:
        index = self._listbox.index_at(event.y - _LIST_TOP)
        if step := wheel_step(event):
            self._listbox.move(step)
        elif event.action == "press" and event.button == 1 and index is not None:
            self._listbox.selected = index
            self.on_accept()

    def on_page_up(self) -> None:
        self._listbox.move(-self._listbox.height)

    def on_page_down(self) -> None:
        self._listbox.move(self._listbox.height)

    def on_next(self) -> None:
        self._listbox.selected = (self._listbox.selected + 1) % max(1, len(self._matches))

    def on_previous(self) -> None:
        self._listbox.selected = (self._listbox.selected - 1) % max(1, len(self._matches))

    on_complete = on_next

    def on_accept(self) -> None:
        if self._matches:
            self.close()
            self._matches[self._listbox.selected].pick()
