"""The transcripts panel, the flip of a pane to its transcript, and the search."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from termdeck.core.errors import TermdeckError
from termdeck.core.session import SessionRecord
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
from termdeck.ui.visits.panel_item import item_afar

if TYPE_CHECKING:
    from termdeck.core.conversation import Conversation

_SHOWN = 6
"""How many are listed. While the sidebar has the keyboard, all the recent ones are."""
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
            self.client.tick_ages()
        shown = recent if self.client.in_sidebar else recent[:_SHOWN]
        titles = conversation_labels(deck, shown)
        afar = {"open": "transcript", "search": "search-transcripts"}
        items = item_afar(self.client, width, "read this pane ▸", afar)
        return items + [self._item(one, titles[one.id], width) for one in shown]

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


def _read(
    client: Client, subject: Conversation | SessionRecord, hit: tuple[str, int] | None = None
) -> None:
    from termdeck.ui.views.transcripts.reader import Reader

    client.open(Reader(client, subject, hit))


def _read_found(client: Client, id: str, typed: str, position: int | None) -> None:
    async def read() -> None:
        conversation = await client.deck.part(Library).read(lambda index: index.conversation(id))
        if conversation is None:
            raise TermdeckError("that transcript has been forgotten")
        _read(client, conversation, None if position is None else (typed, position))

    client.spawn(read())


def _scroll(client: Client, by_mouse: bool) -> None:
    from termdeck.ui.views.scrolled_transcript import ScrolledTranscript

    session = focused(client)
    client.open_in_pane(session, ScrolledTranscript(client, session.record, by_mouse))


def _flip(client: Client) -> None:
    from termdeck.ui.views.transcripts.reader import Reader
    from termdeck.ui.visits.guest_view import GuestView
    from termdeck.ui.visits.visit import visit_in_pane

    session = focused(client)
    if isinstance(view := client.pane_views.get(session.id), Reader | GuestView):
        client.close(view)
    elif session.machine:
        client.open_in_pane(session, visit_in_pane(client, session, "transcript"))
    else:
        client.open_in_pane(session, Reader(client, session.record))


def _search(client: Client) -> None:
    from termdeck.ui.views.transcripts.search import TranscriptSearch

    client.open(TranscriptSearch(client))


def _attached(client: Client) -> None:
    deck = client.deck
    client.cleanup.callback(deck.events.spawn(deck.part(Schedule).greet(client.context.env)).cancel)


FEATURE = Feature(
    local_actions={"transcript": _flip, "search-transcripts": _search},
    errands={
        "read-transcript": lambda client: _read(client, focused(client).record),
        "read-found": _read_found,
        "scroll-transcript": _scroll,
    },
    panels=(TranscriptsPanel,),
    attached=_attached,
)
