"""What stands beside the overview's table, above the selected agent's live screen."""

from collections.abc import Iterator, Sequence
from itertools import islice

from termdeck.core.text import one_line, plural
from termdeck.ui import session_spans as who
from termdeck.ui.request_lines import exchange_lines
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, fit, wrap
from termdeck.ui.views.overview.columns import AgentRow, check_result, cost

_LEAST_TO_SPELL = 60


def figures_line(row: AgentRow) -> Line:
    """All that a narrow table may have no column for."""
    session = row.session
    parts = [who.state(session), who.changes(session), check_result(row.candidate)]
    return who.joined(*parts, who.queued(session), who.ports(session), cost(row.figures))


def story_lines(row: AgentRow, width: int, most: int) -> Iterator[Line]:
    """What it was asked, and what it has said since, in `most` lines each."""
    session = row.session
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
            check_result(one.candidate, "" if width < _LEAST_TO_SPELL else "check "),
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
