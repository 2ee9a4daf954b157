"""The transcripts panel, the flip of a pane to its transcript, and the search."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from termdeck.core.text import one_line
from termdeck.deck.labels import conversation_labels
from termdeck.deck.projects import Projects
from termdeck.turns.transcripts.library import Library
from termdeck.turns.transcripts.schedule import Schedule
from termdeck.ui.badges import since
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.panel import Item, Panel, Rank
from termdeck.ui.screen_part import Handler
from termdeck.ui.session_actions import focused
from termdeck.ui.text.spans import Line, spread

if TYPE_CHECKING:
    from termdeck.core.conversation import Conversation

_SHOWN = 6
"""While the sidebar has the keyboard, more are listed."""
_WIDE = 32


class TranscriptsPanel(Panel):
    title = "Transcripts"
    mode = "transcripts"

    def items(self, width: int) -> list[Item]:
        deck, viewpoint = self.client.deck, self.client.viewpoint
        shows = deck.part(Projects).shows
        recent = [one for one in deck.part(Library).recent if shows(viewpoint, one.details.folder)]
        self.empty = "None lately." if deck.part(Library).recent else "None yet."
        if recent:
            self.client.tick(20)
        shown = recent if self.client.in_sidebar else recent[:_SHOWN]
        titles = conversation_labels(deck, shown)
        return [self._item(one, titles[one.id], width) for one in shown]

    def remark(self) -> Line:
        progress = self.client.deck.part(Library).progress
        return [] if progress is None else [("accent", f"indexing {progress:.0%}")]

    def _item(self, conversation: Conversation, title: str, width: int) -> Item:
        from termdeck.ui.views.transcripts.actions import transcript_actions

        client = self.client
        agent = f" {one_line(conversation.agent, 10)}" if width >= _WIDE else ""
        line = spread(
            [("muted" if conversation.plain else "text", title)],
            [("muted", f"{agent} {since(conversation.updated_at):>3}")],
            width,
        )
        actions: dict[str, Handler] = {
            "open": partial(_read, client, conversation),
            "search": partial(_search, client),
        }
        actions = transcript_actions(client, conversation) | actions
        return Item(conversation.id, [line], actions, rank=Rank.HISTORY)


def _read(client: Client, conversation: Conversation) -> None:
    from termdeck.ui.views.transcripts.reader import Reader

    client.open(Reader(client, conversation))


def _flip(client: Client) -> None:
    from termdeck.ui.views.transcripts.reader import Reader

    session = focused(client)
    if isinstance(view := client.pane_views.get(session.id), Reader):
        client.close(view)
    else:
        client.open_in_pane(session, Reader(client, session.record))


def _search(client: Client) -> None:
    from termdeck.ui.views.transcripts.search import TranscriptSearch

    client.open(TranscriptSearch(client))


def _attached(client: Client) -> None:
    deck = client.deck
    client.cleanup.callback(deck.events.spawn(deck.part(Schedule).greet(client.context.env)).cancel)


FEATURE = Feature(
    {"transcript": _flip, "search-transcripts": _search}, (TranscriptsPanel,), attached=_attached
)
