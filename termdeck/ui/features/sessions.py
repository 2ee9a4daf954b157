"""The sessions panel, and starting a session."""

import heapq
from functools import lru_cache, partial
from itertools import islice

from termdeck.core.project import Project
from termdeck.core.session import SessionRecord
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session
from termdeck.prompts.queue import PromptQueue
from termdeck.ui.badges import (
    Badge,
    badge,
    ended_badge,
    since,
)
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.keynames import chord, hint_line
from termdeck.ui.panel import Item, Panel
from termdeck.ui.screen_part import Handler
from termdeck.ui.session_actions import close_session, rename_session, reopen_session
from termdeck.ui.text.spans import Line, clip, spread, wrap

_CLOSED_SHOWN = 3
"""While the sidebar has the keyboard, more are listed."""
_CLOSED_LISTED = 50
_WIDE = 32
_HOLD_LINES = 3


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
                if record.is_history and only in ("", record.project)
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
        if several and closed:  # Or they would seem to belong to the last project.
            find = partial(_find_session, self.client)
            items.append(Item("closed", [[("muted", "closed")]], {"open": find, "find": find}))
        return items + [self._closed(record, width) for record in closed]

    def _heading(self, project: Project) -> Item:
        switch = partial(self.client.run, "project switch", project=project.id)
        return Item(f"project {project.id}", [[("accent", project.name)]], {"open": switch})

    def _open(self, session: Session, current: bool, width: int) -> Item:
        client = self.client
        name = ("strong" if current else "text", session.label)
        byline = "" if session.label.startswith(session.byline) else session.byline
        line = _line(badge(session), name, byline, since(session.state_since), width)
        actions = {
            "open": partial(client.show_session, session.id),
            "rename": partial(rename_session, client, session.record),
            "close": partial(close_session, client, session),
            "find": partial(_find_session, client),
        }
        return Item(session.id, [line, *self._hold(session, width)], actions, current=current)

    def _hold(self, session: Session, width: int) -> list[Line]:
        """Why its queue is held, and the key that lets it go on."""
        held = self.client.deck.part(PromptQueue).held(session.id)
        if not held:
            return []
        why = wrap([("warning", f"{len(held)} held: {held[0].problem}")], max(1, width - 2))
        lines = list(islice(why, _HOLD_LINES))
        if session is self.client.session and (key := chord(self.client.keymap, "resume-queue")):
            lines.append(hint_line((key, "continue")))
        return [[("text", "  "), *line] for line in lines]

    def _closed(self, record: SessionRecord, width: int) -> Item:
        ago = since(record.ended_at or 0)
        line = _line(ended_badge(record), ("muted", record.name), "", ago, width)
        actions: dict[str, Handler] = {
            "open": partial(reopen_session, self.client, record),
            "rename": partial(rename_session, self.client, record),
            "find": partial(_find_session, self.client),
        }
        return Item(record.id, [line], actions)


@lru_cache(1024)
def _line(state: Badge, name: tuple[str, str], byline: str, ago: str, width: int) -> Line:
    # The state's word has room on a wide sidebar, or where no agent needs naming.
    words: Line = [("muted", f" {byline}")] if byline else []
    words += [(state.role, f" {state.word}")] if width >= _WIDE or not byline else []
    right = [*clip(words, width // 2), ("muted", f" {ago:>3}")]
    return spread([(state.role, f"{state.shape} "), name], right, width)


def _new_session(client: Client) -> None:
    from termdeck.ui.views.new_session import open_new_session

    client.spawn(open_new_session(client))


def _find_session(client: Client) -> None:
    from termdeck.ui.views.session_finder import open_session_finder

    open_session_finder(client)


FEATURE = Feature({"new-session": _new_session, "find-session": _find_session}, (SessionsPanel,))
