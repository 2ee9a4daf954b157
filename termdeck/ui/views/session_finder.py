"""Find a session, open or closed, by typing a few letters."""

import os
from collections.abc import Iterator
from functools import partial

from termdeck.core.session import SessionRecord
from termdeck.core.text import one_line
from termdeck.deck.session import Session
from termdeck.turns.transcripts.library import Library
from termdeck.ui import session_spans as who
from termdeck.ui.badges import badge, since
from termdeck.ui.client import Client
from termdeck.ui.request_lines import exchange_lines
from termdeck.ui.session_actions import reopen_session
from termdeck.ui.text import spans
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line, clip, fit, wrap
from termdeck.ui.views.finder import FinderItem, FinderView
from termdeck.ui.widgets.preview import Previewed

_MOST_CLOSED = 500
_QUOTED_LINES = 2


def open_session_finder(client: Client) -> None:
    closed = [r for r in client.deck.sessions.records.values() if r.is_history]
    closed.sort(key=lambda record: record.ended_at or 0, reverse=True)
    entries = [
        FinderItem(
            one.label,
            partial(reopen_session, client, one),
            f"{one.name} · {_where(client, one)} closed",
            previewed=partial(_closed_previewed, client, one),
            row=partial(_closed_row, one),
        )
        for one in closed[:_MOST_CLOSED]
    ]
    client.open(FinderView(client, "Sessions", [*session_entries(client, ""), *entries]))


def session_entries(client: Client, verb: str = "Go to ") -> list[FinderItem]:
    return [
        FinderItem(
            verb + one.label,
            partial(client.show_session, one.id),
            ("" if one.name in (one.topic, one.record.agent) else f"{one.name} · ")
            + _where(client, one.record),
            badge(one).word,
            words="" if verb else f"{one.facts.project} {one.facts.branch} {badge(one).word}",
            previewed=partial(session_previewed, one),
            row=partial(session_row, one),
        )
        for one in client.deck.sessions.everywhere.values()
    ]


def session_row(session: Session, width: int) -> tuple[Line, Line]:
    columns = width // 3
    return who.titled(session, width - columns - 3), fit(who.place(session, columns), columns)


def session_previewed(session: Session) -> Previewed:
    def lines(width: int) -> Iterator[Line]:
        facts = (who.changes(session), who.queued(session), who.ports(session))
        yield clip(who.joined(who.state(session), *facts, [("muted", session.name)]), width)
        yield from wrap([("warning", session.offline)], width) if session.offline else ()
        yield from exchange_lines(session, width, _QUOTED_LINES)

    return Previewed(session.id, partial(who.heading, session), lines, session=session)


def _closed_row(record: SessionRecord, width: int) -> tuple[Line, Line]:
    folder = one_line(os.path.basename(record.cwd), width // 5)
    when = since(record.ended_at or record.created_at)
    right = [("muted", f"{folder} · closed {when}")]
    return [("muted", f"· {record.label}")], fit(right, max(width // 3, spans.width(right)))


def _closed_previewed(client: Client, record: SessionRecord) -> Previewed:
    from termdeck.ui.views.transcripts.preview import transcript_reading

    title = [("strong", record.label), ("muted", f" · {_where(client, record)}")]
    ids = client.deck.part(Library).origins().ids(record)
    return Previewed(record.id, title, reading=transcript_reading(client, ids))


def _where(client: Client, record: SessionRecord) -> str:
    return f"{record.agent} · {one_line(abbreviated(record.cwd, client.context.env))}"
