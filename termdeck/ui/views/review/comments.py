"""The comments that have not reached an agent yet, of every workspace."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from termdeck.commands.handlers.review import running_agents
from termdeck.core.review import ReviewComment
from termdeck.core.text import one_line, plural
from termdeck.deck.session import Session
from termdeck.prompts.queue import QueueChanged
from termdeck.prompts.reviews import ReviewChanged, Reviews
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.text.blocks import verbatim
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.views.files.viewer import view_file
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.review.actions import ask_to_drop, edit_comment, send_comments
from termdeck.ui.views.review.comment_lines import comment_status, quote_rows
from termdeck.ui.views.rows import Actions, ListRow, RowsView
from termdeck.ui.widgets.preview import ItemPreview, Previewed
from termdeck.workspace.files.names import shown

_MOST_QUOTED = 12


class CommentsView(RowsView):
    modes = ("comments", "preview", "list")
    follows = False

    def __init__(self, client: Client, first: Path | None = None) -> None:
        """The comments of the workspace `first` head the list."""
        self._reviews, self._first = client.deck.part(Reviews), str(first)
        super().__init__(client)
        key = key_of(client.keymap, "diff", "comment")
        self.empty = f"No comment waits. In any diff, {key} comments on the line under the cursor."
        self.preview = ItemPreview(self, self._previewed_comment)
        self.listen(ReviewChanged, lambda _: self._list())
        self.listen(QueueChanged, lambda _: self._list())

    async def load(self) -> None:
        self._list()

    def _list(self) -> None:
        def order(one: ReviewComment) -> tuple[bool, str, str, int]:
            return one.workspace != self._first, one.workspace, one.anchor.path, one.anchor.line

        rows: list[ListRow] = []
        comments = sorted(self._reviews.comments.values(), key=order)
        for workspace, group in groupby(comments, lambda one: Path(one.workspace)):
            rows += [ListRow("", [])] if rows else []
            rows.append(ListRow("", self._workspace_heading(workspace)))
            rows += map(self._row, group)
        self.show(rows)

    def _workspace_heading(self, workspace: Path) -> Line:
        agents = running_agents(self.client.deck, workspace)
        if len(agents) == 1:
            return who.heading(agents[0])
        folder = shown(abbreviated(str(workspace), self.client.context.env))
        return who.place(agents[0]) if agents else [("strong", folder)]

    def _agent(self, comment: ReviewComment) -> Session | None:
        """The one that will get it, where that is known without reading anything."""
        deck = self.client.deck
        there = running_agents(deck, Path(comment.workspace))
        own = deck.sessions.open.get(comment.recipient or comment.author)
        return own or (there[0] if len(there) == 1 else None)

    def _row(self, comment: ReviewComment) -> ListRow:
        place = shown(Path(comment.anchor.path).name) + comment.anchor.place()
        left = [("accent", f" {place}  "), ("text", one_line(comment.text))]
        status = comment_status(self.client, comment)
        return ListRow(str(comment.id), left, status, partial(self._actions, comment))

    def _actions(self, comment: ReviewComment) -> Actions:
        client, root = self.client, Path(comment.workspace)
        return {
            "open": partial(edit_comment, client, comment),
            "drop": partial(ask_to_drop, client, comment),
            "send": lambda: client.spawn(
                send_comments(client, [c.id for c in self._reviews.of(root)])
            ),
            "view": partial(view_file, client, root, comment.anchor.path, comment.anchor.line),
        }

    def heading(self, width: int) -> list[Line]:
        count = [("muted", plural(len(self._reviews.comments), "comment"))]
        return [title_bar([("heading", "Review")], count, width)]

    def _previewed_comment(self) -> Previewed | None:
        if not (self.row and self.row.key):
            return None
        comment = self._reviews.comments[int(self.row.key)]
        title = [("strong", shown(comment.anchor.path) + comment.anchor.place())]
        if agent := self._agent(comment):
            title += [("muted", "  for "), *who.titled(agent)]
        return Previewed(comment.id, title, partial(self._preview_lines, comment), session=agent)

    def _preview_lines(self, comment: ReviewComment, width: int) -> Iterator[Line]:
        yield from quote_rows(comment.anchor, width, _MOST_QUOTED)
        yield []
        yield from verbatim(comment.text, "text", width)
        if (prompt := self._reviews.waiting_prompt(comment)) and prompt.problem:
            yield []
            yield from wrap([("warning", f"It waits: {one_line(prompt.problem)}")], width)
