"""The sidebar at its narrowest: the count of requests, and a shape for each session."""

from functools import partial

from termdeck.deck.session import Session
from termdeck.inbox.signals import Signals
from termdeck.terminal.events import Mouse
from termdeck.ui import session_spans as who
from termdeck.ui.badges import WAITING, rolled_up
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.session_groups import by_project
from termdeck.ui.text.spans import Line, head
from termdeck.ui.view import View

_Row = tuple[Line, Session | None]


class Rail(View):
    """It has no room to say what a request is, so nothing is answered here."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._sessions: dict[int, Session] = {}
        self._clicks: dict[int, Handler] = {}

    def lines(self, width: int, height: int) -> list[Line]:
        client = self.client
        waiting = len(client.deck.part(Signals).pending_everywhere())
        top: Line = [(f"{WAITING.role} strong", f" {WAITING.shape} {waiting}")] if waiting else []
        rows, room = self._rows(width), height - 1
        if len(rows) > room:
            at = next((y for y, (_, one) in enumerate(rows) if one and one is client.session), 0)
            start = max(0, at + 2 - room)
            hidden = [one for _, one in (*rows[:start], *rows[start + room - 1 :]) if one]
            more = [("muted", f" +{len(hidden)} "), *who.shapes(rolled_up(hidden))]
            rows = [*rows[start : start + room - 1], (more, None)]
        self._sessions = {y: one for y, (_, one) in enumerate(rows, 1) if one}
        self._clicks = {y: partial(client.show_session, s.id) for y, s in self._sessions.items()}
        if waiting:
            self._clicks[0] = partial(client.act, "inbox")
        return [top, *(line for line, _ in rows)]

    def _rows(self, width: int) -> list[_Row]:
        rows: list[_Row] = []
        for project, sessions in by_project(self.client):
            if project:
                name: Line = [("accent", f" {head(project.name, width - 2)}")]
                rows.append((who.dimmed(sessions[0], name), None))
            for one in sessions:
                mark, role = ("▌", "strong") if one is self.client.session else (" ", "text")
                twin = str(one.twin) if one.twin > 1 else ""
                start = head(one.topic, width - 4 - len(twin)) + twin
                words = who.dimmed(one, [(role, f" {start}")])
                rows.append(([("accent", mark), *who.shape(one), *words], one))
        return rows

    def pointed_at(self, event: Mouse) -> Session | None:
        return self._sessions.get(event.y)

    def mouse(self, event: Mouse) -> None:
        if event.action == "press" and event.button == 1:
            self._clicks.get(event.y, partial(self.client.act, "sidebar"))()
