"""The tab bar at the top, and the hint bar at the bottom."""

import time
from collections.abc import Callable, Sequence

from termdeck.config.keymap import Keymap
from termdeck.deck.projects import Projects
from termdeck.terminal.events import Mouse
from termdeck.ui.badges import most_urgent
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.keynames import Hint, hint_line, spelled
from termdeck.ui.tab_labels import ShownTab, tab_labels
from termdeck.ui.text import spans
from termdeck.ui.text.box import boxed
from termdeck.ui.text.spans import Line, clip, fit, layered, spread, wrap
from termdeck.ui.topics import in_order
from termdeck.ui.view import View
from termdeck.ui.widgets.scrolling import wheel_step

_MESSAGE_LINES = 5
_HESITATION_SECONDS = 0.8
_KEY_CELL = 15


class TabBar(View):
    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._ends: list[tuple[int, int]] = []
        """The column at which each label ends, and the number of the tab that a click shows."""

    def lines(self, width: int, height: int) -> list[Line]:
        client = self.client
        right: Line = [("warning", " read-only ")] if client.context.read_only else []
        if project := client.deck.part(Projects).shown(client.viewpoint):
            right = [*clip([("accent", f" {project.name} ")], width // 4), *right]
        line: Line = []
        self._ends = []
        for number, label in tab_labels(self._tabs(), width - spans.width(right)):
            line += label
            self._ends.append((spans.width(line), number))
        return [spread(line, right, width)]

    def _tabs(self) -> list[ShownTab]:
        deck, viewpoint = self.client.deck, self.client.viewpoint
        current, within = deck.tabs.current(viewpoint), set(deck.tabs.within(viewpoint))
        rank = {pane: place for place, pane in enumerate(viewpoint.recent)}
        shown = []
        for number, tab in enumerate(deck.tabs, 1):
            if tab in within:
                sessions = [deck.sessions.open[pane] for pane in tab.panes]
                latest = min(sessions, key=lambda one: rank.get(one.id, len(rank)))
                name = tab.name or latest.label
                shown.append(ShownTab(number, name, most_urgent(sessions), tab is current))
        return shown

    def mouse(self, event: Mouse) -> None:
        if event.action == "press":
            if number := next((number for end, number in self._ends if event.x < end), None):
                self.client.run("tab focus", which=str(number))
        elif step := wheel_step(event):
            self.client.run("tab focus", which="previous" if step < 0 else "next")


class HintBar(View):
    def __init__(
        self, client: Client, features: Sequence[Feature], hints: Callable[[], list[Hint]]
    ) -> None:
        super().__init__(client)
        self._features, self._hints = features, hints

    def lines(self, width: int, height: int) -> list[Line]:
        client = self.client
        left: Line = [("text", " ")]
        if client.after_prefix:
            left += [("match", " prefix "), ("text", " ")]
        figures = [figure for one in self._features if one.status for figure in one.status(client)]
        shown = [line for _, line in sorted(figures, key=lambda figure: figure[0])]
        shown[:0] = [
            clip([("accent", f"◌ {what}…")], width // 3) for what in client.waiting_for[:1]
        ]
        # The first figure and the way out always have room; then the way to the other keys.
        wanted = self._hints()
        (to_keys,) = client.keymap.modes["view"].bindings
        kept = 2 if wanted[-2:-1] and wanted[-2][1] == to_keys.hint else 1
        hints = [[*hint_line(hint), ("text", "  ")] for hint in wanted]
        # Each hint counts the gap after it, which the last needs only before a figure.
        room = width - spans.width(left) - 1 + (-spans.width(shown[0]) if shown else 2)
        while len(hints) > 1 and sum(map(spans.width, hints)) > room:
            del hints[-1 if client.after_prefix else max(0, len(hints) - kept - 1)]
        left += [span for hint in hints for span in hint][:-1]
        right: Line = []
        for figure in shown:
            longer = [*right, ("muted", " · "), *figure] if right else figure
            if spans.width(left) + 2 + spans.width(longer) >= width:
                break
            right = longer
        return [spread(left, [*right, ("text", " ")], width)]


def prefix_hints(keymap: Keymap) -> list[Hint]:
    bindings = sorted(in_order(keymap), key=lambda one: one.action != "help")
    return [(spelled(one.keys[0]), one.hint) for one in bindings if one.hint and one.keys]


class PrefixKeys(View):
    """For whoever stops to think after the prefix: more keys than the hint bar has room for."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._due: float | None = None

    def wrapped(self, width: int) -> list[Line]:
        if not self.client.after_prefix:
            self._due = None
            return []
        self._due = self._due or time.monotonic() + _HESITATION_SECONDS
        if (left := self._due - time.monotonic()) > 0:
            self.client.tick(left)
            return []
        cells = [
            fit([("key", f"{key:>2}"), ("text", f" {word}")], _KEY_CELL)
            for key, word in prefix_hints(self.client.keymap)
        ]
        across = max(1, (width - 4) // _KEY_CELL)
        rows = [cells[start : start + across] for start in range(0, len(cells), across)]
        body = [[span for cell in row for span in cell] for row in rows]
        return boxed([("strong", "After the prefix")], body, width)

    def lines(self, width: int, height: int) -> list[Line]:
        return self.wrapped(width)


class MessageBar(View):
    """Stands over the bottom of the screen, above the hints, for a moment."""

    def wrapped(self, width: int) -> list[Line]:
        message = self.client.message
        if message is None:
            return []
        role, shape = ("error", "✗") if message.error else ("ok", "✓")
        lines = list(wrap([(role if message.error else "text", message.text)], width - 4))
        marks = [f" {shape} "] + ["   "] * (_MESSAGE_LINES - 1)
        return [[(role, mark), *line] for mark, line in zip(marks, lines, strict=False)]

    def lines(self, width: int, height: int) -> list[Line]:
        return [layered(fit(line, width), "selected") for line in self.wrapped(width)]
