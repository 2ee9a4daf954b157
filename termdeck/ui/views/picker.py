"""Pick one entry from a list by typing a few letters."""

from collections.abc import Sequence
from dataclasses import dataclass

from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.text.fuzzy import fuzzy_score
from termdeck.ui.text.spans import Line, clip, layered, spread
from termdeck.ui.view import Handler
from termdeck.ui.views.dialog import Dialog
from termdeck.ui.views.field import Field

_MOST_SHOWN = 14
_LONGEST_QUERY = 200


@dataclass(frozen=True)
class Entry:
    label: str
    pick: Handler
    detail: str = ""
    """Shown after the label, and matched too."""
    remark: str = ""
    """Shown at the right, such as its key."""


class Picker(Dialog):
    widest = 84

    def __init__(self, client: Client, title: str, entries: Sequence[Entry]) -> None:
        super().__init__(client, title)
        self._entries, self._matches = entries, entries
        self._field = Field(placeholder="type to filter", changed=self._filter)
        self._index = self._top = self._room = 0

    def _filter(self) -> None:
        query = self._field.text[:_LONGEST_QUERY]
        scored = []
        for entry in self._entries:
            score = fuzzy_score(query, entry.label)
            if (
                score is None
                and (score := fuzzy_score(query, f"{entry.label} {entry.detail}")) is not None
            ):
                score += 60
            if score is not None:
                scored.append((score, entry))
        self._matches = [entry for _, entry in sorted(scored, key=lambda pair: pair[0])]
        self._index = 0

    def body(self, width: int, height: int) -> list[Line]:
        room = self._room = max(1, min(_MOST_SHOWN, height - 2))
        self._top = min(max(self._top, self._index - room + 1), self._index)
        lines = [[("accent", "› "), *self._field.lines(width - 2)[0]], [("border", "─" * width)]]
        self.cursor = (self._field.cursor[0] + 2, 0)
        for index, entry in enumerate(self._matches[self._top : self._top + room], self._top):
            left = [("text", f" {entry.label}"), ("muted", f"  {entry.detail}")]
            line = spread(left, clip([("key", f" {entry.remark} ")], width // 3), width)
            lines.append(layered(line, "selected strong") if index == self._index else line)
        return lines if self._matches else [*lines, [("muted", " Nothing matches.")]]

    def handler(self, action: str) -> Handler | None:
        return super().handler(action) or self._field.handler(action)

    def typed(self, text: str) -> None:
        self._field.insert(text)

    def mouse(self, event: Mouse) -> None:
        index = self._top + event.y - 3
        shown = range(len(self._matches))[self._top : self._top + self._room]
        if event.action == "scroll" and event.button in (4, 5):
            step = 1 if event.button == 5 else -1
            self._index = max(0, min(self._index + step, len(self._matches) - 1))
        elif event.action == "press" and event.button == 1 and index in shown:
            self._index = index
            self.on_accept()

    def on_next(self) -> None:
        self._index = (self._index + 1) % max(1, len(self._matches))

    def on_previous(self) -> None:
        self._index = (self._index - 1) % max(1, len(self._matches))

    on_complete = on_next

    def on_accept(self) -> None:
        if self._matches:
            self.close()
            self._matches[self._index].pick()
