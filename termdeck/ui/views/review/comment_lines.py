"""A comment as lines to draw."""

from collections.abc import Iterator
from itertools import islice

from termdeck.core.review import LineAnchor, ReviewComment
from termdeck.prompts.queue import PromptStatus
from termdeck.prompts.reviews import Reviews
from termdeck.ui.client import Client
from termdeck.ui.text.blocks import verbatim
from termdeck.ui.text.box import boxed
from termdeck.ui.text.diff import shown_text
from termdeck.ui.text.spans import Line, clip, fit

_WIDEST = 100
_MOST_ROWS = 12
_ROLES = {"+": "added-line", "-": "removed-line"}


def comment_status(client: Client, comment: ReviewComment) -> Line:
    prompt = client.deck.part(Reviews).waiting_prompt(comment)
    if prompt is None:
        return []
    if prompt.status is PromptStatus.FAILED:
        return [("error", " ✗ not sent")]
    return [("warning", " held")] if prompt.held else [("muted", " queued")]


def quote_rows(anchor: LineAnchor, columns: int, most: int) -> Iterator[Line]:
    cut = len(anchor.quote) > most
    for line in anchor.quote[: most - 1 if cut else most]:
        role = _ROLES.get(line[0], "text")
        yield fit([(role, f"{line[0]} {shown_text(line[1:])}")], columns, (role, " "))
    if cut:
        yield clip([("muted", f"… {len(anchor.quote) - most + 1} more lines")], columns)


def comment_rows(client: Client, comment: ReviewComment, columns: int, placed: bool) -> list[Line]:
    """One that is not `placed` under its lines brings them along."""
    indent = 4 if columns > 50 else 0
    width, anchor = max(6, min(_WIDEST, columns - indent)), comment.anchor
    title = [("warning strong", "Comment"), *comment_status(client, comment)]
    body = list(islice(verbatim(comment.text, "text", width - 4), _MOST_ROWS + 1))
    body[_MOST_ROWS:] = [[("muted", "…")] for _ in body[_MOST_ROWS:]]
    if anchor.quote and not placed:
        title.append(("muted", f" on line {anchor.line}, changed or not in this diff"))
        body[:0] = quote_rows(anchor, width - 4, 3)
    return [[("text", " " * indent), *row] for row in boxed(title, body, width)]
