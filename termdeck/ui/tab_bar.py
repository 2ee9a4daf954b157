"""The tab bar at the top. A tab can be clicked, and dragged to another place."""

from termdeck.deck.projects import Projects
from termdeck.deck.tab_names import TabNames
from termdeck.deck.tabs import Tab
from termdeck.terminal.events import Mouse
from termdeck.ui.badges import rolled_up
from termdeck.ui.client import Client
from termdeck.ui.session_spans import shapes
from termdeck.ui.sync_marks import tab_sync_mark
from termdeck.ui.tab_labels import ShownTab, tab_labels
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, spread
from termdeck.ui.view import View
from termdeck.ui.widgets.steps import wheel_step


class TabBar(View):
    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._ends: list[tuple[int, Tab]] = []
        """The column at which each label ends, and the tab that a click on it shows."""
        self._projects_at = 0
        self._dragged: Tab | None = None
        self._slots: list[tuple[int, int]] = []
        """The labels' ends and numbers as the drag began. Labels that move would make it flap."""

    def lines(self, width: int, height: int) -> list[Line]:
        right: Line = [("warning", " read-only ")] if self.client.context.read_only else []
        right = [*self._projects(width // 3), *right]
        self._projects_at = width - spans.width(right)
        line: Line = []
        self._ends = []
        for number, label in tab_labels(self._tabs(), self._projects_at):
            line += label
            self._ends.append((spans.width(line), self.client.deck.tabs.numbered(number)))
        return [spread(line, right, width)]

    def _projects(self, room: int) -> Line:
        """The one project that is shown, and those out of sight that have something to say."""
        deck, projects = self.client.deck, self.client.deck.part(Projects)
        if (shown := projects.shown(self.client.viewpoint)) is None:
            return []
        own = clip([("accent strong", f" {shown.name} ")], room)
        sessions = deck.sessions.everywhere.values()
        hidden = [one for one in sessions if one.record.project != shown.id and one.attention]
        named: Line = []
        for project in projects.in_use():
            if badges := rolled_up(one for one in hidden if one.record.project == project.id):
                named += [("muted", f" {project.name} "), *shapes(badges), ("text", " ")]
        if spans.width(named + own) > room and hidden:
            named = [("muted", " … "), *shapes(rolled_up(hidden))]
        return [*named, *own]

    def _tabs(self) -> list[ShownTab]:
        deck, viewpoint = self.client.deck, self.client.viewpoint
        tabs, names = deck.tabs, deck.part(TabNames)
        current, project = tabs.current(viewpoint), tabs.project(viewpoint)
        return [
            ShownTab(
                number,
                names.of(tab, project),
                rolled_up(deck.sessions.everywhere[pane] for pane in panes),
                tab is current,
                tab_sync_mark(self.client, tab),
            )
            for number, tab in enumerate(tabs, 1)
            if (panes := tabs.panes_of(tab, project))
        ]

    def pointed_at(self, event: Mouse) -> Tab | None:
        tab = next((tab for end, tab in self._ends if event.x < end), None)
        return tab if tab and tab in self.client.deck.tabs else None

    def mouse(self, event: Mouse) -> None:
        if event.action == "press" and event.button == 1:
            self._press(event)
        elif event.action == "drag" and event.button == 1:
            self._drag(event.x)
        elif step := wheel_step(event):
            self.client.run("tab focus", which="previous" if step < 0 else "next")

    def _press(self, event: Mouse) -> None:
        client, tabs = self.client, self.client.deck.tabs
        self._dragged = self.pointed_at(event)
        if self._dragged:
            self._slots = [(end, tabs.number(tab)) for end, tab in self._ends if tab in tabs]
            client.run("tab focus", which=str(tabs.number(self._dragged)))
        elif event.x >= self._projects_at:
            client.act("switch-project")

    def _drag(self, x: int) -> None:
        tabs, tab = self.client.deck.tabs, self._dragged
        if tab and tab in tabs:
            target = next((number for end, number in self._slots if x < end), self._slots[-1][1])
            if target != tabs.number(tab):
                self.client.run("tab move", to=str(target), tab=tabs.number(tab))
