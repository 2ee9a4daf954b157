"""The tab bar at the top."""

from termdeck.deck.projects import Projects
from termdeck.terminal.events import Mouse
from termdeck.ui.badges import most_urgent
from termdeck.ui.client import Client
from termdeck.ui.tab_labels import ShownTab, tab_labels
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, spread
from termdeck.ui.view import View
from termdeck.ui.widgets.scrolling import wheel_step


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
