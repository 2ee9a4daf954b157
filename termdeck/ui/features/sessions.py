"""The sessions panel, starting a session, and the count of who is doing what."""

import heapq
from collections import Counter
from functools import partial

from termdeck.core.project import Project
from termdeck.core.session import SessionRecord
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session
from termdeck.ui.badges import FINISHED, Badge, badge, ended_badge, since
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.panel import Item, Panel
from termdeck.ui.session_actions import close_session, rename_session
from termdeck.ui.text.spans import Line, clip, spread
from termdeck.ui.view import Handler

_CLOSED_SHOWN = 3
"""While the sidebar has the keyboard, more are listed."""
_CLOSED_LISTED = 50
_WIDE = 32
_COUNTED = ("waiting", "error", FINISHED.word, "working")


class SessionsPanel(Panel):
    title = "Sessions"
    order = 10
    mode = "sessions"
    empty = "None yet."

    def items(self, width: int) -> list[Item]:
        sessions = self.client.deck.sessions
        if sessions.records:
            self.client.tick(20)
        only = self.client.deck.tabs.project(self.client.viewpoint)
        closed = heapq.nlargest(
            _CLOSED_LISTED if self.client.in_sidebar else _CLOSED_SHOWN,
            (
                record
                for record in sessions.records.values()
                if record.closed and not record.worker and only in ("", record.project)
            ),
            key=lambda record: record.ended_at or 0,
        )
        current = self.client.session
        groups: dict[str, list[Item]] = {}
        for one in sessions:
            if only in ("", one.record.project):
                groups.setdefault(one.record.project, []).append(
                    self._open(one, one is current, width)
                )
        known = self.client.deck.part(Projects).known
        several = len(groups.keys() & known.keys()) > 1
        items = []
        for id, group in groups.items():
            items += [self._heading(known[id]), *group] if several and id in known else group
        return items + [self._closed(record, width) for record in closed]

    def _heading(self, project: Project) -> Item:
        switch = partial(self.client.run, "project switch", project=project.id)
        return Item(f"project {project.id}", [[("accent", project.name)]], {"open": switch})

    def _open(self, session: Session, current: bool, width: int) -> Item:
        client = self.client
        name = ("strong" if current else "text", session.label)
        byline = "" if session.label.startswith(session.byline) else session.byline
        line = _line(badge(session), name, byline, session.state_since, width)
        actions = {
            "open": partial(client.show_session, session.id),
            "rename": partial(rename_session, client, session.record),
            "close": partial(close_session, client, session),
        }
        return Item(session.id, [line], actions, current=current)

    def _closed(self, record: SessionRecord, width: int) -> Item:
        line = _line(ended_badge(record), ("muted", record.name), "", record.ended_at or 0, width)
        actions: dict[str, Handler] = {
            "open": lambda: self.client.spawn(self._reopen(record)),
            "rename": partial(rename_session, self.client, record),
        }
        return Item(record.id, [line], actions)

    async def _reopen(self, record: SessionRecord) -> None:
        self.client.back_to_panes()
        await self.client.call("resume", session=record.id)


def _line(state: Badge, name: tuple[str, str], byline: str, moment: float, width: int) -> Line:
    # The state's word has room on a wide sidebar, or where no agent needs naming.
    words: Line = [("muted", f" {byline}")] if byline else []
    words += [(state.role, f" {state.word}")] if width >= _WIDE or not byline else []
    right = [*clip(words, width // 2), ("muted", f" {since(moment):>3}")]
    return spread([(state.role, f"{state.shape} "), name], right, width)


def _new_session(client: Client) -> None:
    from termdeck.ui.views.new_session import open_new_session

    client.spawn(open_new_session(client))


def _counts(client: Client) -> list[tuple[int, Line]]:
    counts = Counter(badge(session) for session in client.deck.sessions)
    return [
        (_COUNTED.index(state.word), [(state.role, f"{count} {state.word}")])
        for state, count in counts.items()
        if state.word in _COUNTED
    ]


FEATURE = Feature({"new-session": _new_session}, (SessionsPanel,), _counts)
