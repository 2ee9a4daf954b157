"""Search every transcript as you type. With nothing typed, it lists them all."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path

from termdeck.core.conversation import EntryKind
from termdeck.core.machine import qualified
from termdeck.core.text import one_line
from termdeck.deck.events import Changed
from termdeck.deck.labels import conversation_label
from termdeck.terminal.events import Mouse
from termdeck.turns.transcripts.library import Indexed, Library
from termdeck.ui.badges import since
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.text import spans
from termdeck.ui.text.blocks import marked
from termdeck.ui.text.spans import Line, clip, fit, layered, spread, wrap
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.transcripts.filters import Filters
from termdeck.ui.views.transcripts.preview import transcript_reading
from termdeck.ui.views.transcripts.reader import Reader
from termdeck.ui.views.transcripts.remote_preview import RemotePreview
from termdeck.ui.views.transcripts.remote_results import RemoteSearches
from termdeck.ui.views.transcripts.results import (
    PAGE,
    FoundTranscript,
    SearchResults,
    SearchRunner,
)
from termdeck.ui.visits.visit import visit
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.list_view import ListView
from termdeck.ui.widgets.preview import ItemPreview, Previewed
from termdeck.ui.workspace_names import project_name

_FILTER_ROW = 2
_WIDEST = 140
_SPEAKERS = {EntryKind.USER: "you", EntryKind.ASSISTANT: "reply", EntryKind.THINKING: "thought"}


class TranscriptSearch(ListView):
    modes = ("transcript-search", "preview", "edit")
    takes_text = True
    wheel_items = 1

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        deck, self._library = client.deck, client.deck.part(Library)
        self.field: Field = Field(placeholder="search every transcript", changed=self._ask)
        self._filters = Filters(client, self._ask)
        self._searches = SearchRunner(deck, self._answered)
        self._remote = RemoteSearches(client, self._answered_afar)
        self._remote_preview = RemotePreview(self)
        self._question = self._filters.request("")
        self._local: SearchResults | None = None
        self._answer: SearchResults | None = None
        """The local one, with what the other machines have found so far."""
        self._is_current = asyncio.Event()
        self._filter_ends: list[tuple[int, str]] = []
        self.preview = ItemPreview(self, self._previewed)
        self.listen(Indexed, lambda _: self._ask_again())
        self.cleanup.callback(self._is_current.set)
        self.cleanup.callback(self._searches.stop)
        self.cleanup.callback(self._remote.stop)
        self.listen(Changed, lambda _: self._remote.follow_links())
        self._ask()
        deck.events.spawn(self._library.scan(self._library.origins(client.context.env).scope()))

    # --- Asking ---

    @property
    def _found(self) -> list[FoundTranscript]:
        return self._answer.found if self._answer else []

    def _ask(self) -> None:
        self._question = self._filters.request(self.field.text)
        self._is_current.clear()
        self._remote.ask(self._question)
        self._ask_again()

    def _ask_again(self) -> None:
        self._searches.ask(self._question)

    def _answered(self, answer: SearchResults) -> None:
        """While the index grows under the same query, a selection that was moved stays put."""
        self._local = answer
        self._show(answer, stays=self._is_current.is_set() and self.listbox.selected > 0)

    def _answered_afar(self) -> None:
        """An answer may come just before Enter, so the selection stays on what the user saw."""
        if self._local and self._is_current.is_set():
            self._show(self._local, stays=bool(self._found))

    def _show(self, local: SearchResults, stays: bool) -> None:
        answer = local.joined(self._remote.found.values())
        selected = self._found[self.listbox.selected].key if stays else None
        self.listbox.selected = next(
            (i for i, one in enumerate(answer.found) if one.key == selected), 0
        )
        self._answer, self.listbox.item_height = answer, 2 if answer.pattern else 1
        self._is_current.set()
        self.client.redraw()

    # --- Drawing ---

    def heading(self, width: int) -> list[Line]:
        typed = self.field.lines(width - 4)[0]
        self.cursor = (min(width - 1, self.field.cursor[0] + 3), 1)
        return [
            title_bar([("heading", "Transcripts")], [("muted", self._remark())], width),
            [("accent", " › "), *typed],
            self._filter_line(width),
            *self._silence(width),
            [("border", "─" * width)],
        ]

    def _silence(self, width: int) -> list[Line]:
        silent = self._remote.silent
        errors = "".join(f" · {error}" for error in silent.values() if error)
        line = [("warning", f" ⊘ no answer from {', '.join(silent)}"), ("muted", errors)]
        return [clip(line, width)] if silent else []

    def list_width(self, width: int) -> int:
        return min(width // 2, 96)

    def _previewed(self) -> Previewed | None:
        if not (self._answer and self._found):
            return None
        found = self._found[min(self.listbox.selected, len(self._found) - 1)]
        conversation = found.conversation
        if found.machine:
            lines = partial(self._remote_preview.lines, found, self._answer.pattern)
            return Previewed(found.key, [("strong", self._title(found))], lines)
        hit = (found.hit.position, self._answer.pattern) if found.hit else None
        return Previewed(
            (conversation.id, conversation.updated_at, hit),
            [("strong", self._title(found))],
            reading=transcript_reading(self.client, [conversation.id], hit),
        )

    def _title(self, found: FoundTranscript) -> str:
        if found.machine:
            for one in self.client.deck.sessions.remote.values():
                held = one.machine, one.record.conversation
                if one.record.named and held == (found.machine, found.conversation.id):
                    return one.label
            return qualified(found.machine, found.conversation.details.title)
        return conversation_label(self.client.deck, found.conversation)

    def notice(self, width: int) -> list[Line]:
        lines = () if self._found else wrap([self._nothing()], _columns(width) - 1)
        return [[("text", "   "), *line] for line in lines]

    def item_count(self) -> int:
        return len(self._found)

    def item_lines(self, index: int, width: int) -> list[Line]:
        lines = self._item(self._found[index], _columns(width))
        if index == self.listbox.selected:
            return [[("accent", " ▌"), *layered(line, "selected")] for line in lines]
        return [[("accent", "  "), *line] for line in lines]

    def _remark(self) -> str:
        answer, facts = self._answer, []
        if self._library.progress is not None:
            facts.append(f"indexing {self._library.progress:.0%}")
        if asked := ", ".join(self._remote.asking):
            facts.append(f"asking {asked}…")
        if answer is None or not self._is_current.is_set():
            facts.append("searching…")
        elif answer.found:
            noun = "hit" if answer.pattern else "transcript"
            count = len(answer.found)
            facts.append(
                f"{count}{'' if answer.is_whole else '+'} {noun}{'' if count == 1 else 's'}"
            )
        return " · ".join(facts)

    def _filter_line(self, width: int) -> Line:
        line: Line = []
        self._filter_ends = []
        for action, label, is_set in self._filters.labels():
            key = key_of(self.client.keymap, "transcript-search", action)
            lead, words = ("   ", label) if width >= 56 else (" ", label if is_set else action)
            line += [("key", f"{lead}{key} "), ("strong" if is_set else "muted", words)]
            self._filter_ends.append((spans.width(line), action))
        return line

    def _item(self, found: FoundTranscript, columns: int) -> list[Line]:
        conversation, hit = found.conversation, found.hit
        details = conversation.details
        place = one_line(project_name(self.client, Path(details.folder)), min(20, columns // 4))
        when = since(hit.time if hit else conversation.updated_at)
        agent = f"  {one_line(conversation.agent, 12):<8}" if columns >= 56 else ""
        facts = [("accent", f"  {place}"), ("muted", f"{agent} {when:>4} ")]
        title = ("strong" if hit else "text", self._title(found))
        heading = spread([title], facts, columns)
        if hit is None:
            return [heading]
        speaker = [("text", "  "), ("muted", f"{_SPEAKERS.get(hit.kind, hit.kind):<8}")]
        snippet = [("text", hit.snippet)]
        if self._answer and self._answer.pattern:
            snippet = marked(snippet, self._answer.pattern)
        if hit.rewound:
            speaker.append(("warning", "rewound  "))
        if hit.subagent:
            speaker.append(("accent", f"↳ {one_line(hit.subagent, 24)}  "))
        return [heading, fit([*speaker, *snippet], columns)]

    def _nothing(self) -> tuple[str, str]:
        answer = self._answer
        if answer and answer.problem:
            return "error", one_line(answer.problem, 500)
        if answer is None or self._library.progress is not None or self._remote.asking:
            return "muted", "Nothing so far…"
        if any(is_set for _, _, is_set in self._filters.labels()):
            return "muted", "Nothing matches with these filters."
        if answer.pattern:
            return (
                "muted",
                "Nothing matches. Every word must be in one message, from a word's start.",
            )
        return (
            "muted",
            "No transcripts yet. What your agents say, and programs print, appears here.",
        )

    def hints(self) -> list[Hint]:
        return [("↑↓", "select"), *super().hints()] if self._found else super().hints()

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        if (
            action == "open"
            and self._is_current.is_set()
            and not (self._found or self._remote.asking)
        ):
            return None
        filters = self._filters
        picks = {
            "project": filters.pick_project,
            "agent": filters.pick_agent,
            "date": filters.pick_date,
        }
        if pick := picks.get(action):
            return lambda: self.client.spawn(pick())
        return super().handler(action)

    def mouse(self, event: Mouse) -> None:
        if event.action == "press" and event.y == _FILTER_ROW:
            action = next((action for end, action in self._filter_ends if event.x < end), None)
            if action and (pick := self.handler(action)):
                pick()
        else:
            super().mouse(event)

    def clicked(self, index: int) -> None:
        self.listbox.selected = index
        self._read()

    def page_items(self) -> int:
        return max(1, self.listbox.height // self.listbox.item_height)

    def move(self, step: int) -> None:
        super().move(step)
        answer = self._answer
        is_near_end = self.listbox.selected + 2 * self.page_items() >= len(self._found)
        if answer and answer.has_more and answer.question == self._question and is_near_end:
            self._question = replace(self._question, limit=self._question.limit + 2 * PAGE)
            self._remote.ask(self._question)
            self._ask_again()

    def on_open(self) -> None:
        question = self._question

        async def read_when_answered() -> None:
            await self._is_current.wait()
            while not self._found and (asking := self._remote.asking.values()):
                await asyncio.wait(asking, return_when=asyncio.FIRST_COMPLETED)
            if self in self.client.views[-1:] and question.is_like(self._question):
                self._read()

        self.client.spawn(read_when_answered())

    def _read(self) -> None:
        if self._answer and self._found:
            found, typed = self._found[self.listbox.selected], self._answer.question.typed
            hit = (typed, found.hit.position) if found.hit else None
            if found.machine:
                id, position = found.conversation.id, hit and hit[1]
                visit(
                    self.client, found.machine, "read-found", id=id, typed=typed, position=position
                )
            else:
                self.client.open(Reader(self.client, found.conversation, hit))


def _columns(width: int) -> int:
    return max(1, min(width - 3, _WIDEST))
