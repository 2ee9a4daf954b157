"""Which agents the overview lists, and in which order."""

from collections.abc import Iterable
from dataclasses import dataclass

from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.inbox.signals import Signals
from termdeck.plans.comparison.candidates import Comparisons
from termdeck.plans.runs import Runs
from termdeck.turns.usage import UsageMeter
from termdeck.ui.badges import badge
from termdeck.ui.views.overview.columns import STATE, AgentRow, Column, urgency

_LONGEST_QUERY = 200


@dataclass
class OverviewPlace:
    """Where a user is in the overview. It outlasts the view, for the way back from a pane."""

    selected: Session | None = None
    visited: Session | None = None
    """The one to whose pane the user went from here."""
    query: str = ""
    sorted_by: Column = STATE
    reversed: bool = False
    with_shells: bool = False


def agent_rows(deck: Deck, sessions: Iterable[Session]) -> list[AgentRow]:
    requests = {one.session: one for one in reversed(deck.part(Signals).pending())}
    usage, comparisons = deck.part(UsageMeter), deck.part(Comparisons)
    return [
        AgentRow(one, requests.get(one.id), usage.of(one.id), comparisons.of(one.id))
        for one in sessions
    ]


def is_listed(deck: Deck, session: Session, with_shells: bool) -> bool:
    """A plan's worker may have no screen of its own, and is an agent all the same."""
    is_worker = session.record.worker and deck.part(Runs).of_session(session.id)
    return with_shells or session.is_agent or bool(is_worker)


def matching(rows: list[AgentRow], query: str) -> list[AgentRow]:
    """Those with every word of `query`, and with none of the words that follow a `!`."""
    words = [word for word in query[:_LONGEST_QUERY].lower().split() if word != "!"]
    if not words:
        return rows

    def matches(text: str) -> bool:
        return all(word[1:] not in text if word[0] == "!" else word in text for word in words)

    return [row for row in rows if matches(_searched(row))]


def _searched(row: AgentRow) -> str:
    session, facts = row.session, row.session.facts
    now = row.request.text[:_LONGEST_QUERY] if row.request else session.trouble or facts.activity
    texts = [badge(session).word, facts.project, facts.branch, session.profile.name, session.name]
    texts += [session.label, facts.task, now, *(f":{port}" for port in session.ports)]
    return " ".join(texts).lower()


def in_order(rows: list[AgentRow], place: OverviewPlace) -> list[AgentRow]:
    """By urgency, the agents of a comparison stay together, where the most urgent of them goes."""
    if place.sorted_by.order is not urgency and place.sorted_by.order:
        return sorted(sorted(rows, key=urgency), key=place.sorted_by.order, reverse=place.reversed)
    groups: dict[object, list[AgentRow]] = {}
    for row in rows:
        groups.setdefault(row.candidate.comparison if row.candidate else row.session, []).append(
            row
        )
    ordered = sorted(
        groups.values(), key=lambda group: min(map(urgency, group)), reverse=place.reversed
    )
    return [row for group in ordered for row in group]
