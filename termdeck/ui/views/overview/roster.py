"""Which agents the overview lists and in which order, and which are selected and marked."""

from collections.abc import Callable, Iterable
from itertools import chain

from termdeck.core.dataclass import dataclass
from termdeck.core.machine import qualified
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.inbox.signals import Signals
from termdeck.machines.mirror import Mirror
from termdeck.plans.comparison.candidates import Candidate, Comparisons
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
    requests = {one.session: one for one in reversed(deck.part(Signals).pending_everywhere())}
    usage = deck.part(UsageMeter)
    return [
        AgentRow(one, requests.get(one.id), usage.of(one.id), _candidate(deck, one))
        for one in sessions
    ]


def _candidate(deck: Deck, session: Session) -> Candidate | None:
    if not isinstance(session, Mirror):
        return deck.part(Comparisons).of(session.id)
    like = session.likeness
    name = qualified(session.machine, like.comparison)
    return (
        Candidate(name, "", True, files=like.files, check=like.check) if like.comparison else None
    )


def compared(deck: Deck, comparison: str) -> list[Session]:
    shown = deck.sessions.everywhere.values()
    return [one for one in shown if (own := _candidate(deck, one)) and own.comparison == comparison]


class Roster:
    def __init__(self, deck: Deck, place: OverviewPlace, lost: Callable[[], object]) -> None:
        """`lost` is called when the selected session has gone without the user's doing."""
        self._deck, self.place, self._lost = deck, place, lost
        self.all: list[AgentRow] = []
        self.rows: list[AgentRow] = []
        """Those that the filter lets through. They change only with a frame or the user's own
        choice, so that a key or a click means the row that the user saw."""
        self.index = 0
        self.marked: set[Session] = set()
        self.refresh()

    @property
    def selected(self) -> AgentRow | None:
        return self.rows[self.index] if self.rows else None

    def refresh(self, asked: bool = False) -> None:
        """The selection follows its session. `asked` says that the user has changed the list."""
        deck, place = self._deck, self.place
        stays = None if asked else place.selected
        shown = deck.sessions.everywhere.values()
        self.all = agent_rows(deck, (one for one in shown if one is stays or self._is_listed(one)))
        self.rows = _in_order(_matching(self.all, place.query), place)
        self.marked &= {row.session for row in self.all}
        sessions = [row.session for row in self.rows]
        if place.selected in sessions:
            self.index = sessions.index(place.selected)
            return
        if stays:
            self._lost()
        self.select(0 if asked else self.index)

    def _is_listed(self, session: Session) -> bool:
        """Agents are listed, and so is any program that needs the user, as in the status line."""
        if self.place.with_shells or session.is_agent or session.attention:
            return True
        # A plan's worker may have no screen of its own, and is an agent all the same.
        in_run = session.machine or self._deck.part(Runs).of_session(session.id)
        return bool(session.record.worker and in_run)

    def select(self, index: int) -> None:
        self.index = max(0, min(index, len(self.rows) - 1))
        self.place.selected = self.selected.session if self.selected else None

    def next_wanting(self) -> int | None:
        """The next row that waits for an answer, or else that wants a visit."""
        count = len(self.rows)
        others = [index % count for index in range(self.index + 1, self.index + count)]
        others = [index for index in others if not self.rows[index].session.offline]
        waiting = (index for index in others if self.rows[index].request)
        wanting = (index for index in others if self.rows[index].session.attention)
        return next(chain(waiting, wanting), None)

    def sort_by(self, column: Column) -> None:
        """By the same column again, the order is reversed."""
        self.place.reversed = column is self.place.sorted_by and not self.place.reversed
        self.place.sorted_by = column
        self.refresh()

    def toggle_mark(self) -> None:
        self.marked ^= {self.rows[self.index].session}

    def toggle_all_marks(self) -> None:
        shown = {row.session for row in self.rows}
        self.marked = set() if shown <= self.marked else self.marked | shown

    def targets(self) -> list[Session]:
        """The marked sessions, or else the selected one."""
        marked = [row.session for row in self.all if row.session in self.marked]
        return marked or [self.rows[self.index].session]


def _matching(rows: list[AgentRow], query: str) -> list[AgentRow]:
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


def _in_order(rows: list[AgentRow], place: OverviewPlace) -> list[AgentRow]:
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
