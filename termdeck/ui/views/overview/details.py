"""What stands beside the overview's table, above the selected agent's live screen."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from termdeck.core.text import one_line, plural
from termdeck.deck.session import Session
from termdeck.ui import session_spans as who
from termdeck.ui.gauge_spans import context_use
from termdeck.ui.keynames import hint_line
from termdeck.ui.request_lines import detail_lines, exchange_lines, request_lines
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, fit, wrap
from termdeck.ui.view import View
from termdeck.ui.views.overview.answering import ShownRequest
from termdeck.ui.views.overview.columns import AgentRow, check_result, cost
from termdeck.ui.views.overview.roster import Roster, agent_rows, compared
from termdeck.ui.views.overview.table import NARROW
from termdeck.ui.widgets.loader import Reading
from termdeck.ui.widgets.preview import ItemPreview, Previewed

_ROOMY = 22
_STORY_LINES = 4


class AgentDetails(ItemPreview):
    def __init__(self, view: View, roster: Roster, request: ShownRequest) -> None:
        super().__init__(view, self._previewed)
        self._roster, self._request = roster, request
        self.is_alone = False
        """The table is not on the screen."""
        self.names_keys = False
        """The hint bar has no room for the keys that answer."""
        self._request_end = sys.maxsize
        """The line at which the request's own text ends, once it has been drawn that far."""

    def note_what_is_read(self, is_shown: bool) -> None:
        row = self._roster.selected if is_shown else None
        text_ends = self._request_end <= self.top + self.height
        all_ends = text_ends and self.shows_end
        self._request.drawn(row and row.session, row and row.request, text_ends, all_ends)

    def _previewed(self) -> Previewed | None:
        self._request_end = sys.maxsize
        if (row := self._roster.selected) is None:
            return None
        request = row.request
        more = (request.detail, request.plan, request.diff) if request else ()
        return Previewed(
            (row.session.id, request and request.id, *more),
            partial(who.heading, row.session),
            partial(self._lines_of, row),
            Reading(partial(detail_lines, replace(request))) if request and any(more) else None,
            row.session,
        )

    def _lines_of(self, row: AgentRow, width: int) -> Iterator[Line]:
        yield from (lines := self._context(row, width))
        if request := row.request:
            length, ticked = len(lines), self._request.answers.ticked(request)
            for line in request_lines(self.client, request, ticked, width):
                length += 1
                yield line
            self._request_end = length

    def _context(self, row: AgentRow, width: int) -> list[Line]:
        """On a low screen a request has the room, since it cannot be approved unseen."""
        session, is_roomy = row.session, self.height >= _ROOMY
        parts: list[list[Line]] = []
        if session.offline:
            parts.append(excerpt(("warning", session.offline), width, _STORY_LINES))
        if row.request and self.names_keys:
            keys = map(hint_line, self._request.hints(row.request))
            parts.append([clip(who.joined(*keys, joint="  "), width)])
        if is_roomy or not row.request:
            parts.append([clip(_figures(row), width)])
        if is_roomy or self.is_alone:
            parts.append(list(_story(session, width, _STORY_LINES if is_roomy else 2)))
        if row.candidate and (is_roomy or not row.request):
            deck = self.client.deck
            rivals = agent_rows(deck, compared(deck, row.candidate.comparison))
            parts.append(list(comparison_lines(rivals, row, width)))
        gap: list[Line] = [[]] if is_roomy else []
        lines = [line for part in parts if part for line in (*part, *gap)]
        return lines[:-1] if gap and not row.request else lines


def _figures(row: AgentRow) -> Line:
    """All that a narrow table may have no column for."""
    session = row.session
    parts = [who.state(session), who.changes(session), check_result(row.candidate)]
    parts += [who.queued(session), who.ports(session), cost(row.figures)]
    return who.joined(*parts, context_use(row.figures.context, "context "))


def _story(session: Session, width: int, most: int) -> Iterator[Line]:
    yield from exchange_lines(session, width, most)
    if session.trouble and session.trouble != session.facts.last_words:
        yield from excerpt(("error", session.trouble), width, most)


def excerpt(span: spans.Span, width: int, most: int) -> list[Line]:
    """At most `most` lines, the last with an ellipsis if there is more."""
    lines = list(islice(wrap([span], width), most + 1))
    if lines[most:]:
        lines[most - 1 :] = [clip([*lines[most - 1], (span[0], " "), *lines[most]], width)]
    return lines


def agent_and_model(row: AgentRow) -> str:
    session = row.session
    return " ".join(filter(None, [session.profile.name, one_line(session.record.model or "", 30)]))


def file_count(row: AgentRow) -> Line:
    files = row.candidate.files if row.candidate and row.candidate.at_rest else 0
    return [("muted", plural(files, "file"))] if files else []


def comparison_lines(rows: Sequence[AgentRow], selected: AgentRow, width: int) -> Iterator[Line]:
    """The agents that were given the same prompt, in a small table."""
    grid = [
        [
            [
                *who.shape(one.session),
                ("text", " "),
                (_role(one, selected), one.session.profile.name),
            ],
            who.changes(one.session),
            check_result(one.candidate, "" if width < NARROW else "check "),
            cost(one.figures),
            file_count(one),
            who.branch(one.session),
        ]
        for one in rows
    ]
    sizes = [max(map(spans.width, column)) for column in zip(*grid, strict=True)]
    for cells in grid:
        fitted = (fit(cell, size) for cell, size in zip(cells, sizes, strict=True) if size)
        yield clip(who.joined(*fitted, joint="  "), width)


def _role(row: AgentRow, selected: AgentRow) -> str:
    return "heading" if row.session is selected.session else "text"
