"""The tab bar at the top, and the hint bar at the bottom."""

from collections.abc import Callable

from termdeck.deck.projects import Projects
from termdeck.terminal.events import Mouse
from termdeck.ui.badges import most_urgent
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, hint_line
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, layered, spread, wrap
from termdeck.ui.view import View

_MESSAGE_LINES = 5


class TabBar(View):
    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._ends: list[tuple[int, int]] = []
        """The column at which each shown tab ends, and its number."""

    def lines(self, width: int, height: int) -> list[Line]:
        tabs = self.client.deck.tabs
        current = tabs.current(self.client.viewpoint)
        right: Line = [("warning", " read-only ")] if self.client.context.read_only else []
        numbers = [tabs.number(tab) for tab in tabs.within(self.client.viewpoint)]
        if project := self.client.deck.part(Projects).shown(self.client.viewpoint):
            right = [*clip([("accent", f" {project.name} ")], width // 4), *right]
        room = width - spans.width(right)
        for longest in (24, 12, 6, 0):
            labels = [self._label(number, longest) for number in numbers]
            if sum(map(spans.width, labels)) <= room:
                break
        first, last = 0, numbers.index(tabs.number(current)) + 1 if current else 0
        while first < last - 1 and sum(map(spans.width, labels[first:last])) + 2 > room:
            first += 1
        line: Line = [("muted", "…")] if first else []
        self._ends = []
        for number, label in zip(numbers[first:], labels[first : first + width], strict=False):
            line += label
            self._ends.append((spans.width(line), number))
        return [spread(line, right, width)]

    def _label(self, number: int, longest: int) -> Line:
        deck, viewpoint = self.client.deck, self.client.viewpoint
        tab = deck.tabs.numbered(number)
        sessions = deck.sessions.open
        name = tab.name or sessions[deck.tabs.latest(viewpoint, tab.panes) or ""].label
        current = tab is deck.tabs.current(viewpoint)
        label: Line = [("key" if current else "muted", f" {number}")]
        if longest:
            label += clip([("strong" if current else "text", f" {name}")], longest + 1)
        if badge := most_urgent(sessions[pane] for pane in tab.panes):
            label.append((badge.role, f" {badge.shape}"))
        label.append(("text", " "))
        return [*(layered(label, "selected") if current else label), ("text", " ")]

    def mouse(self, event: Mouse) -> None:
        if event.action == "press":
            if number := next((number for end, number in self._ends if event.x < end), None):
                self.client.run("tab focus", which=str(number))
        elif event.action == "scroll" and event.button in (4, 5):
            self.client.run("tab focus", which="previous" if event.button == 4 else "next")


class HintBar(View):
    def __init__(self, client: Client, hints: Callable[[], list[Hint]]) -> None:
        super().__init__(client)
        self._hints = hints

    def lines(self, width: int, height: int) -> list[Line]:
        client = self.client
        left: Line = [("text", " ")]
        if client.after_prefix:
            left += [("match", " prefix "), ("text", " ")]
        figures = [figure for one in client.features if one.status for figure in one.status(client)]
        shown = [line for _, line in sorted(figures, key=lambda figure: figure[0])]
        # The first figure and the way out always have room; the other hints come next.
        hints = [[*hint_line(hint), ("text", "  ")] for hint in self._hints()]
        # Each hint counts the gap after it, which the last needs only before a figure.
        room = width - spans.width(left) - 1 + (-spans.width(shown[0]) if shown else 2)
        while len(hints) > 1 and sum(map(spans.width, hints)) > room:
            del hints[-1 if client.after_prefix else -2]
        left += [span for hint in hints for span in hint][:-1]
        right: Line = []
        for figure in shown:
            longer = [*right, ("muted", " · "), *figure] if right else figure
            if spans.width(left) + 2 + spans.width(longer) < width:
                right = longer
        return [spread(left, [*right, ("text", " ")], width)]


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
        return [layered(spans.fit(line, width), "selected") for line in self.wrapped(width)]
