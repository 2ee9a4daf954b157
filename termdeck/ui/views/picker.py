"""Pick one entry from a list by typing a few letters."""

from collections.abc import Sequence
from dataclasses import dataclass

from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.screen_part import Handler
from termdeck.ui.text import spans
from termdeck.ui.text.fuzzy import fuzzy_score
from termdeck.ui.text.spans import Line, clip, fit, layered, spread
from termdeck.ui.views.dialog import DialogBox
from termdeck.ui.views.field import Field

_MOST_SHOWN = 14
_LONGEST_QUERY = 200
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


def matching(query: str, entries: Sequence[PickerItem]) -> Sequence[PickerItem]:
    """Best first. Scattered letters count only while no entry has the words themselves."""
    wanted = query.lower().split()
    if not wanted:
        return entries
    texts = [f"{entry.label} {entry.words} {entry.detail}".lower() for entry in entries]
    whole = [all(word in text for word in wanted) for text in texts]
    strict, scored = any(whole), []
    for entry, text, has_words in zip(entries, texts, whole, strict=True):
        if (has_words or not strict) and (anywhere := fuzzy_score(query, text)) is not None:
            near = (fuzzy_score(query, part) for part in (entry.label, entry.words))
            score = min([anywhere + _DETAIL_COST, *(one for one in near if one is not None)])
            if set(wanted) <= set(entry.words.split()):
                score = -2 if all(word in entry.label.lower() for word in wanted) else -1
            scored.append((score, entry))
    return [entry for _, entry in sorted(scored, key=lambda pair: pair[0])]


class Picker(DialogBox):
    widest = 84

    def __init__(self, client: Client, title: str, entries: Sequence[PickerItem]) -> None:
        super().__init__(client, title)
        self._entries, self._matches = entries, entries
        self._field = Field(placeholder="type to filter", changed=self._filter)
        self._index = self._top = self._room = 0

    def _filter(self) -> None:
        self._matches = matching(self._field.text[:_LONGEST_QUERY], self._entries)
        self._index = 0

    def body(self, width: int, height: int) -> list[Line]:
        room = self._room = max(1, min(_MOST_SHOWN, height - 2))
        self._top = min(max(self._top, self._index - room + 1), self._index)
        count = len(self._matches)
        place = [("muted", f" {self._index + 1} of {count:,}")] * (count > room)
        rule = [*fit([], width - spans.width(place), ("border", "─")), *place]
        lines = [[("accent", "› "), *self._field.lines(width - 2)[0]], rule]
        self.cursor = (self._field.cursor[0] + 2, 0)
        for index, entry in enumerate(self._matches[self._top : self._top + room], self._top):
            left = [("text", f" {entry.label}"), ("muted", f"  {entry.detail}")]
            line = spread(left, clip([("key", f" {entry.remark} ")], width // 3), width)
            lines.append(layered(line, "selected strong") if index == self._index else line)
        why = "Nothing matches." if self._field.text.strip() else "There is nothing to pick."
        return lines if self._matches else [*lines, [("muted", f" {why}")]]

    def hints(self) -> list[Hint]:
        return [("↑↓", "choose")] * (len(self._matches) > 1) + super().hints()

    def handler(self, action: str) -> Handler | None:
        return super().handler(action) or self._field.handler(action)

    def typed(self, text: str) -> None:
        self._field.insert(text)

    def mouse(self, event: Mouse) -> None:
        index = self._top + event.y - 3
        shown = range(len(self._matches))[self._top : self._top + self._room]
        if event.action == "scroll" and event.button in (4, 5):
            self._move(1 if event.button == 5 else -1)
        elif event.action == "press" and event.button == 1 and index in shown:
            self._index = index
            self.on_accept()

    def _move(self, step: int) -> None:
        self._index = max(0, min(self._index + step, len(self._matches) - 1))

    def on_page_up(self) -> None:
        self._move(-self._room)

    def on_page_down(self) -> None:
        self._move(self._room)

    def on_next(self) -> None:
        self._index = (self._index + 1) % max(1, len(self._matches))

    def on_previous(self) -> None:
        self._index = (self._index - 1) % max(1, len(self._matches))

    on_complete = on_next

    def on_accept(self) -> None:
        if self._matches:
            self.close()
            self._matches[self._index].pick()
