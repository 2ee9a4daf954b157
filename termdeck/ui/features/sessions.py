"""The sessions panel, and starting a session."""

import heapq
from functools import partial
from itertools import islice

from termdeck.core.project import Project
from termdeck.core.session import SessionRecord
from termdeck.deck.session import Session
from termdeck.turns.meter.reader import MeterReader
from termdeck.turns.usage import UsageMeter
from termdeck.ui import session_spans as who
from termdeck.ui.badges import (
    TROUBLES,
    badge,
    ended_badge,
    since,
    tally,
)
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.gauge_spans import WARNING_PERCENT, context_use
from termdeck.ui.keynames import chord, hint_line
from termdeck.ui.panel import Item, Panel, Rank
from termdeck.ui.screen_part import Handler
from termdeck.ui.session_actions import close_session, rename_session, reopen_session
from termdeck.ui.session_groups import by_project
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, spread, wrap

_CLOSED_SHOWN = 3
"""How many closed sessions are listed, unless the sidebar has the keyboard."""
_CLOSED_LISTED = 50
_HOLD_LINES = 3
_INDENT = ("text", "  ")


class SessionsPanel(Panel):
    title = "Sessions"
    mode = "sessions"
    empty = "None yet."

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._made: dict[str, tuple[object, Item]] = {}
        """By session: its item, and all that the item was made from."""

    def remark(self) -> Line:
        """The shapes of the sessions' troubles, which may be scrolled out of sight."""
        shown = (one for _, sessions in by_project(self.client) for one in sessions)
        return who.shapes(one for one in tally(shown) if one in TROUBLES)

    def items(self, width: int) -> list[Item]:
        client, sessions = self.client, self.client.deck.sessions
        if sessions.records or sessions.remote:
            client.tick_ages()
        only, current = client.deck.tabs.project(client.viewpoint), client.session
        closed = heapq.nlargest(
            _CLOSED_LISTED if client.in_sidebar else _CLOSED_SHOWN,
            (
                record
                for record in sessions.records.values()
                if record.is_history and only in ("", record.project)
            ),
            key=lambda record: record.ended_at or 0,
        )
        before, self._made, items = self._made, {}, []
        for project, group in by_project(client):
            items += [self._heading(project, group[0])] if project else []
            for one in group:
                source = self._source(one, one is current, width)
                made_from, item = before.get(one.id, (None, None))
                if item is None or made_from != source:
                    item = self._open(one, one is current, width)
                self._made[one.id] = source, item
                items.append(item)
        # Without a heading, the closed sessions would seem to belong to the last project.
        if items and closed:
            find = partial(_find_session, client)
            actions = {"open": find, "find": find}
            items.append(Item("closed", [[("muted", "closed")]], actions, rank=Rank.HISTORY))
        return items + [self._closed(record, width) for record in closed]

    def _heading(self, project: Project, first: Session) -> Item:
        switch = partial(self.client.run, "project switch", project=project.id)
        name = who.dimmed(first, [("accent", project.name)])
        return Item(f"project {project.id}", [name], {"open": switch}, is_heading=True)

    def _source(self, one: Session, current: bool, width: int) -> object:
        """All that a session's item depends on. The item is made anew only when this changes."""
        shown = (
            one.label,
            badge(one),
            since(one.state_since),
            one.facts,
            one.ports,
            one.profile.name,
        )
        return id(one), shown, current, width, self._hold(one, width), self._crowding(one)

    def _open(self, session: Session, current: bool, width: int) -> Item:
        client, role = self.client, "strong" if current else "text"

        def top(right: Line) -> Line:
            room = width - spans.width(right) - 1
            return spread(who.titled(session, room, role), right, width)

        age: Line = [("muted", since(session.state_since))]
        crowding = self._crowding(session)
        room = width - 2 - (spans.width(crowding) + 3 if crowding else 0)
        below = who.joined(who.particulars(session, max(1, room)), crowding)
        lines = [top(age), *([[_INDENT, *below]] if below else []), *self._hold(session, width)]
        brief = top(who.queued(session) or crowding or who.ports(session)[:1] or age)
        actions = {
            "open": partial(client.show_session, session.id),
            "rename": partial(rename_session, client, session.record),
            "close": partial(close_session, client, session),
            "find": partial(_find_session, client),
        }
        return Item(session.id, lines, actions, current=current, brief=brief, session=session.id)

    def _crowding(self, session: Session) -> Line:
        """Its context use, once that is nearly full."""
        deck = self.client.deck
        meter = deck.part(UsageMeter) if session.machine else deck.part(MeterReader)
        context = meter.of(session.id).context
        return context_use(context, "ctx ") if (context.percent or 0) >= WARNING_PERCENT else []

    def _hold(self, session: Session, width: int) -> list[Line]:
        """Why its queue is held, and the key that lets it go on."""
        facts = session.facts
        if not facts.held:
            return []
        why = wrap([("warning", f"{facts.held} held: {facts.held_for}")], max(1, width - 2))
        lines = list(islice(why, _HOLD_LINES))
        if session is self.client.session and (key := chord(self.client.keymap, "resume-queue")):
            lines.append(hint_line((key, "continue")))
        return [[_INDENT, *line] for line in lines]

    def _closed(self, record: SessionRecord, width: int) -> Item:
        left = [("muted", f"{ended_badge(record).shape} {record.label}")]
        line = spread(left, [("muted", f" {since(record.ended_at or 0)}")], width)
        actions: dict[str, Handler] = {
            "open": partial(reopen_session, self.client, record),
            "rename": partial(rename_session, self.client, record),
            "find": partial(_find_session, self.client),
        }
        return Item(record.id, [line], actions, rank=Rank.HISTORY)


def _new_session(client: Client) -> None:
    from termdeck.ui.views.new_session import open_new_session

    client.spawn_opening(open_new_session(client))


def _find_session(client: Client) -> None:
    from termdeck.ui.views.session_finder import open_session_finder

    open_session_finder(client)


FEATURE = Feature(
    local_actions={"new-session": _new_session, "find-session": _find_session},
    panels=(SessionsPanel,),
)
