"""Find a session, open or closed, by typing a few letters."""

from functools import partial

from termdeck.core.session import SessionRecord
from termdeck.core.text import one_line
from termdeck.ui.badges import badge
from termdeck.ui.client import Client
from termdeck.ui.session_actions import reopen_session
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.views.picker import Picker, PickerItem

_MOST_CLOSED = 500


def open_session_finder(client: Client) -> None:
    closed = [r for r in client.deck.sessions.records.values() if r.is_history]
    closed.sort(key=lambda record: record.ended_at or 0, reverse=True)
    entries = [
        PickerItem(one.name, partial(reopen_session, client, one), _where(client, one), "closed")
        for one in closed[:_MOST_CLOSED]
    ]
    client.open(Picker(client, "Sessions", [*session_entries(client, ""), *entries]))


def session_entries(client: Client, verb: str = "Go to ") -> list[PickerItem]:
    return [
        PickerItem(
            verb + one.label,
            partial(client.show_session, one.id),
            ("" if one.name in (one.label, one.record.agent) else f"{one.name} · ")
            + _where(client, one.record),
            badge(one).word,
        )
        for one in client.deck.sessions
    ]


def _where(client: Client, record: SessionRecord) -> str:
    return f"{record.agent} · {one_line(abbreviated(record.cwd, client.context.env))}"
